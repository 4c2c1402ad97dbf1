"""Decide when one statement surely repeats another, so that it can be folded with nobody looking.

No score is trusted with this. Both must have the same terms, with the same sign, in the same
order, apart from filler, spelling, a phrase moved to the front and a reason that only one gives.
"""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from memory_app.judging.claims import CHOICES, LONGEST, RIVALS, Claim, Word, read_claim
from memory_app.text.strings import one_line

# The others set a direction, an order or a condition.
_ALIKE_OPENERS = [
    {"", "in", "for", "on", "at"},
    {"", "with"},
    {"", "as"},
    {"", "to"},
    {"if", "when"},
]
_LEVELLING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # "In tests, never mock" is "never mock in tests".
        (r"(?i)^((?:in|for|on) \S+(?: \S+)?), ((?:never|don.?t|do not) [^.;,]+)\.?$", r"\2 \1"),
        (r"\b(manually|directly|straight) ([^.;,!]+)(?=[.!]?$)", r"\2 \1"),
        (r"^(?:[Pp]ut|[Pp]lace) |\b(?:lives?|belongs?) (?=in |under )", ""),
        (r"\b(called|named) (\w+)", r"\1 `\2`"),
    ]
]
_CODE = re.compile(r"`([^`]+)`")


def is_repeat(one: str, other: str) -> bool:
    if max(len(one), len(other)) > LONGEST:
        return one_line(one) == one_line(other)
    a, b = _levelled(one), _levelled(other)
    if a.text == b.text:
        return True
    if a.negations != b.negations or ("?" in a.text) != ("?" in b.text) or _code_differs(a, b):
        return False
    if _reason(a) and _reason(b) and _reason(a) != _reason(b):
        return False
    first, second = _needed(a, b), _needed(b, a)
    if not first or (_left_out(a, first) - _terms(b) and _left_out(b, second) - _terms(a)):
        return False
    if max(_denials(first), _denials(second)) > 1:
        return _same_order(first, second)
    # "Use A, not B" is "Not B, use A".
    return all(
        _same_order([w for w in first if w.denied == sign], [w for w in second if w.denied == sign])
        for sign in (False, True)
    )


@lru_cache(maxsize=4_096)
def _levelled(statement: str) -> Claim:
    for pattern, replacement in _LEVELLING:
        statement = pattern.sub(replacement, statement)
    return read_claim(statement)


def _code_differs(a: Claim, b: Claim) -> bool:
    """Case, endings and punctuation all count in code: `-D` is not `-d`, nor `user` `users`."""
    return any(
        not re.search(rf"(?<![\w-]){re.escape(code)}(?![\w-])", other.text)
        for one, other in ((a, b), (b, a))
        for code in _CODE.findall(one.text)
    )


def _reason(claim: Claim) -> list[tuple[str, bool]]:
    return [(word.term, word.denied) for word in claim.words if word.role == "reason"]


def _terms(claim: Claim) -> set[str]:
    return {word.term for word in claim.words if word.role != "reason"}


def _left_out(claim: Claim, needed: list[Word]) -> set[str]:
    return _terms(claim) - {word.term for word in needed}


def _needed(claim: Claim, other: Claim) -> list[Word]:
    """The words to compare: all but the reason and what a single choice of tool implies."""
    chosen = CHOICES & (claim.affirmed | other.affirmed)
    implied: set[str] = set()
    if len(chosen) == 1:
        implied.update(*(purpose for choices, purpose in RIVALS if choices & chosen))
        implied.update(["only"] if claim.denied and other.denied else [])
    words = [w for w in claim.words if w.role != "reason" and (w.literal or w.term not in implied)]
    # "Write ID, not Id" turns on spelling alone.
    contrasted = {w.term for w in words if w.denied} & {w.term for w in words if not w.denied}
    return [
        replace(w, term=w.written) if w.term in contrasted or w.written[0] == "-" else w
        for w in words
    ]


def _denials(words: list[Word]) -> int:
    return sum(denied for denied, _ in groupby(word.denied for word in words))


def _same_order(first: list[Word], second: list[Word]) -> bool:
    """Equal, or equal once a phrase such as "before committing" moves to the other end."""
    if len(first) != len(second):
        return False
    return all(map(_same_word, first, second)) or any(
        all(map(_same_word, first[cut:] + first[:cut], second))
        and (
            (word.opener and word.opener == second[0].opener and not first[0].opener)
            or (first[0].opener and first[0].opener == second[-cut].opener and not word.opener)
        )
        for cut, word in enumerate(first)
    )


def _same_word(a: Word, b: Word) -> bool:
    openers = {a.opener, b.opener}
    return (a.term, a.denied, a.role == "condition") == (
        b.term,
        b.denied,
        b.role == "condition",
    ) and (len(openers) == 1 or any(openers <= alike for alike in _ALIKE_OPENERS))
