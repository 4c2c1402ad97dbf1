"""A clock that the demo sets, so that the real actions leave a past behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from unittest.mock import patch


class Clock:
    offset = timedelta()

    def move_to(self, moment: datetime) -> None:
        self.offset = moment - datetime.now(UTC)

    def shift(self, by: timedelta) -> None:
        self.offset += by


@contextmanager
def movable_clock() -> Iterator[Clock]:
    """Moves Django's `timezone.now`, which every stored time comes from, for the whole process."""
    clock = Clock()

    class Moved(datetime):
        @classmethod
        def now(cls, tz: tzinfo | None = None) -> Any:
            return datetime.now(tz) + clock.offset

    with patch("django.utils.timezone.datetime", Moved):
        yield clock
