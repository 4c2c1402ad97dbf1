import pytest

from tests.agents.mock_model import MockModel


@pytest.fixture
def mock():
    with MockModel() as model:
        yield model
