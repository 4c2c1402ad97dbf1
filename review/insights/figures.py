"""The numbers on the insights page."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from statistics import median

from django.conf import settings
from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils import timezone

from memory_app.notes.models import Candidate, Kind, Publication
from memory_app.pipeline.models import ModelCall
from memory_app.recall.catalogue import version_at
from memory_app.teams.models import Project
from review.grooming import size
from review.insights.charts import Chart, Series
from review.insights.repeats import Case, Repeat, by_cause, repeats_since
from review.insights.weeks import Weeks

Status = Candidate.Status

ACCEPTED = (Status.APPROVED, Status.MERGED, Status.ROUTED)
# A shorter gap is a bulk action, and a longer one is a break.
SHORTEST_GAP, LONGEST_GAP = timedelta(seconds=1), timedelta(minutes=5)
AGES = {"Under a day": 1, "1 to 3 days": 3, "3 to 7 days": 7, "1 to 4 weeks": 28, "Older": 36_500}
TONES = {Case.NOT_SERVED: "accent", Case.IGNORED: "warning", Case.CONTRADICTED: "danger"}
MOST_CAUSES = 20
MODEL = "Language model"


@dataclass(frozen=True)
class Part:
    label: str
    count: int
    of: int

    @property
    def percent(self) -> int:
        return round(100 * self.count / self.of) if self.of else 0


@dataclass(frozen=True)
class Cost:
    tokens: int
    accepted: int
    money: Decimal | None  # in the currency of the operator's prices

    @property
    def tokens_each(self) -> int | None:
        return round(self.tokens / self.accepted) if self.accepted else None

    @property
    def money_each(self) -> Decimal | None:
        return self.money / self.accepted if self.money is not None and self.accepted else None


class Figures:
    def __init__(self, project: Project) -> None:
        self.project, self.weeks = project, Weeks()
        self._cards = project.candidates.exclude(kind=Kind.HANDOFF)

    @cached_property
    def repeats(self) -> list[Repeat]:
        return repeats_since(self.project, self.weeks.start)

    @cached_property
    def causes(self) -> list[list[Repeat]]:
        return by_cause(self.repeats)[:MOST_CAUSES]

    @cached_property
    def repeats_chart(self) -> Chart:
        weeks = self.weeks.split((each.evidence.at, each.diagnosis.case) for each in self.repeats)
        series = [Series(c.label, [week.count(c) for week in weeks], TONES[c]) for c in Case]
        return Chart(self.weeks.ends, *series)

    @cached_property
    def _decided(self) -> list[tuple[datetime, str, str, bool]]:
        """When, kind, distiller and whether it was accepted, for cards that a person decided."""
        cards = self._cards.filter(status__in=[*ACCEPTED, Status.REJECTED])
        rows = cards.annotate(at=Max("changes__decision__at")).filter(at__gte=self.weeks.start)
        return [
            (at, Kind(kind).label, _maker(source, distiller), status in ACCEPTED)
            for at, kind, source, distiller, status in rows.values_list(
                "at", "kind", "source", "distiller", "status"
            )
        ]

    @property
    def acceptance(self) -> Part:
        return Part("All", sum(row[3] for row in self._decided), len(self._decided))

    @property
    def acceptance_by_kind(self) -> list[Part]:
        return _rates([(kind, accepted) for _, kind, _, accepted in self._decided])

    @property
    def acceptance_by_distiller(self) -> list[Part]:
        return _rates([(maker, accepted) for _, _, maker, accepted in self._decided])

    @property
    def _pending(self) -> QuerySet[Candidate]:
        return self._cards.filter(status=Status.PENDING)

    @cached_property
    def oldest_card_at(self) -> datetime | None:
        oldest: datetime | None = self._pending.aggregate(at=Min("created_at"))["at"]
        return oldest

    @cached_property
    def queue_ages(self) -> list[Part]:
        now = timezone.now()
        within = self._pending.aggregate(
            **{
                f"days{days}": Count("pk", filter=Q(created_at__gt=now - timedelta(days=days)))
                for days in AGES.values()
            }
        )
        totals = [0, *within.values()]
        return [
            Part(label, upto - below, totals[-1])
            for label, (below, upto) in zip(AGES, pairwise(totals), strict=True)
        ]

    @cached_property
    def _gaps(self) -> list[tuple[datetime, float]]:
        made = self.project.decisions.filter(at__gte=self.weeks.start).order_by("actor", "at")
        return [
            (at, (at - before).total_seconds())
            for (earlier_actor, before), (actor, at) in pairwise(made.values_list("actor", "at"))
            if actor == earlier_actor and SHORTEST_GAP <= at - before <= LONGEST_GAP
        ]

    @property
    def seconds_per_decision(self) -> int | None:
        return _median([gap for _, gap in self._gaps])

    @cached_property
    def time_chart(self) -> Chart:
        medians = [_median(week) for week in self.weeks.split(self._gaps)]
        return Chart(self.weeks.ends, Series("Seconds", medians))

    @cached_property
    def sizes(self) -> list[int]:
        """At the end of each week."""
        project, start = self.project, self.weeks.start
        rows = size.for_everyone(project, start).exclude(to_version__lte=version_at(project, start))
        lines = {row: size.line_of(row.revision) for row in rows.select_related("revision")}
        sizes = []
        for end in self.weeks.ends:
            version = version_at(project, end)
            live = [line for row, line in lines.items() if _was_live(row, version, end)]
            sizes.append(size.size_of(project, live) if live else 0)
        return sizes

    @cached_property
    def size_chart(self) -> Chart:
        return Chart(self.weeks.ends, Series("Tokens", self.sizes), limit=self.project.budget)

    @cached_property
    def _calls(self) -> list[tuple[datetime, tuple[int, int]]]:
        calls = ModelCall.objects.filter(project=self.project, at__gte=self.weeks.start)
        rows = calls.values_list("at", "input_tokens", "output_tokens")
        return [(at, (sent, received)) for at, sent, received in rows]

    @cached_property
    def _accepted_from_model(self) -> list[tuple[datetime, int]]:
        return [(at, 1) for at, _, maker, accepted in self._decided if accepted and maker == MODEL]

    @cached_property
    def cost(self) -> Cost:
        return _cost([usage for _, usage in self._calls], len(self._accepted_from_model))

    @cached_property
    def cost_chart(self) -> Chart:
        calls, accepted = self.weeks.split(self._calls), self.weeks.split(self._accepted_from_model)
        each = [_cost(a, len(b)).tokens_each for a, b in zip(calls, accepted, strict=True)]
        return Chart(self.weeks.ends, Series("Tokens", each))


def _maker(source: str, distiller: str) -> str:
    if source != Candidate.Source.DISTILLED:
        return str(Candidate.Source(source).label)
    return "Local distiller" if distiller == "local" else MODEL


def _rates(outcomes: list[tuple[str, bool]]) -> list[Part]:
    parts = []
    for label in sorted({label for label, _ in outcomes}):
        accepted = outcomes.count((label, True))
        parts.append(Part(label, accepted, accepted + outcomes.count((label, False))))
    return sorted(parts, key=lambda part: -part.of)


def _median(seconds: list[float]) -> int | None:
    return round(median(seconds)) if seconds else None


def _was_live(row: Publication, version: int, at: datetime) -> bool:
    published = row.from_version <= version < (row.to_version or version + 1)
    return published and not (row.revision.expires_at and row.revision.expires_at <= at)


def _cost(calls: list[tuple[int, int]], accepted: int) -> Cost:
    sent, received = sum(call[0] for call in calls), sum(call[1] for call in calls)
    prices = settings.MEMORY_LLM_INPUT_PRICE, settings.MEMORY_LLM_OUTPUT_PRICE
    money = (sent * prices[0] + received * prices[1]) / 1_000_000 if any(prices) else None
    return Cost(sent + received, accepted, money)
