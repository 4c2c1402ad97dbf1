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
_PATCH_START = "*** Begin Patch"
_PATCHED_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def read_tool_call(payload: Json, folder: str) -> tuple[str, list[Edit]]:
    """The command line that it runs, and the edits that it makes, by absolute path."""
    tool = str(payload.get("tool_name") or payload.get("toolName")).lower()
    arguments = payload.get("tool_input") or payload.get("toolArgs") or {}
    if isinstance(arguments, str):
        arguments = json.loads(arguments) if arguments.startswith("{") else {"input": arguments}
    text = _first(arguments, ("command", "input", "patch")) or ""
    if tool in _SHELL_TOOLS:  # Codex also applies patches through its shell
        return text, _shell_patch_edits(text, folder) if "apply_patch" in text else []
    if tool == "apply_patch":
        return "", _patch_edits(text, folder)
    name = _first(arguments, _PATH_KEYS)
    if not name or tool.startswith("mcp"):
        return "", []
    path = os.path.join(folder, name)
    if tool == "delete":
        return "", [Edit(path)]
    if (content := _first(arguments, _WHOLE_FILE_KEYS)) is not None:
        return "", [Edit(path, text_of(path) if os.path.isfile(path) else "", content)]
    return "", [
        Edit(path, _first(change, _OLD_TEXT_KEYS) or "", new)
        for change in arguments.get("edits") or [arguments]
        if (new := _first(change, _NEW_TEXT_KEYS)) is not None
    ]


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
    files: list[tuple[str, list[str]]] = []
    for line in patch.partition(_PATCH_START)[2].splitlines():
        if line.startswith(_PATCHED_FILE):
            files.append((line.partition(": ")[2].strip(), []))
        elif files:
            files[-1][1].append(line)
    return [
        Edit(os.path.join(folder, name), _marked(lines, "-"), _marked(lines, "+"))
        for name, lines in files
    ]


def _marked(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(mark))
