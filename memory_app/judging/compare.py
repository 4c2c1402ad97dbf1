"""How two statements stand to each other, as far as code can tell without a model."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Literal

from memory_app.judging.same_words import NOT, is_negated, opposite_negation, same_words, words_of
from memory_app.text.terms import terms

# "contradiction", "duplicate" and "refines" are facts about the words, or a model's verdict.
# "differs" (it may contradict) and "similar" are guesses: they are shown, and decide nothing.
Label = Literal["contradiction", "duplicate", "refines", "differs", "similar", "compatible"]
FACTS: tuple[Label, ...] = ("contradiction", "duplicate")  # when `compare` gives them
GUESSES: tuple[Label, ...] = ("differs", "similar")
# By the word that a model uses.
LABEL_OF_RELATION: dict[str, Label] = {
    "repeats": "duplicate",
    "refines": "refines",
    "contradicts": "contradiction",
    "compatible": "compatible",
}

# The mean of the cosine and the share of terms in common, from which a pair is pointed out.
_ALIKE = 0.55
_SAME_HEADINGS = re.compile(r"(.*(?:: | > )).*\n\1")
_SHARED_WORDING = 0.6  # of the words in order, for the rest to count as swapped
_COMPARED_WORDS = 100  # aligning words takes time by the square of their number


def compare(a: str, b: str, similarity: float | None) -> Label:
    """`similarity` is the cosine of the two statements' vectors, or None if there is none."""
    if same_words(a, b):
        return "duplicate"
    if opposite_negation(a, b):
        return "contradiction"
    # Lines of one rule file begin with the same headings, which would make them all look alike.
    if headings := _SAME_HEADINGS.match(f"{a}\n{b}"):
        a, b, similarity = a.removeprefix(headings[1]), b.removeprefix(headings[1]), None
    shared = shared_terms(a, b)
    if (shared + (shared if similarity is None else similarity)) / 2 < _ALIKE:
        return "compatible"
    return "differs" if _differs(*sorted((a, b))) else "similar"


def shared_terms(a: str, b: str) -> float:
    """The share of the shorter statement's terms that the other has too."""
    ours, theirs = _terms(a), _terms(b)
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def _differs(a: str, b: str) -> bool:
    """Much the same wording with a word swapped or negated, another number, or a word ruled out."""
    only_a, only_b = _terms(a) - _terms(b), _terms(b) - _terms(a)
    if all(any(term[0].isdigit() for term in only) for only in (only_a, only_b)):
        return True
    first, second = words_of(a)[:_COMPARED_WORDS], words_of(b)[:_COMPARED_WORDS]
    if _rules_out(first, second) or _rules_out(second, first):
        return True
    replaced = (only_a or only_b) and {*first} - {*second} and {*second} - {*first}
    swapped = bool(replaced) or is_negated(first) != is_negated(second)
    return swapped and SequenceMatcher(None, first, second).ratio() >= _SHARED_WORDING


def _rules_out(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """As "A, not B" does with a statement that has a B and no "not" before it."""
    denied = {word for before, word in pairwise(one) if before == NOT}
    return not denied.isdisjoint(takewhile(lambda word: word != NOT, other[1:]))


@lru_cache(maxsize=20_000)
def _terms(statement: str) -> frozenset[str]:
    return frozenset(terms(statement))
