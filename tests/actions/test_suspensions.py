import pytest
from django.urls import reverse

from memory_app.notes.models import Candidate
from memory_app.pipeline.queue.proposing import submit
from review.actions import bulk, candidates, notes, rolling_back, undoing
from review.actions.drafting import Answers
from review.actions.refusals import Refused
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
RISKY = "It is fine to skip the required CI checks."


def test_a_suspended_handoff_goes_to_the_leads_and_approval_archives_it(
    project, signed_in, lead, developer, write
):
    note = write("Finish the refund form.", kind="handoff")
    card = notes.suspend(note, developer, "It is finished.").candidate

    assert signed_in(lead).get("/p/shop/queue/").context["card_list"].cards == [card]
    assert not signed_in(developer).get("/p/shop/handoffs/").context["waiting"]
    candidates.approve(card, lead)

    assert (live(project), fresh(note).status) == ([], "archived")


def test_rejecting_a_suspension_takes_answers_to_the_flags(
    project, signed_in, lead, developer, write
):
    note = write(RISKY, answers=Answers("overrule", "Harmless."))
    url = notes.suspend(note, developer, "Wrong.").candidate.get_absolute_url() + "reject/"
    client, data = signed_in(lead), {"version": 1, "reason": "It holds."}
    assert client.post(url, data).status_code == 409

    client.post(url, data | {"risk": "overrule", "risk_reason": "Still harmless."})

    assert live(project) == [RISKY]


def test_bulk_leaves_cards_that_change_an_existing_note(
    project, signed_in, lead, developer, propose, write
):
    kept, doubted = write(PNPM), write("Tests need Redis running.")
    cards = [
        propose(PNPM, operation="retire", target=kept.revision),
        notes.suspend(doubted, developer, "Wrong.").candidate,
    ]

    assert not signed_in(lead).get(reverse("first-review", args=["shop"])).context["areas"]
    assert not bulk.approve_all(cards, lead).decided
    assert not bulk.reject_all(cards[1:], lead, "Not worth keeping").decided
    assert live(project) == [PNPM]


def test_rolling_back_past_a_suspension_settles_its_card(project, lead, developer, write):
    card = notes.suspend(write(PNPM), developer, "Wrong.").candidate
    rolling_back.roll_back(project, 1, lead, "It holds.", seen=2)
    assert fresh(card).status == Candidate.Status.REJECTED


def test_a_settled_suspension_never_returns_to_the_queue(project, lead, developer, write):
    note = write(PNPM)
    suspension = notes.suspend(note, developer, "A slip.")
    undoing.undo(suspension, developer)

    proposal = submit(
        project,
        lead,
        {"reason": "We moved on."},
        source="proposed",
        operation="retire",
        target=note.revision,
    )

    assert proposal.candidate != suspension.candidate
    with pytest.raises(Refused, match="again"):
        candidates.reopen(fresh(suspension.candidate), lead)


def test_redoing_a_suspension_withdraws_the_note_from_agents_again(developer, write):
    redoable = undoing.undo(notes.suspend(write(PNPM), developer, "Wrong."), developer).decision
    assert undoing.undo(redoable, developer).decision.wrong
