"""Path and text guards, applied to the lines that a branch adds."""

from collections.abc import Iterator
from itertools import groupby

from memory_app.client.checking.history import History, Hunk
from memory_app.client.home import Json
from memory_app.common.guards import Breach, Edit, ToolCall
from memory_app.common.rule_paths import is_team_rule_file


def breaches_in(history: History, notes: list[Json]) -> Iterator[tuple[Json, Breach, int]]:
    """Each with its note and line number. Text that only moved within a file is not new."""
    for path, group in groupby(history.net_changes(), key=lambda hunk: hunk.file):
        hunks = list(group)
        added = _added_lines(hunks)
        if not added:
            continue
        removed = "\n".join(text for hunk in hunks for text in hunk.removed)
        step = ToolCall(edits=[Edit(path, removed, "\n".join(added.values()))])
        for note in notes:
            for breach in step.breaches(note["guard"], note["paths"]):
                if breach.kind == "paths":
                    yield note, breach, min(added)
                elif not is_team_rule_file(path):  # a rule file quotes what it forbids
                    lines = (line for line, text in added.items() if breach.pattern in text)
                    yield from ((note, breach, line) for line in lines)


def _added_lines(hunks: list[Hunk]) -> dict[int, str]:
    return {line: text for hunk in hunks for line, text in enumerate(hunk.added, hunk.line)}
