"""Small helpers for the JSON that agents write."""

import json
import re
from hashlib import blake2b
from typing import Any

Record = dict[str, Any]

_TEXT_BLOCKS = (None, "text", "Text", "input_text", "output_text")
_EDITING_TOOL = re.compile(r"write|edit|replace|create|patch|delete", re.IGNORECASE)
_PATH_ARGUMENTS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Record:
    """`value` if it is an object, or the object that it spells in JSON, or an empty one."""
    if isinstance(value, str) and value.startswith("{"):
        value = parse(value)
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parse(text: str) -> object:
    """The JSON value, or None if it is damaged or nested too deeply."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def text_of(content: object) -> str:
    """The words of a message, given as a string or as blocks. Reasoning and images are left out."""
    if isinstance(content, str):
        return content
    return "\n".join(
        block["text"]
        for block in objects(content)
        if block.get("type") in _TEXT_BLOCKS
        and isinstance(block.get("text"), str)
        and not block.get("thought")
    )


def command_of(arguments: Record) -> str:
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list):
        in_shell = len(command) == 3 and command[1] in ("-c", "-lc", "-Command")
        return " ".join(map(string, command[2:] if in_shell else command))
    return string(command)


def edited_paths(tool: str, arguments: object) -> list[str]:
    """The files that a call would change, from a path argument or from the patch that it applies."""
    named = mapping(arguments)
    patch = command_of(named)
    if _EDITING_TOOL.search(tool) and not tool.startswith("mcp"):
        for key in _PATH_ARGUMENTS:
            if string(named.get(key)) and named.get("command") != "view":
                return [named[key]]
        patch = string(named.get("input") or named.get("patchText") or arguments)
    return _PATCHED_FILE.findall(patch) if "*** " in patch else []


def digest(*parts: object) -> str:
    data = "\x1f".join(map(str, parts)).encode(errors="replace")
    return blake2b(data, digest_size=12).hexdigest()
