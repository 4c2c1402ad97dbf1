"""Notes that reach a model by another way than our hooks: its own search, or a fork's history.

Neither names a revision, so these notes are known by their lines.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_app.client.home import Json
from memory_app.client.hooks.calls import Call

_NOTE = "- [n-"
_FORGETTING = ("compact_boundary", "compacted", "thread_rolled_back")  # kinds of record
_WORTH_PARSING = [text.encode() for text in (_NOTE, "history_base", *_FORGETTING)]


def looked_up(call: Call) -> list[str]:
    """The notes in the answer to one of our MCP tools."""
    return list(_note_lines(call.payload.get("tool_response") or call.payload.get("toolResult")))


def copied(transcript: Path, size: int = -1) -> list[str]:
    """The notes that hooks put into the history that a fork of Claude Code or Codex goes on with.

    Empty if it cannot be read, since a note sent twice is better than one that is missed.
    """
    lines: list[str] = []
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        for record in _records(transcript, size):
            payload, attachment = record.get("payload", {}), record.get("attachment", {})
            if base := payload.get("history_base"):
                lines += _in_parent(transcript, base)
            elif {record.get("type"), record.get("subtype"), payload.get("type")} & {*_FORGETTING}:
                lines = []
            elif payload.get("role") == "developer":
                lines += _note_lines(payload)
            elif attachment.get("type") == "hook_additional_context":
                lines += _note_lines(attachment)
        return lines
    return []


def _records(transcript: Path, size: int) -> Iterator[Json]:
    with transcript.open("rb") as file:
        for line in file:
            if 0 <= size < file.tell():
                return
            if any(text in line for text in _WORTH_PARSING):
                yield json.loads(line)


def _in_parent(transcript: Path, base: Json) -> list[str]:
    """Codex copies nothing, but says how much of its parent's file the fork begins with."""
    from memory_app.transcripts.agents.codex import Codex  # slow to import

    parent = next(iter(Codex.parent_files(transcript, base["thread_id"])), None)
    return copied(parent, base["end_byte_offset"]) if parent else []


def _note_lines(value: object) -> Iterator[str]:
    """In any text within `value`. A search cuts long lines short, and those do not count."""
    if isinstance(value, str):
        lines = value.split("\n")
        yield from (line for line in lines if line.startswith(_NOTE) and not line.endswith("…"))
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _note_lines(part)
