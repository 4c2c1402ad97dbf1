"""OpenCode's own store: one SQLite database of its sessions in every repository."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memory_app.transcripts.events import NotATranscript
from memory_app.transcripts.records import Record, mapping


def exports(path: Path) -> Iterator[Record]:
    """Each session as `opencode export` would print it, parents before their sub-agents."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as store:
            store.row_factory = sqlite3.Row
            for row in store.execute("SELECT * FROM session ORDER BY time_created").fetchall():
                session = dict(row)
                info = {
                    "id": session["id"],
                    "directory": session.get("directory"),
                    "parentID": session.get("parent_id"),
                    "revert": mapping(session.get("revert")),
                }
                yield {"info": info, "messages": _messages(store, session["id"])}
    except (sqlite3.Error, KeyError) as error:
        raise NotATranscript(
            f"{path} is not an OpenCode store that we can read ({error}). Save each session with "
            "`opencode export`, and name those files."
        ) from None


def _messages(store: sqlite3.Connection, session: str) -> list[Record]:
    parts = defaultdict(list)
    query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for message, data in store.execute(query, [session]):
        parts[message].append(mapping(data))
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    return [
        {"info": {**mapping(data), "id": own}, "parts": parts[own]}
        for own, data in store.execute(query, [session])
    ]
