"""Recognise memory that we served, so that it never returns as evidence."""

import re

BLOCK_BEGIN = "<!-- team-memory:begin -->"
BLOCK_END = "<!-- team-memory:end -->"

_TITLE = "# Team memory:"
# What a pager, a diff, a search or a quotation puts before a line: "12→", "+", "AGENTS.md:3:".
_GUTTER = r"(?:[\w./-]{1,200}:(?=\d))?[\d\s:|+→│⎿>-]{0,24}"
NOTE_BULLET = re.compile(r"[-*•] \[n-[a-z0-9]{8}\]")
_NOTE_LINE = re.compile(_GUTTER + NOTE_BULLET.pattern)
_TITLE_LINE = re.compile(_GUTTER + _TITLE)
_FRAME_LINE = re.compile(_GUTTER + r"(?:> |## (?:Notes: )?\S+\s*$|$)")

_OUR_TOOL = re.compile(
    r"team[-_]memory|(?<![a-z])memory_(?:context|search|fetch|propose|update|retire|handoff|feedback)$"
)
_OUR_COMMAND = re.compile(
    r"(?<![\w-])memory(?:\.pyz)?['\"]? +(?:pull|search|hook|check|inspect)\b"
    r"|/api/v1/projects/[\w-]{1,100}/(?:memory|search|notes|candidates)"
)


def strip_served(text: str) -> str:
    """Remove our marked block, the memory file and single note lines. Other words stay."""
    # `in` finds one character many times faster than a word, so the rarest is sought first.
    if "!" in text and BLOCK_BEGIN in text:
        text = _without_blocks(text)
    if ("[" in text and "[n-" in text) or ("#" in text and _TITLE in text):
        text = _without_served_lines(text)
    return text


def serves_memory(tool: str, command: str) -> bool:
    """Whether this call's output comes from us, whatever shape it has."""
    return ("memory" in tool and _OUR_TOOL.search(tool) is not None) or (
        ("memory" in command or "/api/v1/" in command) and _OUR_COMMAND.search(command) is not None
    )


def _without_blocks(text: str) -> str:
    before, *blocks = text.split(BLOCK_BEGIN)
    # A block that never closes may be someone talking about the marker, so its lines are judged
    # one by one instead.
    return " ".join([before, *(block.split(BLOCK_END, 1)[-1] for block in blocks)])


def _without_served_lines(text: str) -> str:
    kept = []
    in_file = False
    for line in text.split("\n"):
        if _NOTE_LINE.match(line) or _TITLE_LINE.match(line):
            in_file = True
        elif note := NOTE_BULLET.search(line):
            kept.append(line[: note.start()])
        elif not (in_file and _FRAME_LINE.match(line)):
            in_file = False
            kept.append(line)
    return "\n".join(kept)
