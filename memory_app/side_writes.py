"""Writes that a read makes on the side, such as a pull's receipt. The read never waits for them.

While the database is busy or its disk is full they wait in this process instead, and a thread
makes them in order once it can. A process that is killed meanwhile loses them.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)

Write = Callable[[], object]

PATIENCE_MS = 50  # enough for other pulls to write their receipts
RETRY_SECONDS = 0.5
MOST_WAITING = 20_000  # beyond these, the oldest are lost

_waiting: deque[Write] = deque(maxlen=MOST_WAITING)
_lock = threading.Lock()
_writer: threading.Thread | None = None


def write_soon(write: Write) -> None:
    """Now if that takes no waiting, and otherwise later."""
    global _writer
    if try_write(write):
        return
    with _lock:
        _waiting.append(write)
        if _writer is None:
            _writer = threading.Thread(target=_write_waiting, name="side-writes", daemon=True)
            _writer.start()


def try_write(write: Write) -> bool:
    """Whether it could be done without waiting."""
    if connection.in_atomic_block:  # the caller's transaction already has its turn
        write()
        return True
    if _writer:
        return False
    try:
        with _impatient():
            write()
    except OperationalError as error:
        logger.info("A read goes on without its write: %s", error)
        return False
    return True


def waiting_writes() -> list[Write]:
    with _lock:
        return list(_waiting)


@contextmanager
def _impatient() -> Iterator[None]:
    if connection.vendor == "sqlite":
        usual = int(1000 * connection.settings_dict["OPTIONS"].get("timeout", 5))
        shorten, restore = (f"PRAGMA busy_timeout = {ms}" for ms in (PATIENCE_MS, usual))
    else:
        shorten, restore = f"SET lock_timeout = {PATIENCE_MS}", "RESET lock_timeout"
    connection.ensure_connection()
    with connection.wrap_database_errors:
        connection.connection.execute(shorten)
        try:
            yield
        finally:
            connection.connection.execute(restore)


def _write_waiting() -> None:
    while write := _next_waiting():
        try:
            write()
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(RETRY_SECONDS)
            continue
        except Exception as error:  # such as for a deleted project; the others must still follow
            logger.warning("A delayed write was dropped: %s", error)
        with _lock:
            if _waiting[0] is write:
                _waiting.popleft()
    connection.close()


def _next_waiting() -> Write | None:
    """With nothing left, the writer retires under the lock, so that no write is left behind."""
    global _writer
    with _lock:
        if not _waiting:
            _writer = None
        return _waiting[0] if _waiting else None
