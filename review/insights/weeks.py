"""The span that insights cover. It is shorter than the time for which receipts are kept."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TypeVar

from django.utils import timezone

T = TypeVar("T")

WEEKS = 12
WEEK = timedelta(days=7)


class Weeks:
    """Twelve runs of seven days, the last of which ends now."""

    def __init__(self) -> None:
        now = timezone.now()
        self.start = now - WEEKS * WEEK
        self.ends = [self.start + (number + 1) * WEEK for number in range(WEEKS)]

    def split(self, dated: Iterable[tuple[datetime, T]]) -> list[list[T]]:
        weeks: list[list[T]] = [[] for _ in self.ends]
        for at, thing in dated:
            if at >= self.start:
                weeks[min((at - self.start) // WEEK, WEEKS - 1)].append(thing)
        return weeks
