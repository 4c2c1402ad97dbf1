from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.pipeline.queue import upkeep
from memory_app.pipeline.queue.handoffs import handoff_now
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.transcripts.events import Event
from review.actions.candidates import approve

FILTERS = "Add size filters to the product search page."
SORTING = "Add sorting by price to the product search page."


@pytest.fixture
def stop_midway(upload):
    def stop_midway(task=FILTERS, **options):
        edit = Event("edit", "tool", "", tool="Edit", ok=True, paths=("src/search.ts",))
        test = Event("test", "tool", "2 failed", tool="Bash", command="pnpm test", ok=False)
        session = upload(task, edit, test, **{"branch": "search"} | options)
        distill_due()
        return session

    return stop_midway


def waiting():
    cards = Candidate.objects.filter(kind="handoff", status="pending").order_by("pk")
    return [card.statement for card in cards]


def test_unfinished_work_leaves_a_handoff_that_its_author_approves(stop_midway, developer):
    stop_midway()
    card = Candidate.objects.get()
    assert (card.developer, card.branch) == (developer, "search")
    assert (card.handoff["files"], card.evidence.get().quote) == (["src/search.ts"], FILTERS)
    assert approve(card, developer).note.is_active


def test_a_backfill_leaves_none(stop_midway):
    stop_midway(backfill=True)
    assert waiting() == []


@pytest.mark.parametrize("order", [1, -1])
def test_the_newer_one_replaces_the_pending_one(stop_midway, order):
    for task, days_ago in [(FILTERS, 2), (SORTING, 1)][::order]:
        stop_midway(task, days_ago=days_ago)
    assert waiting() == [SORTING]


def test_other_branches_and_people_keep_theirs(stop_midway, lead):
    stop_midway()
    stop_midway(branch="other")
    stop_midway(by=lead)
    assert len(waiting()) == 3


def test_finishing_the_work_takes_the_handoff_back(stop_midway, upload):
    stop_midway(id="long")
    passed = Event("again", "tool", "9 passed", tool="Bash", command="pnpm test", ok=True)
    commit = Event("commit", "tool", "", tool="Bash", command="git commit -am x", ok=True)
    upload(passed, commit, Event("end", "assistant", "All done."), id="long")
    distill_due()
    assert waiting() == []


def test_one_made_on_request_is_not_made_again_when_the_session_ends(
    stop_midway, upload, developer
):
    session = stop_midway(id="live", ended=False)
    card = handoff_now(session)
    assert handoff_now(session) == card
    approve(card, developer)
    upload(id="live")
    distill_due()
    assert Candidate.objects.get().status == "approved"


def test_a_session_with_no_request_has_none(upload):
    with pytest.raises(ValidationError, match="nothing to hand off"):
        handoff_now(upload(Event("a", "assistant", "Hello.")))


def test_one_that_an_agent_writes_is_its_authors_and_lapses_in_a_week(project, developer):
    for statement in (FILTERS, SORTING):
        edits = {"statement": statement, "kind": "handoff"}
        card = submit(project, developer, edits, source="proposed", agent="codex").candidate
    assert (card.developer, waiting()) == (developer, [SORTING])
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        upkeep.lapse(project)
    assert waiting() == []
