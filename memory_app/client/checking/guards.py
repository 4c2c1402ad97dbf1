"""Path and text guards, applied to the lines that a branch adds."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from memory_app.client.checking.history import History, Hunk
from memory_app.client.home import Json
from memory_app.common.guards import Breach, Edit, ToolCall


def breaches_in(history: History, notes: list[Json]) -> Iterator[tuple[Json, Breach, int]]:
    """Each with its note and line number. Text that only moved within a file is not new."""
    for path, group in groupby(history.net_changes(), key=lambda hunk: hunk.file):
        hunks = list(group)
        added = _added_lines(hunks)
        if not added:
            continue
        removed = [text for hunk in hunks for text in hunk.removed]
        edit = Edit(path, "\n".join(removed), "\n".join(added.values()))
        step = ToolCall(edits=[Edit(path) if "\0" in edit.added else edit])  # a binary has no text
        for note in notes:
            for breach in step.breaches(note["guard"], note["paths"]):
                is_path = breach.kind == "paths"
                lines = [min(added)] if is_path else _new_lines(breach.pattern, added, removed)
                yield from ((note, breach, line) for line in lines)


def _new_lines(pattern: str, added: dict[int, str], removed: list[str]) -> Iterator[int]:
    """Those that hold the text, and were not merely moved or indented."""
    old = Counter(text.strip() for text in removed if pattern in text)
    for line, text in added.items():
        if pattern in text:
            old[text.strip()] -= 1
            if old[text.strip()] < 0:
                yield line


def _added_lines(hunks: list[Hunk]) -> dict[int, str]:
    return {line: text for hunk in hunks for line, text in enumerate(hunk.added, hunk.line)}
