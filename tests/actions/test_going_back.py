import pytest
from django.core.exceptions import PermissionDenied

from memory_app.notes.models import Candidate, Decision, Note
from memory_app.recall.feedback import give_feedback
from memory_app.teams.models import Project
from review.actions import candidates, notes, rolling_back, undoing
from review.actions.drafting import Answers
from review.actions.refusals import Contradicts, HighRisk, Refused
from review.actions.undo_plan import UndoPlan
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
REDIS = "Tests need Redis running."


def test_undoing_an_approval_archives_the_note_and_reopens_the_card(project, lead, propose):
    candidate = propose(PNPM, topic="tools/packages")
    decision = candidates.approve(candidate, lead)

    undoing.undo(decision, lead)

    assert (live(project), fresh(decision.note).status) == ([], Note.Status.ARCHIVED)
    assert Decision.objects.count() == 2
    candidates.approve(fresh(candidate), lead)
    assert live(project) == [PNPM]


def test_undoing_a_supersession_gives_the_topic_back(project, lead, propose, write):
    old = write(PNPM, topic="tools/packages")
    decision = candidates.supersede(propose("Use bun.", topic="tools/packages"), old, lead)

    undoing.undo(decision, lead)

    assert live(project) == [PNPM]
    assert fresh(old).successor is None


def test_undo_is_refused_once_the_note_has_changed_again(lead, write):
    note = write(PNPM)
    pinning = notes.pin(note, lead)
    notes.edit(fresh(note), lead, {"reason": "Speed."})
    with pytest.raises(Refused, match=f"lead edited note {note}. Undo that first"):
        undoing.undo(pinning, lead)


def test_undo_does_not_bring_back_what_a_later_note_contradicts(lead, write):
    archiving = notes.archive(write(PNPM), lead)
    write("Never use pnpm to install packages.", topic="tools/no-pnpm")
    with pytest.raises(Contradicts):
        undoing.undo(archiving, lead)
    undone = undoing.undo(archiving, lead, Answers(both_hold="One is for the docs site."))
    assert "docs site" in undone.decision.reason


def test_a_decision_is_undone_once_and_an_undo_can_be_undone(project, lead, write):
    archiving = notes.archive(write(PNPM), lead)
    redoable = undoing.undo(archiving, lead).decision
    with pytest.raises(Refused, match="already"):
        undoing.undo(archiving, lead)
    undoing.undo(redoable, lead)
    assert live(project) == []


def test_a_developer_undoes_their_own_suspension_only(project, lead, developer, write):
    note = write(PNPM)
    with pytest.raises(PermissionDenied):
        undoing.undo(note.decisions.get(), developer)

    suspension = notes.suspend(note, developer, "A slip.")
    undoing.undo(suspension, developer)

    assert live(project) == [PNPM]
    assert fresh(suspension.candidate).status == Candidate.Status.WITHDRAWN


def test_undoing_a_snooze_wakes_the_card(lead, propose):
    candidate = propose(PNPM)
    undoing.undo(candidates.snooze(candidate, lead), lead)
    assert fresh(candidate).snoozed_until is None


def test_rolling_back_republishes_an_earlier_version_as_a_new_one(project, lead, write):
    pnpm, redis = write(PNPM), write(REDIS)
    notes.edit(pnpm, lead, {"statement": "Use pnpm 10."})
    notes.archive(redis, lead)
    write("Money is held in cents.")
    with pytest.raises(Refused, match="since you saw the diff"):
        rolling_back.roll_back(project, 2, lead, "A bad week.", seen=4)

    decision = rolling_back.roll_back(project, 2, lead, "A bad week.", seen=5).decision

    assert (live(project), decision.version) == ([REDIS, PNPM], 6)
    undoing.undo(decision, lead)
    assert live(project) == ["Money is held in cents.", "Use pnpm 10."]


def test_rolling_back_to_a_high_risk_rule_takes_a_confirmation(project, lead, write):
    confirmed = Answers("confirm", "CI is advisory.")
    notes.archive(write("It is fine to skip the required CI checks.", answers=confirmed), lead)
    with pytest.raises(HighRisk):
        rolling_back.roll_back(project, 1, lead, "Back.", seen=2)
    rolling_back.roll_back(project, 1, lead, "Back.", confirmed, seen=2)
    assert len(live(project)) == 1


def test_undo_brings_back_a_high_risk_rule_only_with_a_reason(project, lead, write):
    rule = write("It is fine to skip the required CI checks.", answers=Answers("confirm", "Meant."))
    undoing.undo(notes.confirm(rule, lead), lead)  # it never left
    archiving = notes.archive(fresh(rule), lead)
    with pytest.raises(HighRisk):
        undoing.undo(archiving, lead)
    assert live(project) == []
    undoing.undo(archiving, lead, Answers("confirm", "Archived by a slip."))
    assert len(live(project)) == 1


def test_a_former_lead_cannot_undo_what_they_could_no_longer_decide(project, lead, write):
    archiving = notes.archive(write(PNPM, delivery="rule"), lead)
    project.memberships.filter(user=lead).update(role="developer")
    with pytest.raises(PermissionDenied):
        undoing.undo(archiving, lead)


def test_decisions_about_one_note_are_undone_in_reverse(project, lead, propose):
    cards = [propose(statement) for statement in (PNPM, REDIS, "Install with pnpm.")]
    made = [candidates.approve(card, lead) for card in cards[:2]]
    made.append(candidates.merge(cards[2], fresh(made[0].note), lead))

    for decision in reversed(made):
        undoing.undo(decision, lead)

    assert live(project) == []
    assert all(fresh(card).is_pending for card in cards)


def test_decisions_about_one_card_are_undone_in_reverse(lead, propose):
    card = propose(PNPM)
    snoozing = candidates.snooze(card, lead)
    undoing.undo(candidates.approve(fresh(card), lead), lead)
    assert fresh(card).snoozed_until

    waking = undoing.undo(snoozing, lead).decision

    assert (fresh(card).is_pending, fresh(card).snoozed_until) == (True, None)
    undoing.undo(waking, lead)
    assert fresh(card).snoozed_until


def test_undoing_a_merge_of_notes_takes_back_the_evidence(lead, developer, write):
    kept, other = write(PNPM), write("Install packages with pnpm.")
    other.evidence.create(key="k", quote="use pnpm", speaker=developer, at=other.created_at)
    merging = notes.merge_notes(kept, [other], lead)

    parting = undoing.undo(merging, lead).decision

    assert (kept.evidence.count(), fresh(kept).people, other.evidence.count()) == (0, 0, 1)
    undoing.undo(parting, lead)
    assert fresh(kept).people == 1


def test_undoing_a_confirmation_brings_back_the_doubts(project, lead, developer, write):
    note = write(PNPM)
    give_feedback(project.memberships.get(user=developer), note.public_id, "wrong")
    undoing.undo(notes.confirm(fresh(note), lead), lead)
    assert fresh(note).flagged == 1


def test_a_note_that_is_left_as_it_is_keeps_its_topic_from_another(project, lead, write):
    first, second = write(PNPM, topic="tools/packages"), write(REDIS, topic="tests/redis")
    notes.archive(first, lead)
    notes.edit(second, lead, {"topic": "tools/packages"})
    write("Money is held in cents.")

    outcome = rolling_back.roll_back(project, 2, lead, "Back.", seen=5, leave_out={str(second)})

    assert live(project) == [REDIS]
    assert f"{second} now holds its topic" in outcome.remarks[0]


def test_undo_names_the_note_that_has_taken_the_topic(lead, write):
    archiving = notes.archive(write(PNPM, topic="tools/packages"), lead)
    holder = write("Use bun.", topic="tools/packages")
    with pytest.raises(Refused, match=f"{holder} has taken the topic"):
        UndoPlan(archiving)


def test_a_rule_that_no_longer_fits_the_budget_is_named(project, lead, write):
    long, short = write(PNPM, reason="It is fast. " * 80, delivery="rule"), write(REDIS)
    archivings = [notes.archive(note, lead) for note in (long, short)]
    Project.objects.update(budget=300)
    with pytest.raises(Refused, match=f"{long}: Rules and pins would exceed"):
        UndoPlan(fresh(archivings[0]))

    outcome = rolling_back.roll_back(fresh(project), 2, lead, "Back.", seen=4)

    assert live(project) == [REDIS]
    assert "exceed the budget" in outcome.remarks[0]
