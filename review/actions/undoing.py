"""Undo: a new decision that puts back what an earlier one changed."""

from django.core.exceptions import PermissionDenied

from memory_app.notes.content import redacted_line
from memory_app.notes.models import (
    Candidate,
    CandidateChange,
    Decision,
    Note,
    NoteChange,
)
from memory_app.recall.feedback import count_feedback
from memory_app.teams.access import require_lead
from memory_app.teams.models import Project, User
from review.actions.drafting import NO_ANSWERS, Answers
from review.actions.notes import inherit_evidence, return_evidence
from review.actions.permissions import may_close, require
from review.actions.publishing_checks import record_both_hold
from review.actions.refusals import Contradicts
from review.actions.restoring import (
    RestoreResult,
    confirm_risks,
)
from review.actions.transaction import OpenDecision, deciding
from review.actions.undo_plan import UndoPlan, accepted_before, offer_is_over

Action, Status = Decision.Action, Note.Status


def undo(decision: Decision, actor: User, answers: Answers = NO_ANSWERS) -> RestoreResult:
    offered_to = Project.objects.filter(candidates__changes__decision=decision).first()
    with deciding(decision.project, actor, Action.UNDO, source=offered_to) as open_decision:
        plan = UndoPlan(decision)
        undone = plan.decision
        if undone.actor_id != actor.pk and not open_decision.member.is_lead:
            raise PermissionDenied("Only a lead can undo somebody else's decision.")
        open_decision.decision.undoes = undone
        open_decision.decision.wrong = bool(undone.undoes and undone.undoes.wrong)
        open_decision.decision.candidate = undone.candidate
        open_decision.decision.note = undone.note
        _answer_flags(open_decision, plan, answers)
        for note_change in plan.note_changes:
            _put_back_note(open_decision, note_change, plan.original)
        for card_change in plan.card_changes:
            _put_back_card(open_decision, card_change)
        for share_change in plan.share_changes:
            # A share that only followed its note's wording goes back with the note.
            if share_change.note.pk not in open_decision.notes:
                require_lead(open_decision.member)
            open_decision.accept_share(
                share_change.note, accepted_before(share_change), share_change.project
            )
        card = undone.candidate
        if undone.action == Action.SUSPEND and card and card.is_pending:
            open_decision.settle(
                card, Candidate.Status.WITHDRAWN, reason="The suspension was undone."
            )
    return RestoreResult(open_decision.decision, plan.steps)


def _answer_flags(open_decision: OpenDecision, plan: UndoPlan, answers: Answers) -> None:
    for confirmed in confirm_risks(plan.steps, answers):
        require_lead(open_decision.member)
        open_decision.explain(confirmed)
    for note, found in plan.contradicted.items():
        if not redacted_line(answers.both_hold):
            raise Contradicts(found)
        names = ", ".join(str(near.note or near.reference) for near in found)
        open_decision.explain(f"{note} holds alongside {names}: {answers.both_hold}")
        record_both_hold(note, found)


def _put_back_note(open_decision: OpenDecision, change: NoteChange, original: Decision) -> None:
    note = change.note
    if original.action == Action.MERGE and note.successor:
        return_evidence(note.successor, [note])
    if original.action == Action.MERGE and change.successor_before:
        inherit_evidence(change.successor_before, [note])
    if change.revision_before is None or change.confirmed_before is None:
        open_decision.set_status(
            note, Status.ARCHIVED, reason="The decision that made it was undone."
        )
    else:
        open_decision.revise(note, change.revision_before)
        reason, successor = change.status_reason_before, change.successor_before
        open_decision.set_status(note, change.status_before, reason=reason, successor=successor)
        if note.confirmed_at != change.confirmed_before:
            note.confirmed_at = change.confirmed_before
            count_feedback(note)
    if original.action != Action.SUSPEND:  # which is open to any developer
        require(open_decision.member, may_close(open_decision.member, note))


def _put_back_card(open_decision: OpenDecision, change: CandidateChange) -> None:
    card = change.candidate
    reason, note = change.status_reason_before, change.note_before
    status = card.status if offer_is_over(change) else change.status_before
    open_decision.settle(card, status, reason=reason, note=note)
    Candidate.objects.filter(pk=card.pk).update(snoozed_until=change.snoozed_before)
