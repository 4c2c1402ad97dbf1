"""Gathering every kind of finding: weekly, on request, and when rule files or verdicts change."""

import hashlib
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from memory_app.batches import batches
from memory_app.notes.models import Assessment, Note, Share, Verdict
from memory_app.notes.models.notes import live_lessons
from memory_app.recall.catalogue import MARK_OVERLAP, catalogue_of
from memory_app.recall.models import CoveredByRuleFile
from memory_app.recall.receipts import ever_served
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project
from memory_app.waking import wake
from review.grooming import findings, note_checks, size
from review.grooming.models import Finding, Gathering
from review.grooming.pairs import Pairs

Kind, Status = Finding.Kind, Finding.Status

EVERY = timedelta(days=7)
LEASE = timedelta(minutes=5)
MOST_OVER_BUDGET = 5  # findings at a time


def state_of(project: Project) -> Gathering:
    return Gathering.objects.get_or_create(project=project)[0]


def request_gathering(project: Project) -> None:
    Gathering.objects.filter(pk=state_of(project).pk).update(requested_at=timezone.now())
    wake("review.grooming.tasks.gather", project.pk)


def is_requested(state: Gathering) -> bool:
    asked, gathered = state.requested_at, state.gathered_at
    return asked is not None and (gathered is None or gathered < asked)


def is_due(project: Project) -> bool:
    state = state_of(project)
    if is_requested(state):
        return True
    if state.gathered_at is None:
        return project.notes.exists()
    return state.gathered_at + EVERY <= timezone.now() or state.references != _compared_with_digest(
        project
    )


def gather_if_due(project: Project) -> None:
    """A worker that dies keeps the lease until it runs out, and then a sweep wakes another."""
    now = timezone.now()
    row = Gathering.objects.filter(project=project)
    free = row.filter(Q(leased_until=None) | Q(leased_until__lte=now))
    if is_due(project) and free.update(leased_until=now + LEASE):
        gather(project)
        row.filter(leased_until=now + LEASE).update(leased_until=None)


def gather(project: Project) -> None:
    """The slow part holds no lock, so notes that changed meanwhile are looked at again."""
    state, began, references = state_of(project), timezone.now(), _compared_with_digest(project)
    found = {finding.key: finding for finding in _everything(project)}
    for batch in batches(found.values()):
        with transaction.atomic():
            lock_projects([project.pk])
            findings.raise_findings(
                project, _without_deleted_references(project, batch), seen_at=began
            )
    changed = project.notes.filter(marked_at__gte=began - MARK_OVERLAP)
    for ids in batches(changed.values_list("pk", flat=True)):
        findings.refresh_notes(project, ids)
    with transaction.atomic():
        lock_projects([project.pk])
        _clear_the_rest(project, set(found), began)
        findings.record_conflicts(project)
        Gathering.objects.filter(pk=state.pk).update(
            gathered_at=began, caught_up_at=began, references=references
        )


def _without_deleted_references(project: Project, found: list[Finding]) -> list[Finding]:
    wanted = {finding.reference_id for finding in found} - {None}
    left = {None, *project.references.filter(pk__in=wanted).values_list("pk", flat=True)}
    return [finding for finding in found if finding.reference_id in left]


def _clear_the_rest(project: Project, keys: set[str], began: datetime) -> None:
    stale = project.findings.filter(status=Status.CLEARED, settled_at__lt=began - EVERY, steps=None)
    stale.delete()
    earlier = project.findings.open().filter(raised_at__lt=began).only("key", "project")
    findings.set_status([each for each in earlier if each.key not in keys], Status.CLEARED)


def _everything(project: Project) -> Iterator[Finding]:
    live = note_checks.with_assessments(live_lessons(project.notes.all()))
    notes = {note.pk: note for note in live}
    flagged = findings.ever_flagged(project)
    for note in notes.values():
        yield from note_checks.findings_in(note, flagged=note.pk in flagged)
    pairs = Pairs(project, notes)
    yield from pairs.between_notes()
    yield from pairs.with_references()
    yield from pairs.with_shared_notes()
    yield from pairs.covered_by_rule_files()
    pairs.ask_the_model()
    yield from _never_served(project, notes)
    yield from _over_budget(project, notes)


def _never_served(project: Project, notes: dict[int, Note]) -> Iterator[Finding]:
    served = ever_served(project)
    if not served:  # no agent is connected, which is no fault of the notes
        return
    for note in notes.values():
        if note.public_id not in served and note_checks.is_old_enough_to_spare(note):
            yield note_checks.new_finding(Kind.NEVER_SERVED, note)


def _over_budget(project: Project, notes: dict[int, Note]) -> Iterator[Finding]:
    """Of the notes that no work has called for, those that earn least for their length."""
    excess = size.memory_size(project) - project.budget
    if excess <= 0:
        return
    counted = set(size.for_everyone(project, timezone.now()).live().values_list("note", flat=True))
    items, needed = catalogue_of(project).items, set(note_checks.lately_needed(project.pk))
    costs = {
        note: size.tokens_of(note.revision) / max(item.merit, 0.5)
        for note in notes.values()
        if note.pk in counted and note.public_id not in needed and note_checks.could_be_spared(note)
        if (item := items.get(note.pk))
    }
    for note in sorted(costs, key=lambda note: (-costs[note], note.pk))[:MOST_OVER_BUDGET]:
        yield note_checks.new_finding(Kind.OVER_BUDGET, note)
        excess -= size.tokens_of(note.revision)
        if excess <= 0:
            return


def _compared_with_digest(project: Project) -> str:
    """A digest of what the notes are compared with: rule files, shared notes, a model's word."""
    live = project.notes.filter(status=Note.Status.ACTIVE).values("revision__fingerprint")
    judged = (
        Verdict.objects.filter(project=project, first__in=live).aggregate(Max("pk")),
        Assessment.objects.filter(project=project, fingerprint__in=live).aggregate(Max("pk")),
    )
    rows = project.references.order_by("pk").values_list("pk", "fingerprint", "paths")
    routed = CoveredByRuleFile.objects.filter(project=project).count()
    shared = Share.objects.filter(project=project, note__status=Note.Status.ACTIVE).order_by("note")
    wordings = shared.values_list("revision__fingerprint")
    return hashlib.sha256(repr([*rows, *wordings, routed, judged]).encode()).hexdigest()[:32]
