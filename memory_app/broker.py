"""A Celery broker that is a folder, for a server on one machine.

kombu's own filesystem transport reads half-written files, dies on damaged ones and depends on
control files that a crash can empty. Here a message appears whole, by a rename, and belongs to
whoever deletes it. A message only wakes a worker, so one that equals a waiting message is
dropped, and the folder stays small however long the worker is away.
"""

import hashlib
import json
import logging
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
ABANDONED_SECONDS = 60

Message = dict[str, Any]


class Channel(virtual.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        super().__init__(connection, **options)
        self._root = Path(connection.client.transport_options["folder"])
        # Listing a long queue once per message would make emptying it quadratic.
        self._listed: dict[str, list[Path]] = defaultdict(list)

    def _put(self, queue: str, message: Message, **options: Any) -> None:
        folder = self._root / queue
        path = folder / f"{_fingerprint(message)}.json"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{uuid.uuid4().hex}.part"
            draft.write_text(dumps(message))
            draft.replace(path)

    def _get(self, queue: str, timeout: float | None = None) -> Message:
        listed = self._listed[queue]
        if not listed:
            listed += _newest_first(self._root / queue)
        while listed:
            if message := _take(listed.pop()):
                return message
        raise Empty

    def _size(self, queue: str) -> int:
        return len(_newest_first(self._root / queue))

    def _purge(self, queue: str) -> int:
        return sum(_take(path) is not None for path in _newest_first(self._root / queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = POLL_SECONDS

    def drain_events(self, connection: Any, timeout: float | None = None, **options: Any) -> None:
        # Celery acknowledges between drains, and takes no new message until it has.
        super().drain_events(connection, timeout=POLL_SECONDS)


def _fingerprint(message: Message) -> str:
    headers = message["headers"]
    call = json.dumps([headers.get("task"), headers.get("eta"), message["body"]])
    return hashlib.sha256(call.encode()).hexdigest()


def _newest_first(folder: Path) -> list[Path]:
    """The waiting messages. On the way, clears what killed writers left."""
    written = {}
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            at = path.stat().st_mtime
            if path.suffix == ".json":
                written[path] = at
            elif path.suffix == ".part" and time.time() - at > ABANDONED_SECONDS:
                path.unlink()
    return sorted(written, key=written.__getitem__, reverse=True)


def _take(path: Path) -> Message | None:
    try:
        content = path.read_bytes()
        path.unlink()
        message: Message = loads(content)
        message["properties"]["delivery_tag"]  # kombu crashes the worker on a message without one
    except FileNotFoundError:
        return None  # another worker was first
    except (ValueError, LookupError, TypeError):
        logger.warning("Dropped the damaged message %s", path.name)
        return None
    return message
