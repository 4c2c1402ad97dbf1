"""Notes that worked, notes that people still repeat, notes that never come up, and guards."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, F, Max, Q, QuerySet
from django.utils import timezone

from memory_app.capture.models import Event
from memory_app.notes.models import Evidence, Kind, Note
from memory_app.pipeline.models import RepeatedCorrection
from memory_app.teams.models import Project
from review.grooming.models import Finding
from review.grooming.note_checks import could_be_spared
from review.insights import remedies
from review.insights.remedies import Remedy

QUIET_SESSIONS = 10  # since its approval, before silence about a note means anything
UNUSED_FOR = timedelta(days=21)


@dataclass(frozen=True)
class Worked:
    note: Note
    times_before: int
    sessions_since: int

    @property
    def remedy(self) -> Remedy:
        return remedies.decision("Confirm it", "confirm", self.note)


@dataclass(frozen=True)
class StillRepeated:
    statement: str
    url: str
    repeats: list[RepeatedCorrection]  # the latest first
    remedy: Remedy | None  # None for another project's note

    @property
    def times_served(self) -> int:
        return sum(repeat.cause == RepeatedCorrection.Cause.IGNORED for repeat in self.repeats)


@dataclass(frozen=True)
class Unused:
    note: Note

    @property
    def remedy(self) -> Remedy:
        return remedies.decision("Archive it", "archive", self.note, "It never came up.")


def worked(project: Project, sessions_begun: Sequence[datetime]) -> list[Worked]:
    """Said before their approval, and not since. The most often said come first."""
    said = Q(evidence__role=Event.Role.HUMAN, evidence__session__source="")
    notes = (
        _lasting_notes(project)
        .exclude(pk__in=_repeated(project))
        .annotate(
            times=Count("evidence__session", distinct=True, filter=said),
            last=Max("evidence__at", filter=said),
        )
        .filter(last__lte=F("created_at"))
        .order_by("-times", "created_at")
    )
    rows = (
        Worked(note, note.times, len(sessions_begun) - bisect_left(sessions_begun, note.created_at))
        for note in notes
    )
    return [row for row in rows if row.sessions_since >= QUIET_SESSIONS]


def broken(project: Project, since: datetime) -> list[StillRepeated]:
    """One row for each live note or rule-file line, the most repeated first."""
    repeats = project.repeated_corrections.filter(
        Q(revision=None) | Q(revision__note__status=Note.Status.ACTIVE), at__gte=since
    ).select_related("revision__note__revision", "revision__note__project", "card__project")
    groups = defaultdict(list)
    for repeat in repeats.order_by("-at", "-pk"):
        groups[repeat.revision.note if repeat.revision else repeat.card].append(repeat)
    disputes = project.findings.open().filter(kind=Finding.Kind.CONTRADICTION).with_notes()
    disputed = {note: finding for finding in disputes for note in finding.notes}
    rows = []
    for subject, own in sorted(groups.items(), key=lambda group: -len(group[1])):
        if isinstance(subject, Note) and subject.project_id != project.pk:
            assert own[0].revision
            rows.append(StillRepeated(own[0].revision.statement, "", own, None))
        elif isinstance(subject, Note):
            remedy = remedies.for_note(subject, own[0], disputed.get(subject))
            rows.append(
                StillRepeated(subject.revision.statement, subject.get_absolute_url(), own, remedy)
            )
        elif subject:
            rows.append(
                StillRepeated(subject.statement, "", own, remedies.for_rule_file(subject, own[0]))
            )
    return rows


def unused(project: Project) -> list[Unused]:
    """Ordinary notes that no agent was sent and nobody said for three weeks, the oldest first."""
    since = timezone.now() - UNUSED_FOR
    sent = project.receipts.filter(at__gte=since).values_list("served", flat=True).distinct()
    served = {name.partition(".")[0] for names in sent.iterator() for name in names.split()}
    if not served:  # no agent is connected, which is no fault of the notes
        return []
    notes = (
        _lasting_notes(project)
        .filter(confirmed_at__lte=since)
        .exclude(
            pk__in=Evidence.objects.filter(note__project=project, at__gte=since).values("note")
        )
        .exclude(pk__in=_repeated(project))
        .order_by("created_at")
    )
    return [Unused(n) for n in notes if n.public_id not in served and could_be_spared(n)]


def guards(project: Project, since: datetime) -> list[dict[str, object]]:
    """How often each guard refused a call, and how often the agent was then let through."""
    firings = project.firings.filter(at__gte=since)
    rows = firings.values("note__public_id", "note__project", "pattern").annotate(
        refused=Count("pk"),
        let_through=Count("pk", filter=Q(overridden=True)),
    )
    return [dict(row) for row in rows.order_by("-refused", "pattern")]


def _lasting_notes(project: Project) -> QuerySet[Note]:
    notes = project.notes.filter(status=Note.Status.ACTIVE).select_related("revision", "project")
    return notes.filter(revision__expires_at=None).exclude(revision__kind=Kind.HANDOFF)


def _repeated(project: Project) -> QuerySet[RepeatedCorrection, object]:
    return project.repeated_corrections.exclude(revision=None).values_list("revision__note")
