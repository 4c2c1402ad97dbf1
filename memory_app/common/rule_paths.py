"""Which files hold rules for coding agents."""

from __future__ import annotations

import re

_RULE_FILE = re.compile(
    r"(?:^|/)(?:"
    r"(?:agents(?:\.override)?|claude(?:\.local)?|gemini|copilot-instructions)\.md"
    r"|\.cursorrules"
    r"|\.claude/rules/.+\.md"
    r"|\.claude/projects/[^/]+/memory/[^/]+\.md"
    r"|[^/]+\.mdc"
    r"|[^/]+\.instructions\.md"
    r")(?:\.txt)?$"
)
_PERSONAL = re.compile(r"(?:^|/)(?:(?:claude\.local|memory)\.md(?:\.txt)?$|\.claude/projects/)|^~/")
_VENDORED = {"node_modules", "vendor", "third_party", "site-packages"}


def is_rule_file(path: str) -> bool:
    """Judge by the name alone. A trailing `.txt`, which Notepad likes to add, is accepted."""
    return _RULE_FILE.search(path.replace("\\", "/").lower()) is not None


def is_personal(path: str) -> bool:
    """Whether only one developer's agent reads it: auto-memory, or a CLAUDE.local.md."""
    return _PERSONAL.search(path.replace("\\", "/").lower()) is not None


def is_team_rule_file(path: str) -> bool:
    """Whether agents read this file of a repository, and it is the team's own."""
    vendored = not _VENDORED.isdisjoint(path.split("/"))
    return is_rule_file(path) and not (path.endswith(".txt") or vendored or is_personal(path))
