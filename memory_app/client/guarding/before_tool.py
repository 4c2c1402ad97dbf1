"""`memory hook AGENT guard`: refuse a tool call that a note's guard forbids.

The agent waits for this before every command and edit. It makes no request, and until a guard
fires it imports next to nothing: not `pathlib`, not `typing`, and none of the other hooks.
"""

from __future__ import annotations

import json
import os
import sys
import time
from zlib import crc32

from memory_app.client.guarding.tool_calls import read_tool_call
from memory_app.common.checkouts import Checkout, find_checkout, text_of
from memory_app.common.guards import Breach, Edit, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_app.client.home import Json

LONGEST_AGE = 3 * 86_400  # as for the cached memory file: a lead may have withdrawn a guard since


def run_before_tool(agent: str) -> int:
    """Always 0, and silent on failure: any fault lets the call through."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
        if breaches := list(_breaches(payload)):
            from memory_app.client.guarding.firings import refuse

            refuse(agent, payload, breaches)
    except Exception as error:
        from memory_app.client import home

        home.log(f"hook {agent} guard: {type(error).__name__}: {error}")
    return 0


def guards_file(checkout: Checkout) -> str:
    name = f"{crc32(os.fsencode(checkout.shared_git)):08x}.json"
    return os.path.expanduser(f"~/.team-memory/guards/{name}")


def _breaches(payload: Json) -> Iterator[tuple[Json, Breach]]:
    """A command answers to the repository that it runs in, and an edit to that of its file."""
    folder, line, edits = read_tool_call(payload)
    if line and (notes := _notes_at(folder)):  # a session with no guards pays for no parsing
        for place, commands in _by_folder(line).items():
            theirs = _notes_at(os.path.join(folder, place)) if place else notes
            yield from _against(theirs, ToolCall(commands))
    for edit in edits:
        for checkout, within in _placed(edit):
            yield from _against(_guarded_notes(checkout), ToolCall(edits=[within]))


def _placed(edit: Edit) -> Iterator[tuple[Checkout, Edit]]:
    """The edit in its file's repository, and then without its text under each other name.

    A path guard may name the symbolic link that leads to the file, or the submodule that holds it.
    """
    real, seen = os.path.realpath(edit.path), set()
    for path in dict.fromkeys([real, os.path.abspath(edit.path)]):
        folder, inner = path, ""
        while folder != (folder := os.path.dirname(folder)):
            if not (os.path.exists(f"{folder}/.git") and (checkout := find_checkout(folder))):
                continue
            if inner and not inner.startswith(f"{checkout.shared_git}/"):
                break  # it is no submodule, but a worktree or a clone that is kept in here
            name = os.path.relpath(path, folder)
            if (checkout.root, name) not in seen:
                seen.add((checkout.root, name))
                texts = (edit.removed, edit.added) if path == real and not inner else ()
                yield checkout, Edit(name, *texts)
            inner = checkout.shared_git


def _by_folder(line: str) -> dict[str, list[list[str]]]:
    """A command whose folder is unknown is left out, since it may run outside the repository."""
    from memory_app.common.shell import simple_commands

    found: dict[str, list[list[str]]] = {}
    for command in simple_commands(line):
        if command.folder is not None:
            found.setdefault(command.folder, []).append(command)
    return found


def _notes_at(folder: str) -> list[Json]:
    checkout = find_checkout(folder)
    return _guarded_notes(checkout) if checkout else []


def _against(notes: list[Json], step: ToolCall) -> Iterator[tuple[Json, Breach]]:
    for note in notes:
        for breach in step.breaches(note["guard"], note["paths"]):
            yield note, breach


def _guarded_notes(checkout: Checkout) -> list[Json]:
    path, now = guards_file(checkout), time.time()
    saved = json.loads(text_of(path) or "{}")
    if saved.get("git") != checkout.shared_git or now - os.stat(path).st_mtime > LONGEST_AGE:
        return []
    return [
        note
        for note in saved["notes"]
        if note["branch"] in ("", checkout.branch) and now < (note["expires"] or float("inf"))
    ]
