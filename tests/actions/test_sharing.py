import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from memory_app.teams.models import Project
from review.actions import candidates, notes, sharing, undoing
from review.actions.drafting import Answers
from review.actions.refusals import Refused
from tests.actions.helpers import fresh, live

CONTRACT = "The orders API returns money in cents."
REWORDED = "The orders API returns money in minor units."


@pytest.fixture
def other(db):
    return Project.objects.create(slug="till")


@pytest.fixture
def their_lead(other, join):
    join("lead", "developer", other)
    return join("theirs", "lead", other)


def test_a_note_is_served_elsewhere_only_once_a_lead_there_accepts(other, lead, their_lead, write):
    [offer] = sharing.share(write(CONTRACT), [other], lead)
    assert live(other) == []
    with pytest.raises(PermissionDenied):
        candidates.approve(offer, lead)

    accepting = candidates.approve(offer, their_lead)

    assert live(other) == [CONTRACT]
    undoing.undo(accepting, their_lead)
    assert live(other) == []


def test_a_lead_of_both_shares_and_rewords_in_one_step(other, lead, join, write):
    join("lead", "lead", other)
    note = write(CONTRACT)

    assert sharing.share(note, [other], lead) == []
    notes.edit(note, lead, {"statement": REWORDED})

    assert live(other) == [REWORDED]


def test_new_wording_waits_for_the_other_lead(other, lead, their_lead, write):
    note = write(CONTRACT)
    candidates.approve(*sharing.share(note, [other], lead), their_lead)
    notes.confirm(note, lead)
    assert live(other) == [CONTRACT]

    notes.edit(fresh(note), lead, {"statement": REWORDED})

    assert live(other) == [CONTRACT]
    candidates.approve(other.candidates.get(status="pending"), their_lead)
    assert live(other) == [REWORDED]


@pytest.mark.parametrize("edits", [{"pinned": True}, {"delivery": "search"}, {"paths": ["a/**"]}])
def test_standing_and_paths_are_each_projects_own(other, lead, their_lead, write, edits):
    note = write(CONTRACT)
    candidates.approve(*sharing.share(note, [other], lead), their_lead)

    notes.edit(note, lead, edits)

    assert (live(other), fresh(other).version) == ([CONTRACT], 1)
    assert not other.candidates.filter(status="pending").exists()


def test_wording_that_was_declined_is_not_offered_again(other, lead, their_lead, write):
    note = write(CONTRACT)
    candidates.approve(*sharing.share(note, [other], lead), their_lead)
    notes.edit(note, lead, {"statement": REWORDED})
    candidates.reject(other.candidates.get(status="pending"), their_lead, "We prefer cents.")

    notes.confirm(fresh(note), lead)

    assert live(other) == [CONTRACT]
    assert not other.candidates.filter(status="pending").exists()


def test_undoing_an_offer_withdraws_it_unless_it_was_accepted(
    project, other, lead, their_lead, write
):
    [offer] = sharing.share(write(CONTRACT), [other], lead)
    offering = project.decisions.get(action="share")
    accepting = candidates.approve(offer, their_lead)
    with pytest.raises(Refused, match="theirs shared this card in till"):
        undoing.undo(offering, lead)

    undoing.undo(accepting, their_lead)
    undoing.undo(offering, lead)

    assert fresh(offer).status == "withdrawn"


def test_archiving_reaches_every_project_and_its_log(other, lead, their_lead, write):
    note = write(CONTRACT)
    candidates.approve(*sharing.share(note, [other], lead), their_lead)

    archiving = notes.archive(note, lead, wrong=True)

    assert live(other) == []
    assert other.decisions.filter(wrong=True, version=fresh(other).version).exists()
    undoing.undo(archiving, lead)
    assert live(other) == [CONTRACT]
    sharing.unshare(note, other, their_lead)
    assert live(other) == []


def test_nothing_is_offered_to_a_strangers_project_or_from_a_branch(other, lead, join, write):
    with pytest.raises(Refused, match="member"):
        sharing.share(write(CONTRACT), [other], lead)
    join("lead", "lead", other)
    with pytest.raises(Refused, match="one branch"):
        sharing.share(write("Refunds are async.", branch="refunds"), [other], lead)
    assert not other.candidates.exists()


def test_an_offer_goes_when_its_wording_is_taken_back(other, lead, their_lead, write):
    note = write(CONTRACT)
    candidates.approve(*sharing.share(note, [other], lead), their_lead)
    undoing.undo(notes.edit(note, lead, {"statement": REWORDED}), lead)

    assert not other.candidates.filter(status="pending").exists()
    assert live(other) == [CONTRACT]


def test_new_wording_that_contradicts_a_note_there_waits_in_that_queue(other, lead, join, write):
    join("lead", "lead", other)
    theirs = write("Never use pnpm to install packages.", to=other)
    note = write(CONTRACT, paths=["api/**"])
    sharing.share(note, [other], lead)

    notes.edit(note, lead, {"statement": "Use pnpm to install packages."})

    assert live(other) == [theirs.revision.statement, CONTRACT]
    assert other.candidates.filter(status="pending").count() == 1


def test_a_pinned_note_is_not_confirmed_as_a_high_risk_rule_elsewhere(
    other, lead, their_lead, write
):
    risky = "It is fine to skip the required CI checks."
    note = write(risky, pinned=True, answers=Answers("overrule", "Harmless."))
    [offer] = sharing.share(note, [other], lead)
    with pytest.raises(Refused, match="overrule or reject"):
        candidates.approve(offer, their_lead, None, Answers("confirm", "Meant."))


def test_the_inbox_offers_to_undo_the_decision_not_its_echo(signed_in, other, lead, join, write):
    join("lead", "lead", other)
    note = write(CONTRACT)
    sharing.share(note, [other], lead)
    archiving = notes.archive(note, lead)
    assert (
        signed_in(lead).get(reverse("inbox")).context["card_list"].recent.to_undo.decision
        == archiving
    )


def test_a_lead_of_both_undoes_sharing_in_one_step(project, other, lead, join, write):
    join("lead", "lead", other)
    sharing.share(write(CONTRACT), [other], lead)
    outcome = undoing.undo(project.decisions.get(action="share"), lead)
    assert (live(project), live(other)) == ([CONTRACT], [])
    assert outcome.remarks[0].endswith("It leaves till too.")
