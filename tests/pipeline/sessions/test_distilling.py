from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.distill.drafts import Draft
from memory_app.distill.fallback import FallbackDistiller
from memory_app.notes.models import Candidate, Evidence
from memory_app.pipeline import tasks
from memory_app.pipeline.sessions import distilling, leases, limits, reading
from memory_app.pipeline.sessions.distilling import distill_due, distill_step
from memory_app.pipeline.sessions.erasure import delete_session
from memory_app.transcripts.events import Event

RULE = "Always use pnpm in this repo, never npm."
OTHER = "Remember that the integration tests need Redis running."
DISTILL = "memory_app.pipeline.tasks.distill"


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as clock:
        yield clock


def breaks(*arguments):
    raise KeyError("words from the transcript")


def test_a_rule_becomes_a_card_with_its_quote_among_the_turns_around_it(upload, monkeypatch):
    draft = Draft(RULE, "invariant", "tools/pnpm", quote=RULE, event_id="e0", score=0.5)
    monkeypatch.setattr(FallbackDistiller, "distill", lambda self, chunk: [draft])
    session = upload(
        Event("a", "assistant", "I will run npm install."),
        Event("t", "tool", "what a file holds", tool="Read", ok=True),
        f"{'Some chatter. ' * 200}{RULE} {'More chatter. ' * 200}",
        Event("b", "assistant", "Switching to pnpm."),
    )
    distill_due()
    evidence = Evidence.objects.get(candidate__kind="invariant")
    before, own, after = evidence.excerpt
    assert (before["text"], after["text"]) == ("I will run npm install.", "Switching to pnpm.")
    assert (own["role"], evidence.quote in own["text"], len(own["text"]) < 700) == ("human", 1, 1)
    assert (evidence.speaker, evidence.candidate.session) == (session.user, session)


def test_a_session_waits_until_it_is_idle(upload, clock, settings):
    upload(RULE, ended=False)
    assert leases.claim_next() is None
    clock.shift(settings.MEMORY_IDLE_SECONDS + 1)
    assert leases.claim_next()


def test_only_new_events_are_distilled(say):
    say(RULE, id="grows")
    Candidate.objects.all().delete()
    say(OTHER, id="grows")
    assert Candidate.objects.get().statement == OTHER


def test_a_long_session_is_distilled_to_its_end_in_steps(say, monkeypatch):
    monkeypatch.setattr(reading, "EVENTS_PER_STEP", 2)
    monkeypatch.setattr(FallbackDistiller, "chunk_characters", 90)
    turns = [RULE, OTHER, "Logs are kept for a month.", f"{'Pad it. ' * 10}\n\nDeploys are slow."]
    assert say(*turns).distilled_count == 4
    quotes = "".join(Evidence.objects.order_by("pk").values_list("quote", flat=True))
    assert "".join(quotes.split()) == "".join("".join(turns).split())


def test_a_draft_whose_quote_was_never_said_is_dropped(say, literal):
    literal[RULE] = {"quote": "Always use yarn."}
    say(RULE)
    assert not Candidate.objects.exists()


def test_an_invalid_draft_costs_neither_the_session_nor_the_other_drafts(say, literal):
    literal[RULE] = {"end_condition": "until " * 100}
    say(RULE, OTHER)
    assert Candidate.objects.get().statement == OTHER


@pytest.mark.parametrize(("branch", "scope"), [("spike", "spike"), ("main", "")])
def test_a_decision_about_unmerged_work_belongs_to_its_branch(say, literal, branch, scope):
    literal[RULE] = {"branch_only": True}
    say(RULE, branch=branch)
    assert Candidate.objects.get().branch == scope


def test_a_session_keeps_its_best_cards_and_all_that_were_asked_for(say, literal):
    names = "apples bridges candles dolphins engines forests guitars harbours islands jackets"
    turns = [f"{name.title()} matter." for name in names.split()]
    literal.update({turn: {"score": n / 100} for n, turn in enumerate(turns)})
    literal[turns[0]] |= {"explicit": True}
    say(*turns)
    assert Candidate.objects.filter(status="pending").count() == limits.MOST_UNASKED + 1
    assert Candidate.objects.get(status="lapsed").statement == turns[1]


def test_only_the_current_claimant_saves(upload, clock, settings):
    upload(RULE)
    slow = leases.claim_next()
    assert leases.claim_next() is None
    clock.shift(settings.MEMORY_LEASE_SECONDS + 1)
    current = leases.claim_next()
    distill_step(slow)
    assert not Candidate.objects.exists()
    distill_step(current)
    assert Evidence.objects.count() == 1


def test_candidates_and_cursor_commit_together(upload, monkeypatch):
    session = upload(RULE)
    monkeypatch.setattr(limits, "archive_weakest", breaks)
    distill_due()
    session.refresh_from_db()
    assert (session.distilled_count, session.attempts, Candidate.objects.count()) == (0, 1, 0)


def test_a_session_deleted_while_it_is_distilled_leaves_nothing(upload, monkeypatch):
    session = upload(RULE)
    monkeypatch.setattr(distilling, "_handoff", lambda *_: delete_session(session))
    distill_due()
    assert not Candidate.objects.exists()
    assert not leases.unfinished().exists()


def test_events_that_arrive_during_a_step_are_left_for_the_next(upload):
    upload(RULE, id="grows")
    claim = leases.claim_next()
    upload(OTHER, id="grows")
    distill_step(claim)
    assert Candidate.objects.count() == 1
    distill_due()
    assert Candidate.objects.count() == 2


def test_failures_back_off_then_stop_until_a_retry(upload, clock, monkeypatch):
    upload(RULE)
    with monkeypatch.context() as patch:
        patch.setattr(FallbackDistiller, "distill", breaks)
        for attempt in range(1, leases.MOST_ATTEMPTS + 1):
            distill_due()
            assert leases.failing().get().attempts == attempt
            clock.shift(leases.LONGEST_WAIT)
    distill_due()
    assert (
        leases.failing().get(attempts=leases.MOST_ATTEMPTS).error
        == "Unexpected KeyError. The worker's log has the details."
    )
    assert leases.retry(Session.objects.all()) == 1
    distill_due()
    assert (Candidate.objects.count(), leases.failing().count()) == (1, 0)


def test_a_session_that_kills_its_worker_is_given_up_and_listed(upload, clock, settings):
    upload(RULE)
    for _ in range(leases.MOST_ATTEMPTS):
        assert leases.claim_next()
        assert not leases.failing().exists()
        clock.shift(settings.MEMORY_LEASE_SECONDS + 1)
    assert leases.claim_next() is None
    assert leases.failing().get(attempts=leases.MOST_ATTEMPTS).error == leases.STOPPED


@pytest.mark.parametrize("marked", [True, False])
def test_one_projects_backlog_does_not_starve_another(upload, outsider, marked):
    for _ in range(5):
        upload("Fix the button.", backfill=marked)
    distill_step(leases.claim_next())
    fresh = upload(RULE, by=outsider, to=outsider.memberships.get().project)
    assert leases.claim_next().session == fresh


def test_a_fresh_session_goes_before_its_own_projects_backfill(upload):
    upload("Fix the button.", backfill=True)
    fresh = upload(RULE)
    assert leases.claim_next().session == fresh


def test_an_ended_upload_wakes_a_worker_which_goes_on_until_nothing_is_due(
    transactional_db, upload, woken
):
    upload(OTHER, ended=False)
    assert woken() == []
    upload(RULE)
    Session.objects.update(ended=True)
    while messages := woken():
        ((name, arguments),) = messages
        assert name == DISTILL
        tasks.distill(*arguments)
    assert Candidate.objects.count() == 2


def test_a_sweep_sends_few_messages_and_old_ones_die_out(transactional_db, upload, woken, clock):
    for _ in range(tasks.MOST_WAKINGS + 4):
        upload("Fix the button.")
    woken()
    tasks.sweep()
    messages = woken()
    assert len(messages) == tasks.MOST_WAKINGS
    clock.shift(timedelta(minutes=2))
    tasks.distill(*messages[0][1])
    assert woken() == []


def test_racing_workers_double_nothing(transactional_db, upload):
    for _ in range(8):
        upload(RULE)

    def work(_):
        try:
            distill_due()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert not leases.unfinished().exists()
    assert Candidate.objects.get().evidence.count() == 8
