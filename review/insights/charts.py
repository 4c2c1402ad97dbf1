"""Columns for a small SVG chart. Lengths are percentages, so that its text is never scaled."""

from collections.abc import Sequence
from dataclasses import dataclass

from review.insights.trend import Rate

BASELINE, HEIGHT = 86, 74  # room is left below for dates, and above for the figures


@dataclass(frozen=True)
class Column:
    rate: Rate
    x: float
    middle: float
    width: float
    top: float
    height: float


def columns(rates: Sequence[Rate]) -> list[Column]:
    scale = HEIGHT / max(1, *(rate.per_hundred or 0 for rate in rates))
    slot = 100 / len(rates)
    width, found = 0.7 * slot, []
    for number, rate in enumerate(rates):
        middle, height = (number + 0.5) * slot, (rate.per_hundred or 0) * scale
        lengths = (middle - width / 2, middle, width, BASELINE - height, height)
        found.append(Column(rate, *(round(length, 2) for length in lengths)))
    return found
