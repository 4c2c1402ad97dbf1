"""Columns for a small SVG chart. Lengths are percentages, so that its text is never scaled."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

BASELINE, HEIGHT = 86, 74  # room is left below for dates, and above for totals


@dataclass(frozen=True)
class Series:
    label: str
    values: Sequence[int | None]  # None: nothing to measure that week
    tone: str = "accent"


@dataclass(frozen=True)
class Block:
    y: float
    height: float
    tone: str


@dataclass(frozen=True)
class Column:
    end: datetime
    x: float
    middle: float
    top: float
    values: list[int | None]
    blocks: list[Block]

    @property
    def total(self) -> str:
        total = sum(filter(None, self.values))
        for size, letter in ((10**6, "M"), (1000, "k")):
            if total >= size:
                return f"{total / size:.{1 if total < 10 * size else 0}f}{letter}"
        return str(total or "")


class Chart:
    """A stack of series for each week, and optionally a line that they should stay under."""

    def __init__(self, ends: Sequence[datetime], *series: Series, limit: int = 0) -> None:
        self.series, self.limit = series, limit
        weeks = [list(values) for values in zip(*(each.values for each in series), strict=True)]
        highest = max(sum(filter(None, values)) for values in weeks)
        self.is_empty = not highest
        self._scale: float = HEIGHT / max(highest, limit, 1)
        self._slot = 100 / len(ends)
        self.width = round(0.7 * self._slot, 2)
        self.columns = [self._column(n, end, weeks[n]) for n, end in enumerate(ends)]

    @property
    def limit_y(self) -> float:
        return round(BASELINE - self.limit * self._scale, 2)

    def _column(self, number: int, end: datetime, values: list[int | None]) -> Column:
        blocks, top = [], float(BASELINE)
        for series, value in zip(self.series, values, strict=True):
            if value:
                top -= value * self._scale
                blocks.append(Block(round(top, 2), round(value * self._scale, 2), series.tone))
        middle = round((number + 0.5) * self._slot, 2)
        return Column(end, round(middle - self.width / 2, 2), middle, round(top, 2), values, blocks)
