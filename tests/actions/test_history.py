import pytest
from django.core.exceptions import PermissionDenied

from memory_app.notes.models import Candidate, Decision, Note
from review.actions import candidates, history, notes
from review.actions.drafting import Answers
from review.actions.refusals import HighRisk, Refused, Stale
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
REDIS = "Tests need Redis running."


def test_undoing_an_approval_archives_the_note_and_reopens_the_card(project, lead, propose):
    candidate = propose(PNPM, topic="tools/packages")
    decision = candidates.approve(candidate, lead)

    history.undo(decision, lead)

    assert (live(project), fresh(decision.note).status) == ([], Note.Status.ARCHIVED)
    assert Decision.objects.count() == 2
    candidates.approve(fresh(candidate), lead)
    assert live(project) == [PNPM]


def test_undoing_a_supersession_gives_the_topic_back(project, lead, propose, write):
    old = write(PNPM, topic="tools/packages")
    decision = candidates.supersede(propose("Use bun.", topic="tools/packages"), old, lead)

    history.undo(decision, lead)

    assert live(project) == [PNPM]
    assert fresh(old).successor is None


def test_undo_is_refused_once_the_note_has_changed_again(lead, write):
    note = write(PNPM)
    pinning = notes.pin(note, lead)
    notes.edit(fresh(note), lead, {"reason": "Speed."})
    with pytest.raises(Stale):
        history.undo(pinning, lead)


def test_undo_does_not_bring_back_what_a_later_note_contradicts(lead, write):
    archiving = notes.archive(write(PNPM), lead)
    write("Never use pnpm to install packages.")
    with pytest.raises(Refused, match="would contradict"):
        history.undo(archiving, lead)


def test_a_decision_is_undone_once_and_an_undo_can_be_undone(project, lead, write):
    archiving = notes.archive(write(PNPM), lead)
    undoing = history.undo(archiving, lead)
    with pytest.raises(Refused, match="already"):
        history.undo(archiving, lead)
    history.undo(undoing, lead)
    assert live(project) == []


def test_a_developer_undoes_their_own_suspension_only(project, lead, developer, write):
    note = write(PNPM)
    with pytest.raises(PermissionDenied):
        history.undo(note.decisions.get(), developer)

    suspension = notes.suspend(note, developer, "A slip.")
    history.undo(suspension, developer)

    assert live(project) == [PNPM]
    assert fresh(suspension.candidate).status == Candidate.Status.WITHDRAWN


def test_undoing_a_snooze_wakes_the_card(lead, propose):
    candidate = propose(PNPM)
    history.undo(candidates.snooze(candidate, lead), lead)
    assert fresh(candidate).snoozed_until is None


def test_rolling_back_republishes_an_earlier_version_as_a_new_one(project, lead, write):
    pnpm, redis = write(PNPM), write(REDIS)
    notes.edit(pnpm, lead, {"statement": "Use pnpm 10."})
    notes.archive(redis, lead)
    write("Money is held in cents.")
    with pytest.raises(Refused, match="since you saw the diff"):
        history.roll_back(project, 2, lead, "A bad week.", seen=4)

    decision = history.roll_back(project, 2, lead, "A bad week.", seen=5)

    assert (live(project), decision.version) == ([REDIS, PNPM], 6)
    history.undo(decision, lead)
    assert live(project) == ["Money is held in cents.", "Use pnpm 10."]


def test_rolling_back_to_a_high_risk_rule_takes_a_confirmation(project, lead, write):
    confirmed = Answers("confirm", "CI is advisory.")
    notes.archive(write("It is fine to skip the required CI checks.", answers=confirmed), lead)
    with pytest.raises(HighRisk):
        history.roll_back(project, 1, lead, "Back.", seen=2)
    history.roll_back(project, 1, lead, "Back.", confirmed, seen=2)
    assert len(live(project)) == 1


def test_undo_does_not_bring_back_a_high_risk_rule(project, lead, write):
    rule = write("It is fine to skip the required CI checks.", answers=Answers("confirm", "Meant."))
    history.undo(notes.confirm(rule, lead), lead)  # it never left
    archiving = notes.archive(fresh(rule), lead)
    with pytest.raises(Refused, match="high-risk"):
        history.undo(archiving, lead)
    assert live(project) == []


def test_a_former_lead_cannot_undo_what_they_could_no_longer_decide(project, lead, write):
    archiving = notes.archive(write(PNPM, delivery="rule"), lead)
    project.memberships.filter(user=lead).update(role="developer")
    with pytest.raises(PermissionDenied):
        history.undo(archiving, lead)
