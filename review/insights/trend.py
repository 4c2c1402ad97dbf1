"""Corrections that memory already covered, for each 100 sessions."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, Min, OuterRef, Subquery
from django.db.models.functions import Coalesce, Least

from memory_app.capture.models import Event
from memory_app.teams.models import Project
from review.insights.weeks import Weeks

PERIOD = 4  # weeks that the opening sentence sums up
ENOUGH_SESSIONS = 20  # with fewer, one correction moves the rate by more than five


@dataclass(frozen=True)
class Rate:
    start: datetime
    corrections: int
    sessions: int

    @property
    def per_hundred(self) -> int | None:
        return round(100 * self.corrections / self.sessions) if self.sessions else None

    @property
    def is_telling(self) -> bool:
        return self.sessions >= ENOUGH_SESSIONS


class Trend:
    def __init__(self, project: Project, weeks: Weeks) -> None:
        sessions = _sessions(project, weeks.start)
        self.begun = sorted(at for at, _ in sessions)
        self.without_model = sum(not by_model for _, by_model in sessions)
        repeats = project.repeated_corrections.filter(at__gte=weeks.start)
        counts = weeks.count(repeats.values_list("at", flat=True)), weeks.count(self.begun)
        self.weekly = list(map(Rate, weeks.starts, *counts))
        self.total, self.recent = _sum(self.weekly), _sum(self.weekly[-PERIOD:])
        self._first_note_at = project.notes.aggregate(at=Min("created_at"))["at"]

    @property
    def too_early(self) -> bool:
        """An empty memory covers nothing, so its rate of 0 would be no success."""
        return not (self.recent.is_telling and (self._first_note_at or self.recent.corrections))

    @property
    def before(self) -> Rate | None:
        """The period before the recent one, if it is fair to compare with."""
        rate = _sum(self.weekly[-2 * PERIOD : -PERIOD])
        had_memory = self._first_note_at and self._first_note_at < self.weekly[-PERIOD - 1].start
        return rate if rate.is_telling and had_memory else None


def _sum(rates: list[Rate]) -> Rate:
    corrections, sessions = sum(r.corrections for r in rates), sum(r.sessions for r in rates)
    return Rate(rates[0].start, corrections, sessions)


def _sessions(project: Project, since: datetime) -> list[tuple[datetime, bool]]:
    """When each conversation began, and whether a model counted its repeats."""
    events = Event.objects.filter(session=OuterRef("pk"))
    first = Coalesce(Subquery(events.filter(position=1).values("at")), "created_at")
    rows = (
        project.sessions.filter(created_at__gte=since, distilled_at__isnull=False, source="")
        .filter(Exists(events.filter(role=Event.Role.HUMAN)), user__is_bot=False)
        .annotate(began=Least(first, "created_at"))
        .filter(began__gte=since)
        .values_list("began", "read_without_model", "reread_until")
    )
    return [(began, not (without_model or reread)) for began, without_model, reread in rows]
