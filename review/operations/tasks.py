from datetime import timedelta
from typing import Any

from celery import shared_task, signals
from django.core.management import call_command
from django.utils import timezone

from review.operations.heartbeats import record_heartbeat
from review.operations.models import Heartbeat
from review.pages.repeats import forget_old_submissions


@signals.task_prerun.connect
def worker_is_alive(**details: Any) -> None:
    """Any task counts, so that a worker with a long backlog does not look dead."""
    record_heartbeat(Heartbeat.Process.WORKER)


@shared_task
def pulse() -> None:
    """Gives an idle worker something to do, which shows that the broker reaches it."""


@shared_task
def tidy() -> None:
    """Delete expired sign-ins, responses kept for repeated posts, and week-old heartbeats."""
    call_command("clearsessions")
    forget_old_submissions()
    Heartbeat.objects.filter(at__lt=timezone.now() - timedelta(days=7)).delete()
