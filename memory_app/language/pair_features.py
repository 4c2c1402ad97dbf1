"""Measure how two claims agree and differ. Every measure is the same whichever comes first."""

import re
from collections.abc import Iterable, Set
from difflib import SequenceMatcher

from memory_app.language import lexicon
from memory_app.language.claims import Claim, Word, term_of

_RIVALS = [
    frozenset(map(term_of, line.partition(":")[0].split()))
    for line in lexicon.RIVALS.strip().splitlines()
]
_CHOICES = frozenset().union(*_RIVALS)
_CLOSE = {
    term_of(word): line.split()[0]
    for line in lexicon.CLOSE.strip().splitlines()
    for word in line.split()
}
_NUMBER = re.compile(r"(?<![a-z\d.])v?(\d+(?:\.\d+)*)")
_LABEL = re.compile(r"(.{2,60}?)(?::| [-—–]) ")


def features(a: Claim, b: Claim) -> dict[str, float]:
    a, b = sorted((a, b), key=lambda claim: claim.text)
    return _overlap(a, b) | _signs(a, b) | _choices(a, b) | _edits(a, b) | _subjects(a, b)


def _share(a: Set[str], b: Set[str]) -> float:
    """How much of `a` is in `b`."""
    return len(a & b) / len(a) if a else 0.0


def _loosely(parts: Iterable[str]) -> set[str]:
    return {_CLOSE.get(part, part) for part in parts}


def _parts(words: Iterable[Word]) -> set[str]:
    return {part for word in words for part in word.parts}


def _overlap(a: Claim, b: Claim) -> dict[str, float]:
    loose_a, loose_b = _loosely(a.parts), _loosely(b.parts)
    less, more = sorted((_share(loose_a, loose_b), _share(loose_b, loose_a)))
    code_a, code_b = (_parts(w for w in claim.core if w.literal) for claim in (a, b))
    own_code = sorted((len(code_a - b.parts), len(code_b - a.parts)))
    return {
        "covers both": less,
        "covers one": more,
        "contained": more > 0.85,
        "shared code": min(len(code_a & code_b), 3) / 3,
        "both have own code": min(own_code[0], 2) / 2,
        "one has own code": min(own_code[1], 3) / 3,
        "both say more": min(len(loose_a - loose_b), len(loose_b - loose_a), 6) / 6,
    }


def _signs(a: Claim, b: Claim) -> dict[str, float]:
    clashes = (_clash(a, b), _clash(b, a))
    both_deny = bool(_loosely(a.denied) & _loosely(b.denied))
    return {
        "clash": max(clashes),
        "full clash": max(clashes) > 0.6 and not both_deny,
        "mutual clash": min(clashes) > 0,
        "any clash": max(clashes) > 0 and not both_deny,
        "both deny": both_deny,
        "one denies": bool(a.denied) != bool(b.denied),
    }


def _clash(a: Claim, b: Claim) -> float:
    """The largest share of one thing ruled out by `a` that `b` asks for."""
    wanted = _loosely(_parts(w for w in b.core if w.term in b.affirmed))
    kept = _loosely(_parts(w for w in a.core if w.term in a.affirmed))
    return max((_share(_loosely(run) - kept, wanted) for run in _denied_runs(a)), default=0.0)


def _denied_runs(claim: Claim) -> list[set[str]]:
    runs: list[set[str]] = [set()]
    for word in claim.core:
        if word.denied and word.role != "condition":
            runs[-1].update(word.parts)
        elif runs[-1]:
            runs.append(set())
    return runs


def _choices(a: Claim, b: Claim) -> dict[str, float]:
    only_a, only_b = a.affirmed - b.affirmed, b.affirmed - a.affirmed
    numbers_a, numbers_b = (
        {number for word in claim.core for number in _NUMBER.findall(word.term)} for claim in (a, b)
    )
    return {
        "rivals": any(family & only_a and family & only_b for family in _RIVALS),
        "choice denied": bool(_CHOICES & (a.denied & b.affirmed | b.denied & a.affirmed)),
        "same choice": bool(_CHOICES & a.affirmed & b.affirmed),
        "numbers differ": bool(numbers_a - numbers_b and numbers_b - numbers_a),
        "numbers agree": bool(numbers_a) and numbers_a == numbers_b,
    }


def _edits(a: Claim, b: Claim) -> dict[str, float]:
    """A reversal is often the old sentence with one thing replaced."""
    first, second = ([word.term for word in claim.core] for claim in (a, b))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    swaps = [
        (a.core[start:end], b.core[other_start:other_end])
        for edit, start, end, other_start, other_end in matcher.get_opcodes()
        if edit == "replace"
        and _loosely(first[start:end]) != _loosely(second[other_start:other_end])
    ]
    alike = matcher.ratio()
    one_swap = len(swaps) == 1 and alike >= 0.5
    return {
        "same order": alike,
        "one swap": one_swap,
        "one swap of code": one_swap and all(any(w.literal for w in side) for side in swaps[0]),
        "swaps": min(len(swaps), 3) / 3,
        "only additions": not swaps and alike >= 0.5,
        "reordered": set(first) == set(second) and alike < 1,
        "same start": first[:1] == second[:1],
    }


def _subjects(a: Claim, b: Claim) -> dict[str, float]:
    """Different answers are compatible when they answer different questions."""
    labels = [_label(claim) for claim in (a, b)]
    conditions = [_parts(w for w in claim.core if w.role == "condition") for claim in (a, b)]
    places = [_place(claim) for claim in (a, b)]
    return {
        "same label": bool(labels[0]) and labels[0] == labels[1],
        "labels differ": all(labels) and labels[0] != labels[1],
        "one condition": max(_foreign(conditions[0], b), _foreign(conditions[1], a)),
        "places differ": min(_foreign(places[0], b), _foreign(places[1], a)),
        "one place": max(_foreign(places[0], b), _foreign(places[1], a)),
    }


def _foreign(parts: Set[str], other: Claim) -> float:
    return 1 - _share(_loosely(parts), _loosely(other.parts)) if parts else 0.0


def _label(claim: Claim) -> str:
    match = _LABEL.match(claim.text)
    return match[1].casefold().strip("`*") if match else ""


def _place(claim: Claim) -> set[str]:
    """The words of phrases such as "in tests" and "for new endpoints"."""
    found: set[str] = set()
    inside = False
    for word in claim.core:
        inside = word.opener in {"in", "for", "on"} if word.opener else inside
        if inside:
            found.update(word.parts)
    return found
