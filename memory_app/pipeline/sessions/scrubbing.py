"""Clearing what erased text leaves in SQLite's full-text index and write-ahead log."""

import logging
import time

from django.db import OperationalError, connection

from memory_app.recall.transcripts import compact_index

logger = logging.getLogger(__name__)


def scrub(seconds: float) -> bool:
    """Whether nothing lingers any more. Call it outside a transaction.

    It works in short steps, so that other writers get their turn, and gives up after `seconds`.
    """
    if connection.vendor != "sqlite":
        return True
    deadline = time.monotonic() + seconds
    try:
        return compact_index(deadline) and _empty_log(deadline)
    except OperationalError as error:
        logger.warning("Erased text lingers in the database's files for now: %s", error)
        return False


def _empty_log(deadline: float) -> bool:
    """It needs a moment without readers, and keeps writers out while it waits for one."""
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 200")
        try:
            while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.2)
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return True
