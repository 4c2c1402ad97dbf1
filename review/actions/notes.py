"""Decisions about notes. Each takes the notes as the reviewer saw them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from memory_app.notes.candidates import build_candidate, default_topic
from memory_app.notes.content import Edits, joined_guards
from memory_app.notes.marks import count_people, mark
from memory_app.notes.models import (
    Candidate,
    Confidence,
    Decision,
    Delivery,
    Evidence,
    Kind,
    Note,
    Revision,
)
from memory_app.notes.models.candidates import URGENT_RANK
from memory_app.teams.models import Project, User
from review.actions.candidates import earlier_handoffs
from review.actions.drafting import NO_ANSWERS, Answers, draft_revision, renewed_end
from review.actions.permissions import may_close, require, require_decider
from review.actions.publishing_checks import publish_new, publish_revision
from review.actions.refusals import Refused, Unchanged
from review.actions.transaction import OpenDecision, deciding, require_reason

Action, Status = Decision.Action, Note.Status


def write(project: Project, actor: User, edits: Edits, answers: Answers = NO_ANSWERS) -> Decision:
    defaults: Edits = {"kind": Kind.FACT, "confidence": Confidence.MEDIUM}
    topic: Edits = {"topic": edits.get("topic") or default_topic(project, edits)}
    draft = draft_revision(None, defaults | edits | topic)
    with deciding(project, actor, Action.WRITE, draft=draft) as open_decision:
        publish_new(open_decision, draft, answers, replacing=earlier_handoffs(open_decision, draft))
    return open_decision.decision


def edit(
    note: Note,
    actor: User,
    edits: Edits,
    answers: Answers = NO_ANSWERS,
    *,
    reason: str = "",
    action: Decision.Action = Action.EDIT,
) -> Decision:
    draft = draft_revision(note.revision, edits)
    with deciding(note.project, actor, action, reason=reason, draft=draft) as open_decision:
        note = open_decision.active(note)
        require_decider(open_decision.member, note.revision)
        if draft.statement == note.revision.statement and not draft.differences(note.revision):
            raise Unchanged
        displaced = [other for other in earlier_handoffs(open_decision, draft) if other != note]
        publish_revision(open_decision, note, draft, answers, replacing=displaced)
    return open_decision.decision


def tick(note: Note, actor: User, done: Collection[str]) -> Decision:
    """Mark just these of a handoff's items as done, and archive it if that is all of them.

    No word changes, so no flag is raised anew.
    """
    current = note.revision
    parts = current.handoff | {
        "open_items": [item for item in current.handoff_items if item not in done],
        "done_items": [item for item in current.handoff_items if item in done],
    }
    draft = draft_revision(current, {"handoff": parts})
    draft.risk, draft.risk_overruled = current.risk, current.risk_overruled
    with deciding(note.project, actor, Action.EDIT) as open_decision:
        note = open_decision.active(note)
        require(open_decision.member, may_close(open_decision.member, note))
        if draft.handoff == current.handoff:
            raise Unchanged
        open_decision.revise(note, draft)
        if not draft.handoff.get("open_items"):
            open_decision.set_status(note, Status.ARCHIVED, reason="Finished: every item is done.")
    return open_decision.decision


def pin(note: Note, actor: User) -> Decision:
    if note.revision.is_rule:
        raise Refused("A rule is always served, so it needs no pin.")
    return edit(note, actor, {"pinned": True, "delivery": Delivery.NOTE}, action=Action.PIN)


def unpin(note: Note, actor: User) -> Decision:
    return edit(note, actor, {"pinned": False}, action=Action.UNPIN)


def promote(note: Note, actor: User, answers: Answers = NO_ANSWERS) -> Decision:
    return edit(note, actor, {"delivery": Delivery.RULE}, answers, action=Action.PROMOTE)


def demote(note: Note, actor: User, answers: Answers = NO_ANSWERS) -> Decision:
    return edit(note, actor, {"delivery": Delivery.NOTE}, answers, action=Action.DEMOTE)


def confirm(note: Note, actor: User, answers: Answers = NO_ANSWERS) -> Decision:
    """The note is still true: its review clock restarts, and doubts about it are cleared."""
    edits = renewed_end(note.revision)
    edits |= {"confidence": min(note.revision.confidence + 1, Confidence.HIGH), "unverified": False}
    draft = draft_revision(note.revision, edits)
    with deciding(note.project, actor, Action.CONFIRM, draft=draft) as open_decision:
        note = open_decision.active(note)
        publish_revision(open_decision, note, draft, answers)
        open_decision.confirm(note)
        mark(note, flagged=0)
    return open_decision.decision


def archive(note: Note, actor: User, reason: str = "", *, wrong: bool = False) -> Decision:
    """Take a note out. If it was `wrong`, the agents that were given it are told."""
    with deciding(note.project, actor, Action.ARCHIVE, reason=reason) as open_decision:
        note = open_decision.as_seen(note)
        require(open_decision.member, may_close(open_decision.member, note))
        if note.status not in (Status.ACTIVE, Status.SUSPENDED):
            raise Refused(f"Note {note} is already {note.status}.")
        open_decision.decision.wrong = wrong or note.status == Status.SUSPENDED
        open_decision.set_status(note, Status.ARCHIVED, reason=reason)
        settle_suspension(open_decision, note, Candidate.Status.APPROVED)
    return open_decision.decision


def restore(
    note: Note, actor: User, answers: Answers = NO_ANSWERS, until: datetime | None = None
) -> Decision:
    """Serve an archived or expired note again. With no new end, it gets its kind's usual one."""
    end: Edits = {"expires_at": until} if until else {}
    draft = draft_revision(note.revision, renewed_end(note.revision) | end)
    with deciding(note.project, actor, Action.RESTORE, draft=draft) as open_decision:
        note = open_decision.as_seen(note)
        if note.is_live:
            raise Refused(f"Note {note} is already active.")
        publish_revision(open_decision, note, draft, answers)
        open_decision.set_status(note, Status.ACTIVE)
        settle_suspension(open_decision, note, Candidate.Status.REJECTED)
    return open_decision.decision


def suspend(note: Note, actor: User, reason: str) -> Decision:
    """Any developer takes an ordinary note out at once, and the leads get the top card."""
    reason = require_reason(reason, "Say what is wrong with the note.")
    with deciding(note.project, actor, Action.SUSPEND, reason=reason) as open_decision:
        note = open_decision.active(note)
        if note.revision.always_served and not open_decision.member.is_lead:
            raise Refused("Only a lead can suspend a rule or a pinned note.")
        open_decision.decision.wrong = True
        open_decision.set_status(note, Status.SUSPENDED, reason=reason)
        card = build_candidate(
            open_decision.project,
            actor,
            Candidate.Source.SUSPENSION,
            {"reason": reason},
            operation=Candidate.Operation.RETIRE,
            target=note.revision,
        )
        card.rank, card.explicit = URGENT_RANK, True
        card.save()
        open_decision.decision.candidate = card
    return open_decision.decision


def settle_suspension(open_decision: OpenDecision, note: Note, status: str) -> None:
    for card in open_decision.project.candidates.filter(
        source=Candidate.Source.SUSPENSION, status=Candidate.Status.PENDING, target__note=note
    ):
        open_decision.settle(card, status, note=note)


def merge_notes(
    survivor: Note,
    others: Sequence[Note],
    actor: User,
    edits: Edits | None = None,
    answers: Answers = NO_ANSWERS,
) -> Decision:
    """Fold notes into a survivor, which inherits their evidence and may take new wording."""
    guard = joined_guards(*(note.revision.guard for note in (survivor, *others)))
    kept: Edits = renewed_end(survivor.revision) | {"guard": guard}
    draft = draft_revision(survivor.revision, kept | (edits or {}))
    replaced = sum(_length(note.revision) for note in (survivor, *others))
    if _length(draft) > replaced:
        raise Refused("That is longer than the notes it replaces. A tidy-up makes memory smaller.")
    with deciding(survivor.project, actor, Action.MERGE, draft=draft) as open_decision:
        survivor = open_decision.active(survivor)
        others = _others(open_decision, survivor, others)
        publish_revision(open_decision, survivor, draft, answers, replacing=others)
        open_decision.confirm(survivor)
        inherit_evidence(survivor, others)
    return open_decision.decision


def supersede_note(old: Note, successor: Note, actor: User, reason: str = "") -> Decision:
    """Of two active notes, one gives way to the other."""
    with deciding(old.project, actor, Action.SUPERSEDE, reason=reason) as open_decision:
        successor = open_decision.active(successor)
        [old] = _others(open_decision, successor, [old])
        require_decider(open_decision.member, old.revision)
        open_decision.supersede([old], successor)
    return open_decision.decision


def _others(open_decision: OpenDecision, kept: Note, others: Sequence[Note]) -> list[Note]:
    if kept in others:
        raise Refused("A note cannot replace itself.")
    return [open_decision.active(note) for note in others]


def _length(revision: Revision) -> int:
    return len(revision.statement) + len(revision.reason)


def inherit_evidence(survivor: Note, others: Sequence[Note]) -> None:
    held = survivor.evidence.values("key")
    copies = list(Evidence.objects.filter(note__in=others).exclude(key__in=held))
    for copy in copies:
        copy.pk, copy.candidate, copy.note = None, None, survivor
    Evidence.objects.bulk_create(copies, ignore_conflicts=True)
    count_people(survivor)


def return_evidence(survivor: Note, others: Sequence[Note]) -> None:
    """Drop the copies that a merge gave the survivor. The other notes have kept their own."""
    theirs = Evidence.objects.filter(note__in=others).values("key")
    survivor.evidence.filter(candidate=None, key__in=theirs).delete()
    count_people(survivor)
