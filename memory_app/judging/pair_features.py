"""Measure how two claims agree and differ. Every measure is the same whichever comes first."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, takewhile

from memory_app.judging import lexicon
from memory_app.judging.claims import (
    CHOICES,
    CLOSE,
    RIVALS,
    Claim,
    Word,
    loose_parts,
    read_claim,
    terms_of,
)
from memory_app.judging.subjects import value_changed

_OPPOSITES = [terms_of(line) for line in lexicon.OPPOSITES.splitlines()]
_COMMON = {CLOSE.get(term, term) for term in terms_of(lexicon.COMMON)}
_LIMITS = terms_of("only also either both can may optional")
_NUMBER = re.compile(r"(?<![a-z\d.])v?(\d+(?:\.\d+)*)")
_LABEL = re.compile(r"(.{2,60}?)(?::| [-—–]) ")


@dataclass(frozen=True)
class _Profile:
    """One side of a pair. The sets hold parts of words, with close words made one."""

    claim: Claim
    said: Set[str]  # reasons and remarks too
    core: Set[str]
    wanted: Set[str]
    stressed: Set[str]  # wanted in the main clause, and near its start
    refusals: list[list[Word]]
    names: list[Word]
    named: Set[str]
    numbers: Set[str]
    condition: Set[str]
    place: Set[str]
    label: Set[str]


def features(first: str, second: str) -> dict[str, float]:
    a, b = map(_profile, sorted((first, second)))
    return _overlap(a, b) | _signs(a, b) | _choices(a, b) | _edits(a, b) | _subjects(a, b)


@lru_cache(maxsize=4_096)
def _profile(statement: str) -> _Profile:
    claim = read_claim(statement)
    asked = claim.asked
    label = _LABEL.match(claim.text)
    return _Profile(
        claim=claim,
        said=loose_parts(claim.words),
        core=loose_parts(claim.core),
        wanted=loose_parts(word for word in asked if not word.denied),
        stressed=loose_parts([w for w in asked if not w.denied and w.role == "main"][:8]),
        refusals=[list(run) for denied, run in groupby(asked, lambda w: w.denied) if denied],
        names=[w for w in claim.core if w.parts and (w.literal or w.term in CHOICES)],
        named=loose_parts(word for word in claim.words if word.literal),
        numbers={number for word in claim.core for number in _NUMBER.findall(word.term)},
        condition=loose_parts(word for word in claim.core if word.role == "condition"),
        place=loose_parts(_places(claim)),
        label=loose_parts(read_claim(label[1]).words) if label else set(),
    )


def _places(claim: Claim) -> Iterable[Word]:
    """The first words of phrases such as "in tests" and "for new endpoints"."""
    for at, word in enumerate(claim.core):
        if word.opener in {"in", "for", "on", "under", "before", "after"}:
            yield word
            yield from (w for w in claim.core[at + 1 : at + 2] if not w.opener)


def _weight(parts: Set[str]) -> float:
    return len(parts) - 0.6 * len(parts & _COMMON)


def _share(a: Set[str], b: Set[str]) -> float:
    """How much of `a` is in `b`."""
    return _weight(a & b) / _weight(a) if a else 0.0


def _unmatched(words: Iterable[Word], other: _Profile) -> list[Word]:
    """A path has to be found among names, not pieced together from prose."""
    return [
        word
        for word in words
        if word.parts
        and not loose_parts([word])
        <= (other.named if "/" in word.term and other.named else other.said)
    ]


def _overlap(a: _Profile, b: _Profile) -> dict[str, float]:
    less, more = sorted((_share(a.core, b.said), _share(b.core, a.said)))
    own = sorted(
        sum(word.role == "main" for word in _unmatched(one.names, other))
        for one, other in ((a, b), (b, a))
    )
    return {
        "covers both": less,
        "covers one": more,
        "contained": more > 0.85,
        "shared names": min(len({w.term for w in a.names} & {w.term for w in b.names}), 2) / 2,
        "both have own names": own[0] > 0,
        "one has own names": min(own[1], 2) / 2,
        "no names": not a.names and not b.names,
        "both say more": min(_weight(a.core - b.said), _weight(b.core - a.said), 5) / 5,
        "length": min(len(a.core), len(b.core), 12) / 12,
    }


def _signs(a: _Profile, b: _Profile) -> dict[str, float]:
    refused_a, refused_b = (loose_parts(w for run in p.refusals for w in run) for p in (a, b))
    agree = bool((refused_a - a.wanted) & (refused_b - b.wanted) - _COMMON)
    clashes = (_clash(a, b), _clash(b, a))
    return {
        "clash": 0.0 if agree else max(clashes),
        "mutual clash": min(clashes),
        "first word refused": not agree and (_refuses_first(a, b) or _refuses_first(b, a)),
        "whole phrase refused": not agree and (_refuses_phrase(a, b) or _refuses_phrase(b, a)),
        "name refused": _refuses_name(a, b) or _refuses_name(b, a),
        "signs swapped": bool(
            a.claim.denied & b.claim.affirmed and b.claim.denied & a.claim.affirmed
        ),
        "both refuse it": agree,
        "one refuses": bool(a.refusals) != bool(b.refusals),
    }


def _clash(a: _Profile, b: _Profile) -> float:
    """The largest share of one thing ruled out by `a` that `b` asks for."""
    return max((_share(loose_parts(run) - a.wanted, b.stressed) for run in a.refusals), default=0.0)


def _refuses_first(a: _Profile, b: _Profile) -> bool:
    return any(
        _share(loose_parts(run[:1]) - a.wanted - _COMMON, b.stressed) > 0.9 for run in a.refusals
    )


def _refuses_phrase(a: _Profile, b: _Profile) -> bool:
    """Whether `b` asks for all that a negation names, up to "in", "for" and the like."""
    phrases = ([run[0], *takewhile(lambda word: not word.opener, run[1:])] for run in a.refusals)
    return any(
        _share(loose_parts(words) - a.wanted - _COMMON, b.stressed) == 1 for words in phrases
    )


def _refuses_name(a: _Profile, b: _Profile) -> bool:
    refused = a.claim.denied & b.claim.affirmed
    return any(word.term in refused for word in a.names)


def _choices(a: _Profile, b: _Profile) -> dict[str, float]:
    only_a, only_b = a.claim.affirmed - b.claim.affirmed, b.claim.affirmed - a.claim.affirmed
    both = a.claim.affirmed & b.claim.affirmed
    purposes = [p for f, p in RIVALS if f & only_a and f & only_b and not f & both]
    return {
        "rivals": bool(purposes),
        "rivals for one purpose": any(purpose & both for purpose in purposes),
        "opposites": _order_reversed(a, b)
        or any(family & only_a and family & only_b for family in _OPPOSITES),
        "numbers differ": bool(a.numbers - b.numbers and b.numbers - a.numbers),
        "numbers agree": bool(a.numbers) and a.numbers == b.numbers,
    }


def _order_reversed(a: _Profile, b: _Profile) -> bool:
    openers = {word.term: word.opener for word in a.claim.core}
    return any({w.opener, openers.get(w.term)} == {"before", "after"} for w in b.claim.core)


def _edits(a: _Profile, b: _Profile) -> dict[str, float]:
    """A reversal is often the old sentence with one thing replaced."""
    first, second = ([word.term for word in side.claim.core] for side in (a, b))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    swaps = [
        (start + other_start, old, new)
        for edit, start, end, other_start, other_end in matcher.get_opcodes()
        if edit == "replace"
        and (old := _unmatched(a.claim.core[start:end], b))
        and (new := _unmatched(b.claim.core[other_start:other_end], a))
    ]
    sizes = [len(old) + len(new) for _, old, new in swaps] + [2] * _order_reversed(a, b)
    alike = matcher.ratio()
    copy = alike >= 0.4
    names = sum(
        any(w in a.names for w in old) and any(w in b.names for w in new) for _, old, new in swaps
    )
    return {
        "same order": alike,
        "one swap": copy and len(sizes) == 1,
        "one word swapped": copy and sizes == [2],
        "several swaps": copy and len(swaps) > 1,
        "only names swapped": copy and 0 < names == len(swaps),
        "name respelled": _respelled(_unmatched(a.names, b), _unmatched(b.names, a)),
        "subject swapped": copy and bool(swaps) and swaps[0][0] == 0,
        "only additions": copy and not sizes,
        "limit changed": alike >= 0.7 and bool(_LIMITS & (set(first) ^ set(second))),
        "copy with a new name": alike >= 0.7 and names > 0,
        "reordered": set(first) == set(second) and alike < 1,
    }


def _respelled(old: list[Word], new: list[Word]) -> bool:
    """Whether a path or a name on one side looks like the other side's after a renaming."""
    return any(
        _share(set(x.parts), set(y.parts)) >= 0.5 <= _share(set(y.parts), set(x.parts))
        for x in old[:5]
        for y in new[:5]
    )


def _subjects(a: _Profile, b: _Profile) -> dict[str, float]:
    """Different answers are compatible when they answer different questions."""
    places = _foreign(a.place, b), _foreign(b.place, a)
    labels = _foreign(a.label, b), _foreign(b.label, a)
    return {
        "value changed": value_changed(a.claim.text, b.claim.text),
        "same label": bool(a.label) and a.label == b.label,
        "labels differ": min(labels) > 0,
        "one label": max(labels),
        "one condition": max(_foreign(a.condition, b), _foreign(b.condition, a)),
        "settings differ": _setting(a) != _setting(b) and all(map(_setting, (a, b))),
        "places differ": min(places),
        "one place": max(places),
    }


def _setting(side: _Profile) -> str:
    """What a statement opens with when it begins "In tests" or "When deploying"."""
    return next((word.term for word in side.claim.core[:1] if word.opener), "")


def _foreign(parts: Set[str], other: _Profile) -> float:
    return 1 - _share(parts, other.said) if parts else 0.0
