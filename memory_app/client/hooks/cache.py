"""The last memory file of each branch, for when the server is away."""

import time
from pathlib import Path

from memory_app.client import home
from memory_app.client.home import Json
from memory_app.client.settings import Connection
from memory_app.common.plurals import count

LONGEST_AGE = 3 * home.DAY  # enough for a weekend
BACK_OFF = 60  # seconds without optional requests after a failure


def remember(connection: Connection, branch: str, answer: Json) -> None:
    entry = {
        "owner": owner(connection),
        "text": answer["text"],
        "notes": [{"id": n["id"], "revision": n["revision"]} for n in answer.get("notes", ())],
        "expires_at": answer.get("expires_at"),
        "saved_at": time.time(),
    }
    home.save(_file(connection, branch), entry)


def recall(connection: Connection, branch: str) -> Json:
    """The saved file, labelled with its age, or nothing if it can no longer be trusted."""
    path = _file(connection, branch)
    entry = home.load(path)
    age = time.time() - entry.get("saved_at", 0)
    if not 0 <= age <= LONGEST_AGE or _has_passed(entry.get("expires_at")):
        path.unlink(missing_ok=True)
        return {}
    title, _, rest = entry["text"].partition("\n")
    label = f"> The memory server is out of reach. This copy was cached {_in_words(age)} ago."
    return {"text": f"{title}\n{label}\n{rest}", "notes": entry.get("notes", []), "cached": True}


def forget(connection: Connection, kind: str = "cache") -> None:
    """Remove this project's files of one kind: its memory files, or its guards."""
    for path in home.files(kind):
        if home.load(path).get("owner") == owner(connection):
            path.unlink(missing_ok=True)


def owner(connection: Connection) -> list[str]:
    return [connection.url, connection.project]


def note_failure(connection: Connection) -> None:
    home.save(home.file_for("failures", connection.url), {"at": time.time()})


def note_success(connection: Connection) -> None:
    home.file_for("failures", connection.url).unlink(missing_ok=True)


def failed_lately(connection: Connection) -> bool:
    failed_at: float = home.load(home.file_for("failures", connection.url)).get("at", 0)
    return 0 <= time.time() - failed_at < BACK_OFF


def _file(connection: Connection, branch: str) -> Path:
    return home.file_for("cache", connection.url, connection.project, branch)


def _has_passed(moment: str | None) -> bool:
    from datetime import datetime  # needed only while the server is away

    return moment is not None and datetime.fromisoformat(moment).timestamp() <= time.time()


def _in_words(seconds: float) -> str:
    size, unit = (3600, "hour") if seconds >= 7200 else (60, "minute")
    return count(max(1, int(seconds // size)), unit)
