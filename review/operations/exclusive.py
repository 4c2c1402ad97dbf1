from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError
from filelock import FileLock, Timeout


@contextmanager
def data_folder_lock() -> Iterator[None]:
    """Held by `serve`. The system releases it however the process ends."""
    lock = FileLock(settings.MEMORY_HOME / "serve.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another `memory-app serve` is using {settings.MEMORY_HOME}. "
            "Stop it, or set MEMORY_HOME to another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
