"""Noticing that the disk under the database is full."""

import errno
import shutil
import sqlite3
import time
from pathlib import Path

from django.db import connection

EXPLANATION = (
    "The server's disk is full, so nothing can be stored until its admin frees some space. "
    "Memory is still served."
)
LEAST_FREE_BYTES = 2**20
REMEMBERED_SECONDS = 60
_POSTGRES_DISK_FULL = "53100"

_postgres_full_until = 0.0


def is_full() -> bool:
    """PostgreSQL's disk cannot be measured from here, so there a recent refusal stands for it."""
    if connection.vendor != "sqlite":
        return time.monotonic() < _postgres_full_until
    folder = Path(connection.settings_dict["NAME"]).parent
    return shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def require_room() -> None:
    """Uploads stop first, which leaves the last space to decisions and erasing."""
    if connection.vendor == "sqlite" and is_full():
        raise OSError(errno.ENOSPC, EXPLANATION)


def is_cause_of(error: BaseException | None) -> bool:
    """Follows the chain of causes, since Django wraps the database's own errors."""
    global _postgres_full_until
    while error:
        if getattr(error, "sqlstate", None) == _POSTGRES_DISK_FULL:
            _postgres_full_until = time.monotonic() + REMEMBERED_SECONDS
            return True
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        if isinstance(error, sqlite3.OperationalError):
            # Where the write-ahead log's index cannot grow, SQLite says only "disk I/O error".
            return "disk is full" in str(error) or ("disk I/O" in str(error) and is_full())
        error = error.__cause__ or error.__context__
    return False
