import pytest

from memory_app.client.main import main
from memory_app.pipeline.sessions.distilling import distill_due
from tests.pipeline.conftest import model
from tests.pipeline.repository.conftest import check, checkout, sent

__all__ = ["check", "checkout", "model", "sent"]


@pytest.fixture
def learn(check, capsys):
    """learn(*arguments) -> the status and output of `memory learn`, after a worker's reading."""

    def learn(*arguments):
        status = main(["learn", *arguments])
        distill_due()
        return status, "".join(capsys.readouterr())

    return learn
