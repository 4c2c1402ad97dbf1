"""Going back, always by a new decision: undo, and rolling a project back (law 6)."""

from django.core.exceptions import PermissionDenied

from memory_app.notes.models import (
    Candidate,
    Decision,
    Note,
    NoteChange,
    Publication,
    Revision,
    Share,
)
from memory_app.recall.models import Conflict
from memory_app.recall.neighbours import Neighbour
from memory_app.teams.access import require_lead
from memory_app.teams.models import Project, User
from review.actions.drafting import NO_ANSWERS, Answers, says_the_same
from review.actions.notes import settle_suspension
from review.actions.permissions import may_close, require
from review.actions.publishing_checks import contradictions
from review.actions.refusals import HighRisk, Refused, Stale
from review.actions.transaction import OpenDecision, deciding, required

Action, Status = Decision.Action, Note.Status


def undo(decision: Decision, actor: User) -> Decision:
    """Put back what a decision changed, unless any of it has changed again."""
    with deciding(decision.project, actor, Action.UNDO) as entry:
        if decision.actor_id != actor.pk and not entry.member.is_lead:
            raise PermissionDenied("Only a lead can undo somebody else's decision.")
        if Decision.objects.filter(undoes=decision).exists():
            raise Refused("That decision has already been undone.")
        entry.decision.undoes = decision
        entry.decision.wrong = bool(decision.undoes and decision.undoes.wrong)
        entry.decision.candidate, entry.decision.note = decision.candidate, decision.note
        if not any([_undo_notes(entry, decision), _undo_cards(entry, decision)]):
            raise Refused("That decision changed nothing here that can be put back.")
        _undo_shares(entry, decision)
    return entry.decision


def _undo_notes(entry: OpenDecision, decision: Decision) -> bool:
    changes = list(decision.note_changes.select_related("note", "revision_before"))
    for change in changes:
        if change.note.version != change.version:
            raise Stale(change.note)
        _put_back(entry, change)
        if _original(decision).action != Action.SUSPEND:  # which is open to any developer
            require(entry.member, may_close(entry.member, change.note))
    for note in _returning(entry):
        _refuse_high_risk(note.revision)
        if decision.action != Action.ROLL_BACK:  # which returns to a state that held as a whole
            _refuse_contradictions(entry, decision, note)
    return bool(changes) or decision.share_changes.exists()


def _original(decision: Decision) -> Decision:
    while decision.undoes:
        decision = decision.undoes
    return decision


def _returning(entry: OpenDecision) -> list[Note]:
    """The notes whose words the undo would publish again."""
    active = [note for note in entry.notes.values() if note.is_active]
    served = Publication.objects.live().filter(project=entry.project, note__in=active)
    as_served = {row.note_id: row.revision for row in served.select_related("revision")}
    return [
        note
        for note in active
        if note.pk not in as_served or not says_the_same(as_served[note.pk], note.revision)
    ]


def _refuse_high_risk(revision: Revision | None) -> None:
    """An undo is one key, and carries no reason (law 5)."""
    if revision and revision.risk:
        raise Refused(
            f"That would bring back {revision.note} as a high-risk rule, which takes a lead's "
            "reason. Restore, edit or share it on its own page, or roll back."
        )


def _refuse_contradictions(entry: OpenDecision, undone: Decision, note: Note) -> None:
    """The opposite of a note may have been approved while it was away (law 4)."""
    found = contradictions(entry.project, note.revision, ignoring=list(entry.notes.values()))
    if found := [near for near in found if not _stood_before(undone, note, near)]:
        other = found[0].note or found[0].reference
        raise Refused(f"Note {note} would contradict {other}: “{found[0].statement}”")


def _stood_before(undone: Decision, note: Note, near: Neighbour) -> bool:
    """Then the decision settled this contradiction, and undoing it hands that back to grooming."""
    if near.reference:
        return Conflict.objects.filter(revision=note.revision, reference=near.reference).exists()
    live = Publication.objects.live().filter(project=undone.project, note=near.note)
    return live.filter(from_version__lt=undone.version).exists()


def _put_back(entry: OpenDecision, change: NoteChange) -> None:
    note = change.note
    if change.revision_before is None or change.confirmed_before is None:
        entry.set_status(note, Status.ARCHIVED, reason="The decision that made it was undone.")
        return
    entry.revise(note, change.revision_before)
    entry.set_status(
        note,
        change.status_before,
        reason=change.status_reason_before,
        successor=change.successor_before,
    )
    note.confirmed_at = change.confirmed_before


def _undo_cards(entry: OpenDecision, decision: Decision) -> bool:
    changes = list(decision.candidate_changes.select_related("candidate"))
    for change in changes:
        if change.candidate.version != change.version:
            raise Stale(change.candidate)
        entry.settle(
            change.candidate,
            change.status_before,
            reason=change.status_reason_before,
            note=change.note_before,
        )
    subject = Candidate.objects.filter(decisions=decision, status=Candidate.Status.PENDING)
    if decision.action == Action.SNOOZE:
        subject.update(snoozed_until=None)
    if decision.action == Action.SUSPEND:
        for card in subject:
            entry.settle(card, Candidate.Status.WITHDRAWN, reason="The suspension was undone.")
    return bool(changes)


def _undo_shares(entry: OpenDecision, decision: Decision) -> None:
    for change in decision.share_changes.all():
        require_lead(entry.member)
        accepted = Share.objects.filter(note=change.note, project=entry.project)
        if accepted.values_list("revision", flat=True).first() != change.revision_id:
            raise Stale(change.note)
        _refuse_high_risk(change.revision_before)
        entry.accept_share(change.note, change.revision_before)


def differences(project: Project, version: int) -> tuple[list[Publication], list[Publication]]:
    """What is live now and was not at that version, and what was live then and is not now."""
    rows = Publication.objects.filter(project=project).select_related("note", "revision")
    newer = list(rows.live().filter(from_version__gt=version).order_by("note"))
    older = list(rows.at(version).exclude(to_version=None).order_by("note"))
    in_both = {row.revision_id for row in newer} & {row.revision_id for row in older}
    return (
        [row for row in newer if row.revision_id not in in_both],
        [row for row in older if row.revision_id not in in_both],
    )


def roll_back(
    project: Project,
    version: int,
    actor: User,
    reason: str,
    answers: Answers = NO_ANSWERS,
    *,
    seen: int,
) -> Decision:
    """Publish again exactly what was live at an earlier version. `seen` is the current one."""
    reason = required(reason, "Say why you are rolling back.")
    reason = f"To version {version}: {reason}"
    with deciding(project, actor, Action.ROLL_BACK, reason=reason) as entry:
        require_lead(entry.member)
        if entry.project.version != seen:
            raise Refused("Memory has changed since you saw the diff. Look at it again.")
        if not 0 <= version < seen:
            raise Refused(f"There is no earlier version {version}.")
        leaving, returning = differences(project, version)
        reworded = {row.note_id for row in returning}
        for row in leaving:
            if row.note_id not in reworded:
                _take_out(entry, row, reason)
        for row in returning:
            _bring_back(entry, row, answers)
        entry.decision.note = None
    return entry.decision


def _take_out(entry: OpenDecision, row: Publication, reason: str) -> None:
    if row.note.project_id == entry.project.pk:
        entry.set_status(row.note, Status.ARCHIVED, reason=f"Rolled back. {reason}")
    else:
        entry.accept_share(row.note, None)


def _bring_back(entry: OpenDecision, row: Publication, answers: Answers) -> None:
    note, revision = row.note, row.revision
    if revision.risk:
        if answers.risk != "confirm" or not answers.risk_reason.strip():
            raise HighRisk(revision.risk)
        entry.explain(f"Confirmed the high-risk rule {note}: {answers.risk_reason}")
    if note.project_id == entry.project.pk:
        entry.revise(note, revision)
        entry.set_status(note, Status.ACTIVE)
        settle_suspension(entry, note, Candidate.Status.REJECTED)
    else:
        entry.accept_share(note, revision)
