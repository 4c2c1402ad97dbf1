import pytest

from tests.api.calls import Api, Mcp


@pytest.fixture
def api(with_token, developer):
    return Api(with_token(developer))


@pytest.fixture
def mcp(with_token, developer):
    return Mcp(with_token(developer))
