"""Keeping the stored findings in step with the notes. Every write holds the project's lock."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from memory_app.batches import batches
from memory_app.notes.models import Decision, Note
from memory_app.recall.catalogue import MARK_OVERLAP
from memory_app.recall.models import Conflict, Feedback
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, User
from review.grooming.models import Finding, Gathering, Step
from review.grooming.note_checks import findings_in, is_groomed, still_holds, with_assessments

Status = Finding.Status

MAY_REOPEN = (Status.FIXED, Status.LAPSED)
UNDONE_WITHIN = timedelta(days=30)


def set_status(
    findings: Iterable[Finding],
    status: str,
    *,
    by: User | None = None,
    decision: Decision | None = None,
    reason: str = "",
) -> None:
    now = timezone.now()
    times = {"settled_at": None, "raised_at": now} if status == Status.OPEN else {"settled_at": now}
    for ids in batches(finding.pk for finding in findings):
        Finding.objects.filter(pk__in=ids).update(
            status=status, settled_by=by, decision=decision, reason=reason, **times
        )
        steps = Step.objects.filter(finding__in=ids, session__finished_at=None)
        steps.update(status=status, decision=decision, reason=reason, skipped=False)


def raise_findings(project: Project, found: list[Finding], *, seen_at: datetime) -> None:
    """Store what is new, and reopen what is back. What was settled after `seen_at` stays so."""
    fresh = {finding.key: finding for finding in found}
    back = []
    for stored in project.findings.filter(key__in=fresh):
        new = fresh.pop(stored.key)
        if (new.reference_id, new.guessed) != (stored.reference_id, stored.guessed):
            stored.reference, stored.guessed = new.reference, new.guessed
            stored.save(update_fields=["reference", "guessed"])
        if stored.status != Status.DISMISSED and stored.settled_at and stored.settled_at <= seen_at:
            back.append(stored)
    set_status(back, Status.OPEN)
    Finding.objects.bulk_create(fresh.values())


def ever_flagged(project: Project) -> set[int]:
    flags = Feedback.objects.filter(note__project=project, verdict=Feedback.Verdict.WRONG)
    return set(flags.values_list("note", flat=True))


def catch_up(project: Project) -> None:
    """Look again at the notes that were marked or decided about since the last look."""
    state, _ = Gathering.objects.get_or_create(project=project)
    began = timezone.now()
    marked = project.notes.filter(marked_at__isnull=False)
    if state.caught_up_at:
        marked = marked.filter(marked_at__gte=state.caught_up_at - MARK_OVERLAP)
    ids = list(marked.values_list("pk", flat=True))
    for batch in batches(ids):
        refresh_notes(project, batch)
    if ids:
        Gathering.objects.filter(pk=state.pk).update(caught_up_at=began)


@transaction.atomic
def refresh_notes(project: Project, note_ids: list[int]) -> None:
    """Close these notes' findings that no longer hold, and raise those that show in a note."""
    lock_projects([project.pk])
    stored = project.findings.about(note_ids).filter(status__in=[Status.OPEN, *MAY_REOPEN])
    changed = [each for each in stored.with_notes() if still_holds(each) != each.is_open]
    set_status([each for each in changed if each.is_open], Status.LAPSED)
    set_status([each for each in changed if not each.is_open], Status.OPEN)

    flagged = ever_flagged(project)
    notes = filter(is_groomed, with_assessments(project.notes.filter(pk__in=note_ids)))
    found = [each for note in notes for each in findings_in(note, flagged=note.pk in flagged)]
    raise_findings(project, found, seen_at=timezone.now())
    if any(each.kind == Finding.Kind.CONTRADICTION for each in changed):
        record_conflicts(project)


def record_conflicts(project: Project) -> None:
    """Tell recall of the open contradictions that are no guess: it serves only one side of each.

    One that was settled by taking a note out is kept for a while, so that if an undo brings the
    note back, the very next pull withholds the weaker side again.
    """
    taken_out = ~Q(note__status=Note.Status.ACTIVE) | (
        Q(other__isnull=False) & ~Q(other__status=Note.Status.ACTIVE)
    )
    lately = Q(status__in=MAY_REOPEN, settled_at__gte=timezone.now() - UNDONE_WITHIN)
    certain = project.findings.filter(kind=Finding.Kind.CONTRADICTION, guessed=False)
    known = certain.filter(Q(status=Status.OPEN) | (lately & taken_out))
    known = known.exclude(other=None, reference=None)
    wanted = set(known.values_list("note__revision", "other__revision", "reference"))
    rows = Conflict.objects.filter(project=project)
    stored = {row[1:]: row[0] for row in rows.values_list("pk", "revision", "other", "reference")}
    for ids in batches(pk for sides, pk in stored.items() if sides not in wanted):
        rows.filter(pk__in=ids).delete()
    Conflict.objects.bulk_create(
        Conflict(project=project, revision_id=revision, other_id=other, reference_id=reference)
        for revision, other, reference in wanted - stored.keys()
    )
