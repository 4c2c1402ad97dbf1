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


def is_rule_file(path: str) -> bool:
    """Judge by the name alone. A trailing `.txt`, which Notepad likes to add, is accepted."""
    return _RULE_FILE.search(path.replace("\\", "/").lower()) is not None
