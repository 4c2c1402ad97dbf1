"""Telling the workers that there is work in the database."""

import logging
import time

from django.db import transaction

logger = logging.getLogger(__name__)

# After a failure, leave the broker alone for a while, so that one request pays for the time-out.
PAUSE_SECONDS = 5
_paused_until = 0.0


def wake(task_name: str, *args: str | int) -> None:
    """Run a task soon after the current transaction commits.

    Never raises: if the broker is down, a sweep finds the work later.
    """
    transaction.on_commit(lambda: _publish(task_name, args))


def _publish(task_name: str, args: tuple[str | int, ...]) -> None:
    global _paused_until
    # Imported here because most commands never wake a worker, and Celery is slow to import.
    from memory_app.celery import app

    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task(task_name, args, retry=False, ignore_result=True)
    except Exception as error:  # each transport has errors of its own
        _paused_until = time.monotonic() + PAUSE_SECONDS
        logger.warning("The broker did not take %s, so a sweep will: %s", task_name, error)
