"""Decisions about a candidate. Each takes the candidate and notes as the reviewer saw them."""

from datetime import timedelta
from typing import assert_never

from django.core.exceptions import PermissionDenied

from memory_app.notes.content import Edits, flag_risky, joined_guards
from memory_app.notes.models import Candidate, Decision, Kind, Note, Revision
from memory_app.teams.models import User
from review.actions.drafting import (
    LIFETIMES,
    NO_ANSWERS,
    Answers,
    draft_revision,
    newer_in_note,
    renewed_end,
    says_the_same,
)
from review.actions.permissions import may_decide_card, require, require_decider
from review.actions.publishing_checks import publish_new, publish_revision
from review.actions.refusals import Refused
from review.actions.sharing import accept_offer
from review.actions.transaction import OpenDecision, deciding, require_reason

Action, Operation, Status = Decision.Action, Candidate.Operation, Candidate.Status


def approve(
    candidate: Candidate, actor: User, edits: Edits | None = None, answers: Answers = NO_ANSWERS
) -> Decision:
    """Do what the candidate proposes, with the reviewer's edits."""
    target = candidate.target_note
    if target is None:
        return _add(candidate, actor, edits, answers)
    match operation := Operation(candidate.operation):
        case Operation.RETIRE:
            return _retire(candidate, target, actor)
        case Operation.SHARE:
            return accept_offer(candidate, target, actor, answers)
        case Operation.SUPERSEDE:
            return supersede(candidate, target, actor, edits, answers)
        case Operation.UPDATE | Operation.ADD:
            draft, action = draft_for(candidate, edits), Action.APPROVE
            return _into_note(candidate, target, actor, draft, answers, action, Status.APPROVED)
        case _:
            assert_never(operation)


def draft_for(
    candidate: Candidate, edits: Edits | None = None, replacing: Note | None = None
) -> Revision:
    """What approval would publish. A change to a rule or pinned note keeps that standing."""
    standing: Edits = {}
    if note := replacing or candidate.target_note:
        standing = {"delivery": note.revision.delivery, "pinned": note.revision.pinned}
    carried = standing | _restarted_end(candidate) | newer_in_note(candidate)
    return draft_revision(candidate, carried | (edits or {}))


def _restarted_end(candidate: Candidate) -> Edits:
    """A change copies its note's end, but default ends count from approval."""
    edits: Edits = {}
    if target := candidate.target:
        if candidate.review_on == target.review_on:
            edits["review_on"] = None
        if (
            target.expired
            and candidate.expires_at == target.expires_at
            and candidate.kind in LIFETIMES
        ):
            edits["expires_at"] = None
    return edits


def _add(candidate: Candidate, actor: User, edits: Edits | None, answers: Answers) -> Decision:
    draft = draft_for(candidate, edits)
    with deciding(candidate.project, actor, Action.APPROVE, draft=draft) as open_decision:
        candidate = _pending_as_seen(open_decision, candidate)
        note = publish_new(
            open_decision, draft, answers, replacing=earlier_handoffs(open_decision, draft)
        )
        open_decision.settle(candidate, Status.APPROVED, note=note)
    return open_decision.decision


def earlier_handoffs(open_decision: OpenDecision, draft: Revision) -> list[Note]:
    """A handoff replaces the one before it, for the same branch and audience."""
    if draft.kind != Kind.HANDOFF:
        return []
    live = open_decision.project.notes.filter(
        status=Note.Status.ACTIVE, revision__kind=Kind.HANDOFF
    )
    return list(live.filter(topic=draft.topic, scope_key=draft.scope_key))


def _into_note(
    candidate: Candidate,
    note: Note,
    actor: User,
    draft: Revision,
    answers: Answers,
    action: Decision.Action,
    status: Candidate.Status,
) -> Decision:
    """Publish the draft as the note's revision, and settle the candidate on that note."""
    with deciding(candidate.project, actor, action, draft=draft) as open_decision:
        candidate, note = _pending_as_seen(open_decision, candidate), open_decision.active(note)
        publish_revision(open_decision, note, draft, answers)
        open_decision.confirm(note)
        open_decision.settle(candidate, status, note=note)
    return open_decision.decision


def _retire(candidate: Candidate, note: Note, actor: User) -> Decision:
    with deciding(
        candidate.project, actor, Action.ARCHIVE, reason=candidate.reason
    ) as open_decision:
        candidate, note = open_decision.pending(candidate), open_decision.as_seen(note)
        require_decider(open_decision.member, note.revision)
        if note.status in (Note.Status.ACTIVE, Note.Status.SUSPENDED):
            open_decision.decision.wrong = note.status == Note.Status.SUSPENDED
            open_decision.set_status(note, Note.Status.ARCHIVED, reason=candidate.reason)
        open_decision.settle(candidate, Status.APPROVED, note=note)
    return open_decision.decision


def reject(
    candidate: Candidate, actor: User, reason: str, answers: Answers = NO_ANSWERS
) -> Decision:
    """Turn a candidate down. Turning down a suspension puts its note back."""
    reason = require_reason(reason, "Say why, so that the same thing is not proposed again.")
    with deciding(candidate.project, actor, Action.REJECT, reason=reason) as open_decision:
        candidate = _pending_as_seen(open_decision, candidate)
        note = candidate.target_note
        suspension = candidate.source == Candidate.Source.SUSPENSION
        if suspension and note and note.status == Note.Status.SUSPENDED:
            draft = draft_revision(note.revision, renewed_end(note.revision))
            publish_revision(open_decision, note, draft, answers)
            open_decision.set_status(note, Note.Status.ACTIVE)
        open_decision.settle(candidate, Status.REJECTED, reason=reason)
    return open_decision.decision


def merge(
    candidate: Candidate,
    note: Note,
    actor: User,
    edits: Edits | None = None,
    answers: Answers = NO_ANSWERS,
) -> Decision:
    """Fold a candidate into a note, which gains its evidence and may take new wording."""
    _require_statement(candidate)
    draft = merged_draft(candidate, note, edits)
    return _into_note(candidate, note, actor, draft, answers, Action.MERGE, Status.MERGED)


def merged_draft(candidate: Candidate, note: Note, edits: Edits | None = None) -> Revision:
    """What a merge would publish: the note with any edits, and the guards of both."""
    edits = renewed_end(note.revision) | (edits or {})
    edits["guard"] = joined_guards(note.revision.guard, edits.get("guard", candidate.guard))
    draft = draft_revision(note.revision, edits)
    if candidate.judged_risky and not says_the_same(note.revision, draft):
        flag_risky(draft)
    return draft


def supersede(
    candidate: Candidate,
    note: Note,
    actor: User,
    edits: Edits | None = None,
    answers: Answers = NO_ANSWERS,
) -> Decision:
    """Publish a candidate in the place of a note, whose standing it takes unless edited."""
    _require_statement(candidate)
    draft = draft_for(candidate, edits, replacing=note)
    with deciding(candidate.project, actor, Action.SUPERSEDE, draft=draft) as open_decision:
        candidate, note = _pending_as_seen(open_decision, candidate), open_decision.active(note)
        successor = publish_new(open_decision, draft, answers, replacing=[note])
        open_decision.settle(candidate, Status.APPROVED, note=successor)
    return open_decision.decision


def route(candidate: Candidate, actor: User, destination: str) -> Decision:
    """Settle a candidate whose lesson goes into the repository and not into memory."""
    _require_statement(candidate)
    with deciding(candidate.project, actor, Action.ROUTE, reason=destination) as open_decision:
        open_decision.settle(
            _pending_as_seen(open_decision, candidate), Status.ROUTED, reason=destination
        )
    return open_decision.decision


def snooze(candidate: Candidate, actor: User, days: int = 1, reason: str = "") -> Decision:
    """Keep a card out of the queue for a while. It stays pending, and goes on gaining evidence."""
    with deciding(candidate.project, actor, Action.SNOOZE, reason=reason) as open_decision:
        candidate = _pending_as_seen(open_decision, candidate)
        open_decision.settle(candidate, Status.PENDING, reason=candidate.status_reason)
        candidate.snoozed_until = open_decision.decision.at + timedelta(days=days)
        candidate.save(update_fields=["snoozed_until"])
    return open_decision.decision


def withdraw(candidate: Candidate, actor: User) -> Decision:
    """Its author takes a candidate back."""
    with deciding(candidate.project, actor, Action.WITHDRAW) as open_decision:
        candidate = open_decision.pending(candidate)
        if candidate.author_id != actor.pk:
            raise PermissionDenied("Only its author can withdraw a candidate.")
        if candidate.source == Candidate.Source.SUSPENSION:
            raise Refused("A lead decides whether a suspended note comes back.")
        open_decision.settle(candidate, Status.WITHDRAWN, reason="Withdrawn by its author.")
    return open_decision.decision


def reopen(candidate: Candidate, actor: User) -> Decision:
    """Bring a rejected, withdrawn, replaced or lapsed candidate back to the queue."""
    with deciding(candidate.project, actor, Action.RESTORE) as open_decision:
        candidate = open_decision.decision.candidate = open_decision.as_seen(candidate)
        require(open_decision.member, may_decide_card(open_decision.member, candidate))
        if candidate.status in (Status.PENDING, Status.APPROVED, Status.MERGED):
            raise Refused(f"This card is {candidate.status}, not in the archive.")
        if candidate.source == Candidate.Source.SUSPENSION:
            raise Refused("That suspension is over. Suspend the note again, or archive it.")
        if not candidate.fingerprint:
            raise Refused("This card's text was erased, so there is nothing to bring back.")
        open_decision.settle(candidate, Status.PENDING)
    return open_decision.decision


def _pending_as_seen(open_decision: OpenDecision, candidate: Candidate) -> Candidate:
    stored = open_decision.pending(candidate)
    require(open_decision.member, may_decide_card(open_decision.member, stored))
    return stored


def _require_statement(candidate: Candidate) -> None:
    if not candidate.has_own_wording:
        raise Refused(f"A proposal to {candidate.operation} a note is approved or rejected.")
