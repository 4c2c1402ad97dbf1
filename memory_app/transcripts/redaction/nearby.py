"""Find values that look random near a word that names a secret, whatever lies between."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memory_app.transcripts.redaction.labels import as_words, ends_in_an_ids_name, names_a_secret
from memory_app.transcripts.redaction.provider_keys import Span
from memory_app.transcripts.redaction.randomness import is_hex

_REACH = 200  # characters between a name and the value after it
_REACH_AFTER = 100
_LINES_ABOVE = 3
_TABLE_REACH = 4000
_MOST_JUDGED = 200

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
    # A random value can spell a short name by chance, so names are sought between the values.
    ends, starts = [0, *(end for _, end in randoms)], [*(start for start, _ in randoms), len(text)]
    between = " ".join(text[end:start] for end, start in zip(ends, starts, strict=True))
    if not names_a_secret(as_words(between), loosely=True):
        return
    for number, (start, end) in enumerate(randoms):
        if _is_an_id_or_a_path(text, start, end):
            continue
        # Judging takes time. Past so many, as in a dump of a table, the safe side has to do.
        is_judged = number < _MOST_JUDGED
        if _is_named(text, start, end) if is_judged else not _is_digest_sized(text[start:end]):
            padding = text.startswith("=", end) + text.startswith("==", end)  # of base64
            yield start, end + padding


def _is_an_id_or_a_path(text: str, start: int, end: int) -> bool:
    value = text[start : min(end, start + _REACH)]
    if (prefix := _PREFIXED_ID.match(value)) and not _PREFIXED_KEY.search(prefix[0]):
        return True
    return bool(_IN_PATH.search(value) or _EXTENSION.match(text, end))


def _is_digest_sized(value: str) -> bool:
    return is_hex(value) and len(value.removeprefix("0x")) in (40, 64)


def _is_named(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    *above, before = as_words(text[max(0, start - _REACH) : start]).split("\n")
    after, _, below = as_words(text[end : end + _REACH_AFTER]).partition("\n")
    heading = as_words(_column_heading(text, start))
    if ends_in_an_ids_name(before) or ends_in_an_ids_name(heading):
        return False
    if names_a_secret(heading, loosely=True):
        return True
    # Commits and digests are everywhere, so a value of their size must be given to the name.
    if _is_digest_sized(value):
        return bool(_GIVEN.search(before)) and names_a_secret(before)
    if is_hex(value) and not before and after.startswith("  "):  # a line of `md5sum`
        return False
    if names_a_secret(f"{before} {after}", loosely=True):
        return True
    near = [line for line in above if line.strip()][-_LINES_ABOVE:]
    if not (before + after).strip(" \"'`"):  # the value has a line to itself
        if ends_in_an_ids_name("".join(near[-1:])):
            return False
        return names_a_secret(" ".join([*near, below]), loosely=True)
    return names_a_secret(" ".join(near))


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
        if (
            position > _TABLE_REACH
            and len(column) > 3
            and all("[REDACTED]" in cell for cell in column[-3:-1])
        ):
            return "secret"  # the heading is out of reach, but the rows nearer to it have shown it
        if column and width > 1:
            return " ".join(column[-2:])
    return ""


def _cells(line: str, border: str) -> list[str]:
    return re.split(r" {2,}", line.strip()) if border == "  " else line.split(border)
