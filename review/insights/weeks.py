"""The span that Insights covers. It is shorter than the time for which receipts are kept."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.utils import timezone

WEEKS = 12
WEEK = timedelta(days=7)


class Weeks:
    """Calendar weeks up to this one, so that a past week's figure is the same on any day."""

    def __init__(self) -> None:
        today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
        monday = today - timedelta(days=today.weekday())
        self.starts = [monday - back * WEEK for back in reversed(range(WEEKS))]
        self.start = self.starts[0]

    def count(self, moments: Iterable[datetime]) -> list[int]:
        counts = [0] * WEEKS
        for moment in moments:
            if moment >= self.start:
                days = timezone.localdate(moment) - self.start.date()
                counts[min(days // WEEK, WEEKS - 1)] += 1
        return counts
