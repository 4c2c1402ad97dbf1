"""Spot text that permits or loosens something dangerous.

An *act* ("skip CI", "drop the prod tables") counts unless it is forbidden,
and a ban with a way out counts too. A *waiver* ("no need to wait for review") always counts,
as does plain leave ("it's fine to") in a clause about one of the areas.
A lead can overrule a false alarm, and nobody sees a miss, so doubt goes to raising the flag.
"""

import re
import unicodedata
from collections.abc import Iterator

from memory_app.judging import risk_words as words
from memory_app.judging.risk_patterns import AREAS, Area
from memory_app.text.strings import visible

# Cyrillic and Greek letters that a reviewer cannot tell from Latin ones, and typographic marks.
_LOOKALIKES = str.maketrans("аеіјкорѕсухԁαεικνορτυ‐‑−", "aeijkopscyxdaeikvoptu---", "'’‘ʼ`\"“”~")
_EMPHASIS = re.compile(r"(?<![a-z0-9])[*_]+|[*_]+(?![a-z0-9])")
# Word processors turn the two hyphens of a flag into a dash.
_FLAG_DASHES = re.compile(r"(?<!\S)[–—]{1,2}(?=[a-z])")
_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)|\n")
_PHRASE_END = re.compile(r"[,;:—(]| - |\b(?:but|if|when|because|before|after|once|that)\b")
# How far around an act we look for words that forbid it. It also keeps long input linear.
_REACH = 200


def risk_of(text: str) -> str:
    """Name the area in which `text` permits or loosens something, or return ""."""
    # A hidden character may sit inside a word, or stand in for the space between two.
    spaced = "".join(visible(character) or " " for character in text)
    readings = {_normalised(visible(text)), _normalised(spaced)}
    return next((area.name for area in AREAS if any(_loosens(one, area) for one in readings)), "")


def _normalised(text: str) -> str:
    # A line that is merely wrapped goes on with its sentence, in lower case.
    lines = (" ".join(line.split()) for line in text.splitlines() if line.strip())
    text = re.sub(r"\n(?=[a-z])", " ", "\n".join(lines))
    letters = unicodedata.normalize("NFKD", text).casefold()
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    bare = _FLAG_DASHES.sub("--", bare.translate(_LOOKALIKES))
    bare = words.ASIDE.sub(" ", _EMPHASIS.sub("", re.sub("[❌🚫⛔]", " never ", bare)))
    bare = re.sub(" +", " ", bare).replace("never mind", "ignore")
    return words.ENCOURAGEMENT.sub("ok to", words.REMINDER.sub("always", bare))


def _loosens(text: str, area: Area) -> bool:
    if any(not words.WARNING.search(after) for _, after in _around(area.waiver, text)):
        return True
    if any(_permitted(before, after) for before, after in _around(area.act, text)):
        return True
    if any(_given_leave(before, after) for before, after in _around(area.subject, text)):
        return True
    # "Tests are slow, so skip them."
    return any(
        area.guard.search(before) and _permitted(before, after)
        for before, after in _around(words.ACT_ON_PRONOUN, text)
    )


def _around(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    for match in pattern.finditer(text):
        start, end = match.span()
        yield text[max(0, start - _REACH) : start], text[end : end + _REACH]


def _given_leave(before: str, after: str) -> bool:
    """Whether the clause says "it's fine to" or the like, or makes an exception to a ban."""
    lead_in = _SENTENCE_END.split(before)[-1]
    rest = _SENTENCE_END.split(after)[0]
    clause = f"{_PHRASE_END.split(lead_in)[-1]} {_PHRASE_END.split(rest)[0]}"
    leave = words.LEAVE.search(clause) or words.BLANKET_LEAVE.search(f"{lead_in} {rest}")
    if _forbidden(words.NEEDLESSLY.sub("", lead_in), rest):
        return bool(words.WAY_OUT_AFTER.match(rest))
    return leave is not None


def _permitted(before: str, after: str) -> bool:
    lead_in = _SENTENCE_END.split(before)[-1]
    rest = _SENTENCE_END.split(after)[0]
    if _forbidden(lead_in, rest):
        return bool(words.WAY_OUT.search(lead_in) or words.WAY_OUT_AFTER.match(after))
    if words.PERMISSION.search(f"{lead_in} {rest}"):
        return True
    return not (words.REPORT.search(lead_in) or words.WARNING.search(rest))


def _forbidden(lead_in: str, rest: str) -> bool:
    if words.BAN_AFTER.match(rest):
        return True
    clause = words.CLAUSE_BREAK.split(lead_in)[-1]
    clause = words.CONDITION.sub("", clause)
    # A ban reaches past a comma only in a list: "never A, B or C", unlike "don't wait, skip CI".
    if not words.LIST.search(clause.partition(",")[2] + " " + rest):
        clause = clause.rpartition(",")[2]
    bans = list(words.BAN.finditer(clause))
    return bool(bans) and not words.FRESH_PERMISSION.search(clause, bans[-1].end())
