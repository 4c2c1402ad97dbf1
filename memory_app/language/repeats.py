"""Decide when one statement surely repeats another, so that it can be folded with nobody looking.

No score is trusted with this. Both must have the same terms, with the same sign, in the same
order, apart from filler, spelling, a phrase moved to the front and a reason that only one gives.
"""

import re

from memory_app.language import lexicon
from memory_app.language.claims import LONGEST, Claim, Word, term_of

# What each tool or style is a choice of: "use pnpm" already says "to install packages".
_PURPOSES = [
    (frozenset(map(term_of, choices.split())), frozenset(map(term_of, purpose.split())))
    for choices, _, purpose in (line.partition(":") for line in lexicon.RIVALS.splitlines())
]
# Openers that set a direction or a condition. The others are told apart by nobody.
_TELLING = frozenset(["before", "after", "from", "unless", "except", "until", "under", "by"])
_CODE = re.compile(r"`([^`]+)`")


def is_repeat(a: Claim, b: Claim) -> bool:
    if a.text == b.text:
        return True
    if max(len(a.text), len(b.text)) > LONGEST or _code_differs(a, b):
        return False
    if _reason(a) and _reason(b) and _reason(a) != _reason(b):
        return False
    first, second = _needed(a, b), _needed(b, a)
    return bool(first) and all(
        _same_order([w for w in first if w.denied == sign], [w for w in second if w.denied == sign])
        for sign in (False, True)
    )


def _code_differs(a: Claim, b: Claim) -> bool:
    """Case, stems and punctuation all count in code: `-D` is not `-d`."""
    return any(
        code not in other.text
        for one, other in ((a, b), (b, a))
        for code in _CODE.findall(one.text)
    )


def _reason(claim: Claim) -> list[tuple[str, bool]]:
    return [(word.term, word.denied) for word in claim.words if word.role == "reason"]


def _needed(claim: Claim, other: Claim) -> list[Word]:
    shared = claim.affirmed & other.affirmed
    implied = {term for choices, purpose in _PURPOSES if choices & shared for term in purpose}
    return [word for word in claim.core if word.term not in implied]


def _same_order(first: list[Word], second: list[Word]) -> bool:
    """Equal, or equal once a phrase such as "before committing" moves to the other end."""
    keys = [_key(word) for word in first]
    wanted = [_key(word) for word in second]
    return keys == wanted or any(
        keys[cut:] + keys[:cut] == wanted
        and ((word.opener and second[0].opener) or (first[0].opener and second[-cut].opener))
        for cut, word in enumerate(first)
    )


def _key(word: Word) -> tuple[str, str, bool]:
    return word.term, word.opener if word.opener in _TELLING else "", word.role == "condition"
