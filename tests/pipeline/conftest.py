import time
from datetime import timedelta
from itertools import count

import pytest
from django.utils import timezone

from memory_app.distill.drafts import Draft
from memory_app.distill.fallback import FallbackDistiller
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.pipeline.sessions.uploads import receive
from memory_app.teams.models import Membership
from memory_app.transcripts.events import Event, Session
from tests.agents.mock_model import MockModel
from tests.distill.llm.helpers import answer


@pytest.fixture
def model(monkeypatch):
    with MockModel(lambda request: answer()) as mock:
        settings = {"BACKEND": "openai", "MODEL": "mock-1", "URL": f"{mock.url}/v1"}
        for name, value in (settings | {"API_KEY": "dummy"}).items():
            monkeypatch.setenv(f"MEMORY_LLM_{name}", value)
        yield mock


@pytest.fixture
def upload(project, developer):
    """upload("a human turn", Event(...), ...) -> the stored session, ended by default."""
    numbers = count()

    def upload(*turns, by=developer, to=project, days_ago=0, backfill=False, **fields):
        # An event's time is cut to the millisecond, and must still follow what the test did before.
        time.sleep(0.001)
        at = (timezone.now() - timedelta(days=days_ago)).isoformat()
        events = [
            Event(f"e{next(numbers)}", "human", turn, at) if isinstance(turn, str) else turn
            for turn in turns
        ]
        fields = {"agent": "codex", "id": f"s{next(numbers)}", "ended": True} | fields
        member = Membership.objects.get(project=to, user=by)
        session = receive(member, Session(events=events, **fields), backfill=backfill).session
        session.refresh_from_db()
        return session

    return upload


@pytest.fixture
def literal(monkeypatch):
    """The local distiller takes every turn as it stands, so that tests choose the statements.

    Returns a dict from a turn's text to further fields of its draft.
    """
    extras = {}

    def distill(self, chunk):
        drafts = []
        for event in chunk.events:
            kind = "invariant" if event.role == "human" else "environment"
            fields = {"statement": event.text, "quote": event.text, "kind": kind, "score": 0.5}
            fields |= extras.get(event.text, {})
            drafts.append(Draft(topic="general/rule", event_id=event.id, **fields))
        return drafts

    monkeypatch.setattr(FallbackDistiller, "distill", distill)
    return extras


@pytest.fixture
def say(upload, literal):
    """say("statement", ...) uploads a session and distills it."""

    def say(*turns, **options):
        session = upload(*turns, **{"backfill": True} | options)
        distill_due()
        session.refresh_from_db()
        assert not session.error
        return session

    return say
