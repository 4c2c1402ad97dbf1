"""Celery beat's scheduler."""

from datetime import timedelta
from typing import Any

from celery import beat

from review.operations.heartbeats import EVERY_SECONDS, record_heartbeat
from review.operations.models import Heartbeat


class Scheduler(beat.Scheduler):
    """Keeps no file that a crash could damage, and runs everything once at the start instead.

    Otherwise a server that is restarted every day would never reach its daily tasks.
    """

    max_interval = EVERY_SECONDS

    def setup_schedule(self) -> None:
        super().setup_schedule()
        self._make_all_due()

    def tick(self, *args: Any, **kwargs: Any) -> Any:
        record_heartbeat(Heartbeat.Process.BEAT)
        now = self.app.now()
        # The clock was set back, and each task would wait for it to catch up with its last run.
        if any((entry.last_run_at or now) > now for entry in self.schedule.values()):
            self._make_all_due()
        return super().tick(*args, **kwargs)

    def _make_all_due(self) -> None:
        for entry in self.schedule.values():
            entry.last_run_at = self.app.now() - timedelta(days=365)
        self.populate_heap()
