"""Turning a decision's changes into publications, in its project and those that share its notes."""

from collections.abc import Collection

from django.db.models import Q
from django.utils import timezone

from memory_app.notes.models import (
    Decision,
    Note,
    Publication,
    PublishedMarks,
    PublishedVersion,
    Revision,
    Share,
)
from memory_app.recall.conflicts import known_conflicts
from memory_app.recall.items import Marks
from memory_app.recall.lines import tokens_needed
from memory_app.teams.models import Project
from review.actions.following import leads
from review.actions.refusals import OverBudget

Live = dict[int, Revision | None]  # what each note is to be served as; None takes it out


def publish_at_home(decision: Decision, own: Collection[Note], shared: Collection[Note]) -> None:
    """`own` are the notes that the decision changed, and `shared` those that it took or gave up."""
    live: Live = {note.pk: note.revision if note.is_active else None for note in own}
    _publish(decision.project, live | _as_accepted(decision.project, shared), check_budget=True)
    decision.version = decision.project.version


def publish_elsewhere(decision: Decision, project: Project, shared: Collection[Note]) -> None:
    """In a project that serves some of the decision's notes. Its log gets an entry too."""
    # A full budget must not block someone who can neither see nor change what fills it.
    answerable = not decision.project.is_organisation and leads(decision.actor, project)
    if changed := _publish(project, _as_accepted(project, shared), check_budget=answerable):
        Decision.objects.create(
            project=project,
            actor=decision.actor,
            action=decision.action,
            reason=f"Decided in {decision.project}, which keeps this note.",
            note_id=decision.note_id if decision.note_id in changed else changed[0],
            wrong=decision.wrong,
            version=project.version,
        )


def _as_accepted(project: Project, notes: Collection[Note]) -> Live:
    if not notes:
        return {}
    live: Live = {note.pk: None for note in notes}
    shares = Share.objects.filter(project=project, note__in=notes, note__status=Note.Status.ACTIVE)
    return live | {share.note_id: share.revision for share in shares.select_related("revision")}


def _publish(project: Project, live: Live, *, check_budget: bool) -> list[int]:
    """Make a new version if anything differs. Returns the notes that do."""
    rows = Publication.objects.live().filter(project=project, note__in=list(live))
    before = dict(rows.values_list("note", "revision"))
    changed = {
        note: revision
        for note, revision in live.items()
        if before.get(note) != (revision.pk if revision else None)
    }
    if not changed:
        return []
    adds_fixed = any(revision and revision.always_served for revision in changed.values())
    needed_before = room_needed(project) if check_budget and adds_fixed else None
    project.version += 1
    project.save(update_fields=["version"])
    rows.filter(note__in=list(changed)).update(to_version=project.version)
    Publication.objects.bulk_create(
        Publication(project=project, note_id=note, revision=revision, from_version=project.version)
        for note, revision in changed.items()
        if revision
    )
    if needed_before is not None:
        _check_budget(project, needed_before)
    record_version(project)
    return list(changed)


def record_version(project: Project) -> None:
    """Keep what shapes this version's file besides its revisions, so that it always reads alike."""
    earlier = PublishedVersion.objects.filter(project=project).order_by("-number")
    since = earlier.values_list("at", flat=True).first()
    PublishedVersion.objects.create(
        project=project,
        number=project.version,
        at=timezone.now(),
        budget=project.budget,
        default_branch=project.default_branch,
        conflicts=known_conflicts(project),
    )
    marked = project.notes.filter(Q(marked_at__gte=since) if since else Q(marked_at__isnull=False))
    PublishedMarks.objects.bulk_create(
        PublishedMarks(project=project, version=project.version, note_id=marks.pop("pk"), **marks)
        for marks in marked.values("pk", *Marks._fields)
    )


def always_served(project: Project) -> list[Revision]:
    revisions = Revision.objects.filter(
        Q(delivery="rule") | Q(pinned=True),
        publications__project=project,
        publications__to_version=None,
    )
    return [revision for revision in revisions.select_related("note") if not revision.expired]


def room_needed(project: Project) -> int:
    return tokens_needed(project.slug, always_served(project))


def _check_budget(project: Project, needed_before: int) -> None:
    """Rules and pins must fit. Where they already don't, a decision may still shrink them."""
    needed = room_needed(project)
    if needed > max(project.budget, needed_before):
        earlier = Revision.objects.filter(
            publications__project=project, publications__from_version=project.version
        )
        fresh = set(earlier.values_list("pk", flat=True))
        others = [revision for revision in always_served(project) if revision.pk not in fresh]
        others.sort(key=lambda revision: (revision.is_rule, -len(revision.statement)))
        raise OverBudget(needed, project.budget, others[:5])
