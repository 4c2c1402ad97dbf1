import pytest

from memory_app.teams.models import User
from review.organisation.keepers import name_keeper


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("admin")


@pytest.fixture
def keeper(outsider):
    """Leads `elsewhere`, and cannot read `shop`."""
    return outsider


@pytest.fixture
def organisation(project, admin, keeper):
    return name_keeper(keeper, admin)


@pytest.fixture
def rule(write, organisation, keeper):
    """rule("statement", **fields) -> an active note of the organisation."""
    return lambda statement, **edits: write(statement, to=organisation, actor=keeper, **edits)
