"""A grooming session: the most urgent findings, walked through area by area."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby

from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from memory_app.notes.models import Decision, Publication, Revision
from memory_app.recall.catalogue import version_at
from memory_app.teams.access import require_lead
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership
from review.grooming.findings import catch_up
from review.grooming.models import Finding, GroomingSession, Step
from review.grooming.size import memory_size

SESSION_SIZE = 30  # about a quarter of an hour


def start(member: Membership) -> GroomingSession | None:
    """The project's unfinished session, or else a new one. None if there is nothing to groom."""
    require_lead(member)
    project = member.project
    catch_up(project)
    tokens = memory_size(project)
    with transaction.atomic():
        lock_projects([project.pk])
        if unfinished := project.grooming_sessions.filter(finished_at=None).first():
            return unfinished
        chosen = list(project.findings.open().with_notes().by_urgency()[:SESSION_SIZE])
        if not chosen:
            return None
        session = project.grooming_sessions.create(started_by=member.user, tokens_before=tokens)
        areas = list(dict.fromkeys(finding.note.revision.area for finding in chosen))
        chosen.sort(key=lambda finding: areas.index(finding.note.revision.area))
        Step.objects.bulk_create(
            Step(session=session, finding=finding, area=finding.note.revision.area)
            for finding in chosen
        )
    return session


def pause(session: GroomingSession) -> None:
    _update(session, paused_at=timezone.now())


def resume(session: GroomingSession) -> None:
    _update(session, paused_at=None)


def finish(session: GroomingSession) -> None:
    """What is still open stays open, for the next session."""
    project = session.project
    catch_up(project)  # a note may have been changed on its own page
    with transaction.atomic():
        lock_projects([project.pk])
        wording = Finding.objects.filter(pk=OuterRef("finding")).values("note__revision")
        session.steps.filter(session__finished_at=None).update(revision=Subquery(wording))
        tokens = memory_size(project)
        _update(session, finished_at=timezone.now(), paused_at=None, tokens_after=tokens)


def _update(session: GroomingSession, **fields: object) -> None:
    GroomingSession.objects.filter(pk=session.pk, finished_at=None).update(**fields)


@dataclass(frozen=True)
class Area:
    name: str
    steps: list[Step]

    @property
    def done(self) -> int:
        return sum(not step.waits for step in self.steps)


class SessionProgress:
    """Where a session stands."""

    def __init__(self, session: GroomingSession) -> None:
        self.session = session
        self.steps = list(
            session.steps.select_related(
                "revision", "finding__note__revision", "finding__settled_by"
            )
        )

    @property
    def areas(self) -> list[Area]:
        by_area = groupby(self.steps, key=lambda step: step.area)
        return [Area(area, list(steps)) for area, steps in by_area]

    @property
    def done(self) -> int:
        return sum(not step.waits for step in self.steps)

    def step_of(self, finding: Finding) -> Step | None:
        return next((step for step in self.steps if step.finding_id == finding.pk), None)

    def next_waiting(self, after: Step | None = None) -> Step | None:
        place = self.steps.index(after) + 1 if after else 0
        return next((step for step in self.steps[place:] + self.steps[:place] if step.waits), None)

    def beside(self, step: Step, distance: int) -> Step | None:
        place = self.steps.index(step) + distance
        return self.steps[place] if 0 <= place < len(self.steps) else None

    @cached_property
    def tokens_after(self) -> int:
        after = self.session.tokens_after
        return memory_size(self.session.project) if after is None else after

    @property
    def tally(self) -> Counter[str]:
        return Counter(step.status for step in self.steps)

    @property
    def decisions(self) -> list[Decision]:
        """Every change to memory while the session ran, on whichever page it was made."""
        during = self.session.project.decisions.filter(at__range=self._span)
        earlier = self.session.project.decisions.filter(
            version=OuterRef("version"), pk__lt=OuterRef("pk")
        )
        made_a_version = during.filter(~Exists(earlier), version__gt=0)
        return list(
            made_a_version.select_related("actor", "undoes", "note")
            .prefetch_related(
                "note_changes__note", "note_changes__revision", "note_changes__revision_before"
            )
            .order_by("pk")
        )

    @property
    def expired(self) -> list[Revision]:
        """Notes that left memory by themselves while the session ran."""
        project, (_, end) = self.session.project, self._span
        rows = Publication.objects.filter(project=project).at(version_at(project, end))
        ended = rows.filter(revision__expires_at__range=self._span).select_related("revision")
        return [row.revision for row in ended]

    @property
    def _span(self) -> tuple[datetime, datetime]:
        return self.session.started_at, self.session.finished_at or timezone.now()

    @property
    def unchanged(self) -> list[Step]:
        """Those that were dismissed or left open."""
        left = (Finding.Status.DISMISSED, Finding.Status.OPEN)
        return [step for step in self.steps if step.status in left]
