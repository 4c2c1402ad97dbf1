"""Fusing words and meaning into an order, and cutting off what is not relevant."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Generic

import numpy as np

from memory_app.search.postings import DIGITS, IndexedDocument, Key, Mask, Scores, Selection
from memory_app.search.queries import Query, read_query, scale
from memory_app.text.embeddings import Vector
from memory_app.text.terms import terms

# Weights, beside a cosine's weight of 1.
WORDS = 0.25
COVERAGE = 0.3
QUOTE = 0.5
# Stands in for a missing cosine, so that a note is not buried until its vector arrives.
COSINE_PER_COVERAGE = 0.6

# A search hit needs one of these.
CLOSE_COSINE = 0.35
LOOSE_COSINE = 0.25  # with a shared word
ENOUGH_COVERAGE = 0.33
COVERAGE_ALONE = 0.2  # with no cosine to ask
ENOUGH_WORDS = 2.0

_SHORTLIST = 30
_WORDS_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Hit(Generic[Key]):
    key: Key
    #: From 0 to 1, falling along a list of hits.
    score: float
    explain: Callable[[], str] = field(compare=False)

    @property
    def why(self) -> str:
        """Worked out on demand, because a pull never shows it."""
        return self.explain()


def search(
    selection: Selection[Key], text: str, vector: Vector | None, limit: int
) -> list[Hit[Key]]:
    query = read_query(text, selection, unfinished=True, loosely=True)
    strength, coverage = selection.match(query.weights, query.stand_ins)
    cosines = selection.cosines(text, vector)
    scores = (
        cosines_or_coverage(cosines, coverage)
        + WORDS * scale(query.weights) * strength
        + COVERAGE * coverage
    )
    relevant = (
        (cosines >= np.where(strength > 0, LOOSE_COSINE, CLOSE_COSINE))
        | (coverage >= np.where(np.isnan(cosines), COVERAGE_ALONE, ENOUGH_COVERAGE))
        | (strength >= ENOUGH_WORDS)
    )
    entries, quoting = selection.corpus.entries, quoted_in(selection, query, scores, strength > 0)
    scores[list(quoting)] += QUOTE
    relevant[list(quoting)] = True
    return [
        hit_for(
            entries[slot], scores[slot], query, cosines[slot], ["same wording"] * (slot in quoting)
        )
        for slot in selection.best(scores, relevant, limit)
    ]


def quoted_in(selection: Selection[Key], query: Query, scores: Scores, among: Mask) -> set[int]:
    """Those of the best documents that share a run of words with the query."""
    entries = selection.corpus.entries
    shortlist = selection.best(scores, among, _SHORTLIST)
    return {slot for slot in shortlist if query.shares_run(entries[slot].terms)}


def cosines_or_coverage(cosines: Scores, coverage: Scores) -> Scores:
    return np.where(np.isnan(cosines), COSINE_PER_COVERAGE * coverage, cosines)


def hit_for(
    entry: IndexedDocument[Key], score: float, query: Query, cosine: float, further: list[str]
) -> Hit[Key]:
    bounded = 1 - math.exp(-max(round(float(score), DIGITS), 0))
    return Hit(entry.key, round(bounded, DIGITS), partial(_why, entry, query, cosine, further))


def _why(entry: IndexedDocument[Key], query: Query, cosine: float, further: list[str]) -> str:
    reasons = []
    if shared := query.words_in(entry.terms):
        reasons.append(f"words: {', '.join(shared[:_WORDS_SHOWN])}")
    if phrase := _phrase_matched(entry, query):
        reasons.append(f"applies when: {phrase}")
    reasons += further
    if cosine >= CLOSE_COSINE:
        reasons.append("similar meaning")
    return "; ".join(reasons) or "loosely related meaning"


def _phrase_matched(entry: IndexedDocument[Key], query: Query) -> str:
    """The "applies when" phrase that shares most with the query, if any shares a term."""
    shared = {p: len(query.weights.keys() & terms(p)) for p in entry.document.applies_when}
    return max((phrase for phrase in shared if shared[phrase]), key=shared.__getitem__, default="")
