"""Find values that look random near a word that names a secret, whatever lies between."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memory_app.transcripts.redaction.provider_keys import Span
from memory_app.transcripts.redaction.randomness import is_hex, random_values

_REACH = 200  # characters between a name and the value after it
_REACH_AFTER = 100
_LINES_ABOVE = 3
_TABLE_REACH = 4000

# As in cus_..., sha512-... and shop-api-7d9f...: the prefix says what the value is.
_PREFIXED_ID = re.compile(
    r"-?(?:[A-Z]?[a-z]{2,12}\d{0,3}[_-]|[in]-)+(?=[A-Za-z0-9]+$|.*[+/])|(?:[a-z]{3,12}[_-])+"
)
_PREFIXED_KEY = re.compile(r"(?:^|[_-])(?:sk|pat|key|secret|token|live)[_-]")
_IN_PATH = re.compile(r"(?:^|/)[a-z_-]{3,}/.*/|^(?:~|/?[a-z]{2,})?/[a-z_-]{2,}/|^[a-z]{2,}/")
_EXTENSION = re.compile(r"\.[a-z]{1,5}\b|\(")
_GIVEN = re.compile(r"""(?:["'`=:：]|\b(?:is|to|as|value|body)) *$""")
_CELL_BORDERS = ("|", "│", "\t", ",", ";", "  ")


def nearby_spans(text: str, randoms: list[Span]) -> Iterator[Span]:
    """Those of the random values in `text` that are secrets."""
    for start, end in randoms:
        if _is_secret(text, start, end):
            padding = text.startswith("=", end) + text.startswith("==", end)  # of base64
            yield start, end + padding


def may_be_named_earlier(text: str) -> bool:
    """Whether the first lines of `text` hold a value that an earlier line may call a secret."""
    return "value:" in text[:60] or any(
        random_values(text[: _REACH + 40].encode("ascii", "replace"))
    )


def _is_secret(text: str, start: int, end: int) -> bool:
    # Most texts hold no random value, and compiling these patterns takes a hook some milliseconds.
    from memory_app.transcripts.redaction import labels

    value = text[start:end]
    if (prefix := _PREFIXED_ID.match(value[:100])) and not _PREFIXED_KEY.search(prefix[0]):
        return False
    if _IN_PATH.search(value[:200]) or _EXTENSION.match(text, end):
        return False
    *above, before = labels.as_words(text[max(0, start - _REACH) : start]).split("\n")
    after, _, below = labels.as_words(text[end : end + _REACH_AFTER]).partition("\n")
    heading = labels.as_words(_column_heading(text, start))
    if labels.ends_in_an_ids_name(before) or labels.ends_in_an_ids_name(heading):
        return False
    if labels.names_a_secret(heading, loosely=True):
        return True
    # Commits and digests are everywhere, so a value of their size must be given to the name.
    if is_hex(value) and len(value.removeprefix("0x")) in (40, 64):
        return bool(_GIVEN.search(before)) and labels.names_a_secret(before)
    if is_hex(value) and not before and after.startswith("  "):  # a line of `md5sum`
        return False
    if labels.names_a_secret(f"{before} {after}", loosely=True):
        return True
    near = [line for line in above if line.strip()][-_LINES_ABOVE:]
    if not (before + after).strip(" \"'`"):  # the value has a line to itself
        if labels.ends_in_an_ids_name("".join(near[-1:])):
            return False
        return labels.names_a_secret(" ".join([*near, below]), loosely=True)
    return labels.names_a_secret(" ".join(near))


def _column_heading(text: str, position: int) -> str:
    """If the value at `position` is in a table, the cell at the top of its column.

    The cell under it comes too, since a sentence above a table can pass for its first row.
    """
    *above, before = text[max(0, position - _TABLE_REACH) : position].split("\n")
    row = before + text[position : position + _REACH].partition("\n")[0]
    for border in filter(row.__contains__, _CELL_BORDERS):
        width, place = len(_cells(row, border)), len(_cells(f"{before}x", border)) - 1
        column = []
        for line in takewhile(str.strip, reversed(above)):
            if any(map(str.isalnum, line)):  # not a rule under the heading
                if len(cells := _cells(line, border)) != width:
                    break
                column.append(cells[place])
        if column and width > 1:
            return " ".join(column[-2:])
    return ""


def _cells(line: str, border: str) -> list[str]:
    return re.split(r" {2,}", line.strip()) if border == "  " else line.split(border)
