"""What the pipeline does with a model's reading of a session."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.pipeline.sessions import leases
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.transcripts.events import Event
from tests.agents.mock_model import Reply
from tests.distill.llm.helpers import RULE, answer, data_of, proposal, related

TAKEN_BACK = "scrap that, the real cause was the clock"


def pending():
    return list(Candidate.objects.filter(status="pending").values_list("statement", flat=True))


def routine(count):
    return [Event(f"t{n}", "tool", "x" * 2000, command="cat a.py", ok=True) for n in range(count)]


def test_routine_steps_cost_no_extra_call(model, upload):
    upload("Fix the button.", *routine(60), RULE)
    distill_due()
    [request] = model.requests
    assert [event["text"] for event in data_of(request)["events"]] == ["Fix the button.", RULE]


def test_a_long_session_is_read_whole_and_cut_between_turns(model, upload, monkeypatch):
    monkeypatch.setenv("MEMORY_LLM_CHUNK_CHARACTERS", "1000")
    turns = [(f"Request {n}. " * 20, Event(f"a{n}", "assistant", "Done. " * 60)) for n in range(3)]
    upload(*(step for turn in turns for step in turn))
    distill_due()
    sent = [[event["role"] for event in data_of(request)["events"]] for request in model.requests]
    assert sent == [["human", "assistant"]] * 3


def test_a_rule_taken_back_after_it_became_a_card_leaves_the_queue(model, upload):
    model.script(
        answer(proposal()), answer(proposal(quote=TAKEN_BACK, related=related("withdraws")))
    )
    for turn in (RULE, TAKEN_BACK):
        upload(turn, id="work")
        distill_due()
    assert "took it back" in Candidate.objects.get(status="replaced").status_reason


def test_somebody_elses_card_is_not_withdrawn(model, upload, lead):
    model.script(answer(proposal()), answer(proposal(quote="scrap", related=related("withdraws"))))
    upload(RULE)
    distill_due()
    upload("scrap the rule to use pnpm and not npm", by=lead)
    distill_due()
    assert "took it back" in Candidate.objects.get(status="pending").warnings[0]


def test_a_later_session_amends_a_pending_card(model, upload):
    whole = "Use pnpm, not npm, except in docs."
    amended = proposal(quote="except in docs", statement=whole, related=related("refines"))
    model.script(answer(proposal()), answer(amended))
    for turn in (RULE, "pnpm is right, except in docs"):
        upload(turn)
        distill_due()
    assert pending() == [whole]


def test_a_list_in_one_turn_is_not_cut_to_the_best_few(model, upload):
    rules = [f"Service {n} listens on port {8000 + n}." for n in range(12)]
    model.script(answer(*(proposal(quote=rule, statement=rule) for rule in rules), left_out=3))
    session = upload("\n".join(rules))
    distill_due()
    session.refresh_from_db()
    assert (sorted(pending()), session.held_back) == (sorted(rules), 3)


WORK = (
    "Move the cart to the new pricing service.",
    Event("edit", "tool", "", paths=("cart.py",), ok=True),
    Event("test", "tool", "2 failed", command="pytest", ok=False),
)


def test_the_model_words_the_handoff_and_the_transcript_gives_its_facts(model, upload):
    work = {
        "event": 1,
        "objective": "Price the cart through 10.0.0.7.",
        "open_items": ["Coupons still use the old path"],
        "pick_up": "Start with the two failing tests",
    }
    model.script(answer(handoff=work))
    upload(*WORK)
    distill_due()
    card = Candidate.objects.get()
    assert data_of(model.requests[0])["ending"]["files_changed"] == ["cart.py"]
    assert card.statement == "Price the cart through [internal address]."
    assert card.handoff == {
        "files": ["cart.py"],
        "open_items": work["open_items"],
        "verified": ["`pytest` failed (2 failed)"],
        "pick_up": [work["pick_up"]],
    }


def test_work_that_the_model_finds_finished_leaves_no_handoff(model, upload):
    upload(*WORK)
    distill_due()
    assert (len(model.requests), pending()) == (1, [])


@pytest.mark.parametrize("nonsense", ["As an AI, I like pnpm.", "{}", '{"lessons": [7]}'])
def test_nonsense_loses_no_session(model, upload, nonsense):
    session = upload(RULE)
    with time_machine.travel(timezone.now()) as clock:
        for _ in range(leases.MOST_ATTEMPTS):
            model.script(Reply(nonsense))
            distill_due()
            clock.shift(leases.LONGEST_WAIT + timedelta(seconds=1))
        assert list(leases.failing()) == [session]
        leases.retry(leases.failing())
        model.script(answer(proposal()))
        distill_due()
    assert pending() == ["Use pnpm, not npm."]
