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
        for entry in self.schedule.values():
            entry.last_run_at = self.app.now() - timedelta(days=365)

    def tick(self, *args: Any, **kwargs: Any) -> Any:
        record_heartbeat(Heartbeat.Process.BEAT)
        return super().tick(*args, **kwargs)
