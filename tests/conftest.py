"""A project `shop` with one person in each role. State is built through the real actions."""

import gc

import pytest
from django.test import Client

from memory_app.notes.candidates import build_candidate
from memory_app.notes.models import Candidate, Note
from memory_app.teams.models import Membership, Project, User
from memory_app.teams.tokens import create_token
from review.actions import notes

pytest.register_assert_rewrite("tests.loop.story")
# By default the collector keeps walking Django and the collected tests, for a tenth of the run.
gc.set_threshold(50_000, 20, 100)


@pytest.fixture
def project(db):
    return Project.objects.create(slug="shop")


@pytest.fixture
def join(project):
    """join("name", "role", project) -> the user, created if need be."""

    def join(username, role="developer", to=project):
        user, _ = User.objects.get_or_create(username=username)
        Membership.objects.create(project=to, user=user, role=role)
        return user

    return join


@pytest.fixture
def lead(join):
    return join("lead", "lead")


@pytest.fixture
def developer(join):
    return join("developer")


@pytest.fixture
def viewer(join):
    return join("viewer", "viewer")


@pytest.fixture
def outsider(join):
    return join("outsider", "lead", Project.objects.create(slug="elsewhere"))


@pytest.fixture
def signed_in():
    """signed_in(user) -> a test client with that user's browser session."""

    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def with_token():
    """with_token(user) -> a test client that sends that user's token."""
    return lambda user, **options: Client(
        headers={"Authorization": f"Bearer {create_token(user, **options)}"}
    )


@pytest.fixture
def propose(project, developer):
    """propose("statement", **fields) -> a pending candidate, neither folded nor ranked."""

    def propose(statement, *, to=project, author=developer, operation="add", target=None, **edits):
        candidate = build_candidate(
            to,
            author,
            Candidate.Source.PROPOSED,
            {"statement": statement, **edits},
            operation=operation,
            target=target,
        )
        candidate.save()
        return candidate

    return propose


@pytest.fixture
def write(project, lead):
    """write("statement", **fields) -> an active note."""

    def write(statement, *, to=project, actor=lead, answers=notes.NO_ANSWERS, **edits):
        decision = notes.write(to, actor, {"statement": statement, **edits}, answers)
        return Note.objects.get(pk=decision.note_id)

    return write
