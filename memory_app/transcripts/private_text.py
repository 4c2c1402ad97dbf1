"""The tags that keep text or a whole session out. A tag in backticks is only a mention."""

import re

PRIVATE_SESSION = "private-session"

_SPAN_TAG = re.compile(r"<(/?)private>", re.IGNORECASE)
_SESSION_TAG = re.compile(f"<{PRIVATE_SESSION} ?/?>", re.IGNORECASE)
_INLINE_CODE = re.compile(r"(?<!`)(``?)[^`\n]+\1(?!`)")


def asks_for_privacy(text: str) -> bool:
    """Whether a person's words ask to keep the whole session out."""
    if "<" not in text or not _SESSION_TAG.search(text):
        return False
    # A message of the tag and nothing else is meant, even if it was copied with its backticks.
    alone = _SESSION_TAG.fullmatch(text.strip("` \n"))
    return bool(alone or _SESSION_TAG.search(_INLINE_CODE.sub(" ", text)))


def without_private(text: str) -> str:
    """Spans may nest, and one that is never closed runs to the end."""
    if "<" not in text or not _SPAN_TAG.search(text):
        return text
    outside_code = _INLINE_CODE.sub(lambda code: "`" * len(code[0]), text)
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    for tag in _SPAN_TAG.finditer(text):
        if text[tag.start() - 1 : tag.start()] == "`" == text[tag.end() : tag.end() + 1]:
            continue
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            spans.append((opened.pop(), tag.end()))
    # In code a closed span is still removed, since it may well hold a value.
    spans += [(start, len(text)) for start in opened if outside_code[start] != "`"]
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return " ".join([*kept, text[position:]])
