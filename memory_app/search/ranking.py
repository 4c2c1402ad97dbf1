"""Fusing words and meaning into an order, and cutting off what is not relevant."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from memory_app.search.postings import DIGITS, IndexedDocument, Key, Mask, Scores, Selection
from memory_app.search.queries import Query, read_query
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
USUAL_COSINE = 0.1
ERROR_FLOOR = 0.45

_SHORTLIST = 30
_WORDS_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Hit(Generic[Key]):
    key: Key
    #: From 0 to 1, falling along a list of hits.
    score: float
    why: str


@dataclass(frozen=True, slots=True)
class Quota(Generic[Key]):
    """Up to `limit` documents that score at least `floor`, from `among` or from all."""

    limit: int
    floor: float = 0
    among: Collection[Key] | None = None


def search(
    selection: Selection[Key], text: str, vector: Vector | None, limit: int
) -> list[Hit[Key]]:
    query = read_query(text, selection, unfinished=True)
    strength, coverage = selection.match(query.weights, any_of=query.completions)
    cosines = selection.cosines(text, vector)
    scores = _meaning(cosines, coverage) + WORDS * query.scale * strength + COVERAGE * coverage
    relevant = (
        (cosines >= np.where(strength > 0, LOOSE_COSINE, CLOSE_COSINE))
        | (coverage >= np.where(np.isnan(cosines), COVERAGE_ALONE, ENOUGH_COVERAGE))
        | (strength >= ENOUGH_WORDS)
    )
    entries = selection.corpus.entries
    quoting = {
        slot
        for slot in selection.best(scores, strength > 0, _SHORTLIST)
        if query.shares_run(entries[slot].terms)
    }
    scores[list(quoting)] += QUOTE
    relevant[list(quoting)] = True
    return [
        _hit(
            entries[slot], scores[slot], query, cosines[slot], ["same wording"] * (slot in quoting)
        )
        for slot in selection.best(scores, relevant, limit)
    ]


def for_task(
    selection: Selection[Key], text: str, vector: Vector | None, quotas: Sequence[Quota[Key]]
) -> list[Hit[Key]]:
    query = read_query(text, selection, unfinished=False)
    strength, coverage = selection.match(query.weights)
    cosines = selection.cosines(text, vector)
    scores = _meaning(cosines - USUAL_COSINE, coverage) + WORDS * query.scale * strength
    slots = {
        slot
        for quota in quotas
        for slot in selection.best(
            scores, (scores > quota.floor) & _among(selection, quota.among), quota.limit
        )
    }
    entries = selection.corpus.entries
    return [
        _hit(entries[slot], scores[slot], query, cosines[slot], [])
        for slot in selection.ordered(slots, scores)
    ]


def for_error(
    selection: Selection[Key], text: str, vector: Vector | None, among: Collection[Key], limit: int
) -> list[Hit[Key]]:
    return for_task(selection, text, vector, [Quota(limit, ERROR_FLOOR, among)])


def _among(selection: Selection[Key], keys: Collection[Key] | None) -> Mask:
    if keys is None:
        return selection.mask
    mask = np.zeros_like(selection.mask)
    mask[selection.slots_of(keys)] = True
    return mask


def _meaning(cosines: Scores, coverage: Scores) -> Scores:
    return np.where(np.isnan(cosines), COSINE_PER_COVERAGE * coverage, cosines)


def _hit(
    entry: IndexedDocument[Key], score: float, query: Query, cosine: float, further: list[str]
) -> Hit[Key]:
    reasons = []
    if shared := query.words_in(entry.terms):
        reasons.append(f"words: {', '.join(shared[:_WORDS_SHOWN])}")
    if phrase := _phrase_matched(entry, query):
        reasons.append(f"applies when: {phrase}")
    reasons += further
    if cosine >= CLOSE_COSINE:
        reasons.append("similar meaning")
    bounded = 1 - math.exp(-max(round(float(score), DIGITS), 0))
    return Hit(entry.key, round(bounded, DIGITS), "; ".join(reasons) or "loosely related meaning")


def _phrase_matched(entry: IndexedDocument[Key], query: Query) -> str:
    """The "applies when" phrase that shares most with the query, if any shares a term."""
    shared = {p: len(query.weights.keys() & terms(p)) for p in entry.document.applies_when}
    return max((phrase for phrase in shared if shared[phrase]), key=shared.__getitem__, default="")
