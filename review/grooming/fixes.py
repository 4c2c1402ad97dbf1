"""Settling findings. Every fix is an ordinary decision, made by review.actions."""

from collections.abc import Callable, Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from memory_app.notes.content import Edits, redacted_line
from memory_app.notes.marks import mark
from memory_app.notes.models import Decision, Delivery, Note
from memory_app.pipeline.repository.drift import edits_for_renames
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Project, User
from review.actions import bulk, notes, undoing
from review.actions.drafting import Answers, draft_revision
from review.actions.permissions import require_decider
from review.actions.refusals import Refused
from review.actions.transaction import require_reason
from review.actions.undo_plan import can_undo
from review.desk.recent import UNDO_WINDOW
from review.grooming.advice import advice_for, merged, sides
from review.grooming.findings import record_conflicts, refresh_notes, set_status
from review.grooming.models import Finding, FindingQuerySet
from review.grooming.note_checks import still_holds
from review.grooming.size import tokens_of

Kind, Status = Finding.Kind, Finding.Status
Action = Callable[[Finding, Note, User, Edits, Answers], Decision]


def fix(
    finding: Finding, verb: str, note: Note, actor: User, edits: Edits, answers: Answers
) -> Decision:
    """`note` is the side of the finding that was chosen."""
    _require_open(finding)
    if verb != "edit" and verb not in (each.verb for each in advice_for(finding).fixes):
        raise Refused("That is no fix for this finding.")
    decision = ACTIONS[verb](finding, note, actor, edits, answers)
    _record(finding.project, [(finding, decision)])
    return decision


def _merge(finding: Finding, note: Note, actor: User, edits: Edits, answers: Answers) -> Decision:
    """The stronger note survives, whichever gives the words."""
    kept, other = sides(finding)
    wording: Edits = {"statement": note.revision.statement}
    return notes.merge_notes(kept, [other], actor, merged(kept, other) | wording | edits, answers)


def _supersede(
    finding: Finding, note: Note, actor: User, edits: Edits, answers: Answers
) -> Decision:
    [old] = [each for each in finding.notes if each != note]
    return notes.supersede_note(old, note, actor, f"It contradicted {note}.")


def _archive(finding: Finding, note: Note, actor: User, edits: Edits, answers: Answers) -> Decision:
    reason = f"{finding.get_kind_display()}."
    if other := finding.reference or (finding.shared and finding.shared.note):
        how = "It contradicted" if finding.kind == Kind.CONTRADICTION else "Already in"
        reason = f"{how} {other}."
    return notes.archive(note, actor, reason, wrong=finding.kind == Kind.WRONG)


def _edit(finding: Finding, note: Note, actor: User, edits: Edits, answers: Answers) -> Decision:
    if not edits:
        raise Refused("Nothing was changed.")
    tidies = finding.kind in (Kind.OVER_BUDGET, Kind.DUPLICATE)
    if tidies and tokens_of(draft_revision(note.revision, edits)) > tokens_of(note.revision):
        raise Refused("That is longer than what it replaces. A tidy-up makes memory smaller.")
    mends = finding.kind == Kind.DRIFT and bool(edits.keys() & {"statement", "reason", "paths"})
    decision = notes.edit(note, actor, edits | {"unverified": False} if mends else edits, answers)
    if mends:  # the mark was about the old wording; the next check reads the new
        Finding.objects.filter(pk=finding.pk).update(drift=note.drift)
        mark(note, drift="")
    return decision


def _changing(edits: Edits) -> Action:
    return lambda finding, note, actor, _, answers: notes.edit(
        note, actor, edits, answers, reason=f"{finding.get_kind_display()}."
    )


ACTIONS: dict[str, Action] = {
    "archive": _archive,
    "confirm": lambda finding, note, actor, _, answers: notes.confirm(note, actor, answers),
    "edit": _edit,
    "label": _changing({"unverified": True}),
    "merge": _merge,
    "promote": lambda finding, note, actor, _, answers: notes.promote(note, actor, answers),
    "rename": lambda finding, note, actor, _, answers: _edit(
        finding, note, actor, edits_for_renames(note), answers
    ),
    "search_only": _changing({"delivery": Delivery.SEARCH}),
    "supersede": _supersede,
    "unguard": _changing({"guard": {}}),
}


@transaction.atomic
def _record(project: Project, fixed: list[tuple[Finding, Decision]]) -> None:
    lock_projects([project.pk])
    for finding, decision in fixed:
        set_status([finding], Status.FIXED, by=decision.actor, decision=decision)
    refresh_notes(project, [note.pk for finding, _ in fixed for note in finding.notes])
    record_conflicts(project)


def _require_open(finding: Finding) -> None:
    if finding.status == Status.DISMISSED:
        raise Refused(f"{finding.settled_by} has dismissed this finding, so yours was not saved.")
    if not (finding.is_open and still_holds(finding)):
        raise Refused("This finding no longer applies, so yours was not saved.")


@transaction.atomic
def dismiss(finding: Finding, member: Membership, reason: str = "") -> None:
    """It stays away until its notes change. Both sides of a contradiction are served again."""
    lock_projects([finding.project_id])
    finding = Finding.objects.with_notes().get(pk=finding.pk)
    require_decider(member, *(note.revision for note in finding.notes))
    _require_open(finding)
    if finding.kind == Kind.CONTRADICTION:
        require_reason(reason, "Say why both hold. Agents will be given both.")
    set_status([finding], Status.DISMISSED, by=member.user, reason=redacted_line(reason))
    record_conflicts(finding.project)


@transaction.atomic
def undo(finding: Finding, member: Membership) -> None:
    if finding.status == Status.FIXED and finding.decision:
        undoing.undo(finding.decision, member.user)
        if finding.drift and not finding.note.drift:
            mark(finding.note, drift=finding.drift)
    elif finding.status != Status.DISMISSED:
        raise Refused("Nobody has settled this finding.")
    elif finding.settled_by != member.user and not member.is_lead:
        raise PermissionDenied("Only a lead can undo somebody else's dismissal.")
    lock_projects([finding.project_id])
    set_status([finding], Status.OPEN)
    refresh_notes(finding.project, [note.pk for note in finding.notes])
    record_conflicts(finding.project)


def last_settled(member: Membership) -> Finding | None:
    """What the undo key would undo."""
    mine = member.project.findings.filter(
        settled_by=member.user, settled_at__gte=timezone.now() - UNDO_WINDOW
    )
    latest_first = mine.with_notes().select_related("decision").order_by("-settled_at", "-pk")
    return next((f for f in latest_first if not f.decision or can_undo(f.decision)), None)


def merely_due(project: Project) -> FindingQuerySet:
    """Due, with no other doubt about the note, and so safe to reconfirm at a glance."""
    further = project.findings.open().exclude(kind=Kind.DUE)
    return project.findings.open().filter(
        ~Exists(further.filter(Q(note=OuterRef("note")) | Q(other=OuterRef("note")))),
        kind=Kind.DUE,
        note__drift="",
        note__revision__risk="",
    )


def confirm_due(project: Project, due: Iterable[Finding], actor: User) -> bulk.BulkResult[Note]:
    by_note = {finding.note: finding for finding in due}
    outcome = bulk.confirm_all(by_note, actor)
    _record(project, [(by_note[made.note], made) for made in outcome.decided if made.note])
    return outcome
