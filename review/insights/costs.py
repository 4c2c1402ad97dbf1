"""What memory costs to keep: reviewers' time, and the model's tokens."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import median

from django.conf import settings
from django.db.models import Max, Sum

from memory_app.notes.models import Candidate, Kind
from memory_app.pipeline.models import ModelCall
from memory_app.teams.models import Project

Status = Candidate.Status

# A shorter gap between two decisions is a bulk action, and a longer one is a break.
SHORTEST_GAP, LONGEST_GAP = timedelta(seconds=1), timedelta(minutes=5)


@dataclass(frozen=True)
class Costs:
    minutes: int | None  # None until somebody has made two decisions in a row
    tokens: int
    money: Decimal | None  # in the currency of the operator's prices
    accepted: int
    decided: int

    @property
    def percent_accepted(self) -> int | None:
        return round(100 * self.accepted / self.decided) if self.decided else None


def costs_since(project: Project, since: datetime) -> Costs:
    calls = ModelCall.objects.filter(project=project, at__gte=since)
    used = calls.aggregate(sent=Sum("input_tokens", default=0), got=Sum("output_tokens", default=0))
    prices = settings.MEMORY_LLM_INPUT_PRICE, settings.MEMORY_LLM_OUTPUT_PRICE
    money = (used["sent"] * prices[0] + used["got"] * prices[1]) / 10**6 if any(prices) else None
    outcomes = _outcomes(project, since)
    accepted = len(outcomes) - outcomes.count(Status.REJECTED)
    return Costs(_minutes(project, since), sum(used.values()), money, accepted, len(outcomes))


def _minutes(project: Project, since: datetime) -> int | None:
    """The gaps between one person's decisions, and a typical gap for the first of each sitting."""
    made = project.decisions.filter(at__gte=since).order_by("actor", "at")
    sittings, gaps = 1, []
    for (earlier_actor, before), (actor, at) in pairwise(made.values_list("actor", "at")):
        if actor != earlier_actor or at - before > LONGEST_GAP:
            sittings += 1
        elif at - before >= SHORTEST_GAP:
            gaps.append((at - before).total_seconds())
    return math.ceil((sum(gaps) + sittings * median(gaps)) / 60) if gaps else None


def _outcomes(project: Project, since: datetime) -> list[str]:
    """Of the proposals that a person decided. A suspension or a shared note proposes nothing."""
    decided = [Status.APPROVED, Status.MERGED, Status.ROUTED, Status.REJECTED]
    cards = (
        project.candidates.filter(status__in=decided)
        .exclude(kind=Kind.HANDOFF)
        .exclude(source=Candidate.Source.SUSPENSION)
        .exclude(operation=Candidate.Operation.SHARE)
        .annotate(at=Max("changes__decision__at"))
    )
    return [status for status, _ in cards.filter(at__gte=since).values_list("status", "at")]
