"""Small helpers for the JSON that agents write."""

import json
import re
from functools import lru_cache
from hashlib import blake2b
from typing import Any

Record = dict[str, Any]

_decode = json.JSONDecoder(strict=False).raw_decode
_TEXT_BLOCKS = (None, "text", "Text", "input_text", "output_text")
_EDITING_TOOL = re.compile(r"write|edit|replace|create|patch|delete")
_PATH_ARGUMENTS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_PATCHED_FILE = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)")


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
        text = text.lstrip()
        value, end = _decode(text)  # `decode` would add two pattern matches to every line
    except (ValueError, RecursionError):
        return None
    return None if text[end:].strip() else value


def text_of(content: object) -> str:
    """The words of a message, given as a string or as blocks. Reasoning and images are left out."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    texts = []
    for block in content:
        if isinstance(block, dict) and block.get("type") in _TEXT_BLOCKS:
            text = block.get("text")
            if isinstance(text, str) and not block.get("thought"):
                texts.append(text)
    return "\n".join(texts)


def command_of(arguments: Record) -> str:
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list):
        in_shell = len(command) == 3 and command[1] in ("-c", "-lc", "-Command")
        return " ".join(map(string, command[2:] if in_shell else command))
    return string(command)


def edited_paths(tool: str, arguments: object) -> list[str]:
    """The files that a call would change, by its path argument or its patch."""
    if not _edits(tool[:100]):
        return []
    named = mapping(arguments)
    for key in _PATH_ARGUMENTS:
        if string(named.get(key)) and named.get("command") != "view":
            return [named[key]]
    return patched_paths(string(named.get("input") or named.get("patchText") or arguments))


@lru_cache(maxsize=128)
def _edits(tool: str) -> bool:
    return bool(_EDITING_TOOL.search(tool.lower())) and not tool.startswith("mcp")


def patched_paths(patch: str) -> list[str]:
    return _PATCHED_FILE.findall(patch) if "*" in patch else []


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=12).hexdigest()
