"""Signs of life, given from the work itself: a process that hangs falls silent."""

import logging
import socket
import time

from django.db import Error, connection
from django.utils import timezone

from review.operations.models import Heartbeat

logger = logging.getLogger(__name__)

EVERY_SECONDS = 15
_next_at: dict[Heartbeat.Process, float] = {}


def record_heartbeat(process: Heartbeat.Process) -> None:
    """Cheap to call often, and never raises: a database that restarts must not stop beat."""
    if time.monotonic() < _next_at.get(process, 0):
        return
    _next_at[process] = time.monotonic() + EVERY_SECONDS
    try:
        Heartbeat.objects.bulk_create(
            [Heartbeat(process=process, host=socket.gethostname(), at=timezone.now())],
            update_conflicts=True,
            unique_fields=["process", "host"],
            update_fields=["at"],
        )
    except Error as error:
        logger.warning("Could not record the %s heartbeat: %s", process, error)
        connection.close()
