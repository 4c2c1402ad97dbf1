"""Differences between two texts, word by word."""

import re
from difflib import SequenceMatcher

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

# A word, path or glob, apart from the punctuation that closes it. Each keeps its leading space.
_TOKENS = re.compile(r"\s*(?:\S*[^\s.,;:!?]|[.,;:!?]+)")


def word_diff(before: str, after: str) -> SafeString:
    old, new = _TOKENS.findall(before), _TOKENS.findall(after)
    matcher = SequenceMatcher(None, _bare(old), _bare(new), autojunk=False)
    pieces = []
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if tag in ("replace", "delete"):
            pieces.append(_piece("del", old[old_from:old_to]))
        if tag != "delete":
            pieces.append(_piece("span" if tag == "equal" else "ins", new[new_from:new_to]))
    return format_html_join("", "{0}<{1}>{2}</{1}>", pieces)


def _bare(tokens: list[str]) -> list[str]:
    return [token.strip() for token in tokens]


def _piece(element: str, tokens: list[str]) -> tuple[str, str, str]:
    text = "".join(tokens)
    closes_a_word = text[0] in ".,;:!?"
    return "" if closes_a_word else " ", element, text.strip()
