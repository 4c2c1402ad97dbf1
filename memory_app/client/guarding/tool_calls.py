"""What a tool call is about to do, whichever agent makes it."""

from __future__ import annotations

import json
import os

from memory_app.common.checkouts import text_of
from memory_app.common.guards import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_app.client.home import Json

_SHELL_TOOLS = ("bash", "shell", "run_shell_command")
_PATH_KEYS = ("file_path", "notebook_path", "path")
_WHOLE_FILE_KEYS = ("content", "contents", "file_text")
_NEW_TEXT_KEYS = ("new_string", "new_str", "new_source")
_OLD_TEXT_KEYS = ("old_string", "old_str")
_COMMAND_KEYS = ("command", "input", "patch")
_FOLDER_KEYS = ("dir_path", "workdir", "working_directory")
_AROUND = 300  # characters on each side of a replacement, as many as a pattern can have
_PATCH_START = "*** Begin Patch"
_WHOLE_FILE = ("*** Add File: ", "*** Delete File: ")
_PATCHED_FILE = (*_WHOLE_FILE, "*** Update File: ", "*** Move to: ")


def read_tool_call(payload: Json) -> tuple[str, str, list[Edit]]:
    """Its folder, the command line that it runs there, and one edit for each file by full path."""
    tool = str(payload.get("tool_name") or payload.get("toolName")).lower()
    arguments = _arguments(payload)
    folder = payload.get("cwd") or (payload.get("workspace_roots") or [os.curdir])[0]
    folder = os.path.join(folder, _first(arguments, _FOLDER_KEYS) or "")
    text = _first(arguments, _COMMAND_KEYS) or ""
    if tool in _SHELL_TOOLS:  # Codex also applies patches through its shell
        return folder, text, _shell_patch_edits(text, folder) if "apply_patch" in text else []
    if tool == "apply_patch":
        return folder, "", _patch_edits(text, folder)
    name = _first(arguments, _PATH_KEYS)
    if not name or tool.startswith("mcp"):
        return folder, "", []
    return folder, "", _file_edits(tool, arguments, os.path.join(folder, name))


def substance(payload: Json) -> list[object]:
    """What makes two calls the same one. The agent may describe it in other words each time."""
    keys = (*_COMMAND_KEYS, *_FOLDER_KEYS, *_PATH_KEYS, *_WHOLE_FILE_KEYS, *_NEW_TEXT_KEYS)
    arguments = _arguments(payload)
    parts = [arguments, *(arguments.get("edits") or ())]
    return [part.get(key) for part in parts for key in (*keys, *_OLD_TEXT_KEYS, "cell_id")]


def _arguments(payload: Json) -> Json:
    given = payload.get("tool_input") or payload.get("toolArgs") or {}
    if isinstance(given, str):
        given = json.loads(given) if given.startswith("{") else {"input": given}
    return dict(given)


def _file_edits(tool: str, arguments: Json, path: str) -> list[Edit]:
    if tool == "delete" or arguments.get("edit_mode") == "delete":
        return [Edit(path)]
    if (content := _first(arguments, _WHOLE_FILE_KEYS)) is not None:
        return [Edit(path, _present(path), content)]
    if (source := arguments.get("new_source")) is not None:
        return [Edit(path, _replaced_cell(path, arguments), source)]
    changes = [
        (_first(change, _OLD_TEXT_KEYS) or "", new)
        for change in arguments.get("edits") or [arguments]
        if (new := _first(change, _NEW_TEXT_KEYS)) is not None
    ]
    return [_replacements(path, changes)] if changes else []


def _replacements(path: str, changes: list[tuple[str, str]]) -> Edit:
    """Each with the text around it, since replacing `warn(` can make a `console.log(`."""
    edit, text = Edit(path), _present(path)
    for old, new in changes:
        before = after = ""
        if old and (at := text.find(old)) >= 0:
            before, after = text[max(at - _AROUND, 0) : at], text[at + len(old) :][:_AROUND]
            text = text.replace(old, new, 1)
        edit.removed += f"{before}{old}{after}\n"
        edit.added += f"{before}{new}{after}\n"
    return edit


def _replaced_cell(path: str, arguments: Json) -> str:
    if arguments.get("edit_mode") == "insert":
        return ""
    try:
        cells = json.loads(_present(path))["cells"]
    except (ValueError, KeyError):
        return ""
    for number, cell in enumerate(cells):
        if arguments.get("cell_id") in (cell.get("id", ""), f"cell-{number}"):
            return "".join(cell["source"])
    return ""


def _present(path: str) -> str:
    return text_of(path) if os.path.isfile(path) else ""


def _first(arguments: Json, keys: tuple[str, ...]) -> str | None:
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), None)


def _shell_patch_edits(line: str, folder: str) -> list[Edit]:
    from memory_app.common.shell import simple_commands

    edits = []
    for command in simple_commands(line):
        if command.program == "apply_patch" and command.folder is not None:
            patch = "\n".join([*command[1:], command.stdin])
            if _PATCH_START not in patch:  # it is piped in, or substituted
                patch = line
            edits += _patch_edits(patch, os.path.join(folder, command.folder))
    return edits


def _patch_edits(patch: str, folder: str) -> list[Edit]:
    """A patch may name a file twice, as when it rewrites one by deleting and adding it."""
    files: dict[str, list[str]] = {}
    rewritten: set[str] = set()
    lines: list[str] = []
    for line in patch.partition(_PATCH_START)[2].split("\n"):
        if line.startswith(_PATCHED_FILE):
            path = os.path.join(folder, line.partition(": ")[2].strip())
            lines = files.setdefault(path, [])
            if line.startswith(_WHOLE_FILE):
                rewritten.add(path)
        else:
            lines.append(line)
    return [
        Edit(path, _present(path) if path in rewritten else _marked(own, "-"), _marked(own, "+"))
        for path, own in files.items()
    ]


def _marked(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(mark))
