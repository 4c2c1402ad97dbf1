"""Differences between two texts, word by word."""

import re
from difflib import SequenceMatcher

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

_WORDS = re.compile(r"\S+\s*")


def word_diff(before: str, after: str) -> SafeString:
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    matcher = SequenceMatcher(None, _bare(old), _bare(new), autojunk=False)
    pieces = []
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if tag in ("replace", "delete"):
            pieces.append(("del", "".join(old[old_from:old_to]).strip()))
        if tag != "delete":
            pieces.append(
                ("span" if tag == "equal" else "ins", "".join(new[new_from:new_to]).strip())
            )
    return format_html_join(" ", "<{0}>{1}</{0}>", pieces)


def _bare(words: list[str]) -> list[str]:
    return [word.strip() for word in words]
