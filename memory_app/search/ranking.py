"""Fusing words and meaning into an order, and cutting off what is not relevant."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from memory_app.search.postings import DIGITS, IndexedDocument, Key, Mask, Scores, Selection
from memory_app.search.queries import Query, read_query, size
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

# A task's scores count a cosine from the project's average, which differs by model and language.
USUAL_COSINE = 0.1  # stands in for that average while there are few notes
_FEW = 10
PATH_WORDS = 0.2
_FULL_QUERY = 4  # words. To cover all of a shorter one says less.
# Any error is somewhat like any note about an error, so the floor is higher with a cosine.
ERROR_FLOOR = 0.75
ERROR_FLOOR_BY_WORDS = 0.55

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
    """Up to `limit` documents that score above `floor`, from `among` or from all."""

    limit: int
    floor: float = -math.inf
    among: Collection[Key] | None = None
    paths: Sequence[str] = ()  # those being worked on, whose words count beside the task's
    leeway: float = 0  # by which one of these documents may fall short of a clear fit
    share_of_best: float = 0  # raises the floor to this share of the best score of all


def search(
    selection: Selection[Key], text: str, vector: Vector | None, limit: int
) -> list[Hit[Key]]:
    query = read_query(text, selection, unfinished=True, loosely=True)
    strength, coverage = selection.match(query.weights, query.stand_ins)
    cosines = selection.cosines(text, vector)
    scores = _meaning(cosines, coverage) + WORDS * query.scale * strength + COVERAGE * coverage
    relevant = (
        (cosines >= np.where(strength > 0, LOOSE_COSINE, CLOSE_COSINE))
        | (coverage >= np.where(np.isnan(cosines), COVERAGE_ALONE, ENOUGH_COVERAGE))
        | (strength >= ENOUGH_WORDS)
    )
    entries, quoting = selection.corpus.entries, _quoting(selection, query, scores, strength > 0)
    scores[list(quoting)] += QUOTE
    relevant[list(quoting)] = True
    return [
        _hit(
            entries[slot], scores[slot], query, cosines[slot], ["same wording"] * (slot in quoting)
        )
        for slot in selection.best(scores, relevant, limit)
    ]


def for_task(
    selection: Selection[Key],
    text: str,
    vector: Vector | None,
    quotas: Sequence[Quota[Key]],
    clear_fit: float,
) -> list[Hit[Key]]:
    query, scores, cosines = _fit(selection, text, vector)
    best = np.max(scores, where=selection.mask, initial=0)
    found: dict[int, float] = {}
    for quota in quotas:
        among = _among(selection, quota.among)
        own = scores + PATH_WORDS * _path_words(selection, quota.paths, among)
        floor = max(quota.floor, quota.share_of_best * best) if quota.share_of_best else quota.floor
        above = (own > floor) & ((own > 0) | ~np.isnan(cosines))
        if best < clear_fit:
            above &= scores >= clear_fit - quota.leeway
        found |= {slot: own[slot] for slot in selection.best(own, among & above, quota.limit)}
    scores[list(found)] = list(found.values())
    entries = selection.corpus.entries
    return [
        _hit(entries[slot], scores[slot], query, cosines[slot], [])
        for slot in selection.ordered(found, scores)
    ]


def for_error(
    selection: Selection[Key], text: str, vector: Vector | None, among: Collection[Key], limit: int
) -> list[Hit[Key]]:
    query, scores, cosines = _fit(selection, text, vector)
    allowed, entries = _among(selection, among), selection.corpus.entries
    quoting = _quoting(selection, query, scores, allowed)
    scores[list(quoting)] += QUOTE
    floors = np.where(np.isnan(cosines), ERROR_FLOOR_BY_WORDS, ERROR_FLOOR)
    return [
        _hit(
            entries[slot], scores[slot], query, cosines[slot], ["same wording"] * (slot in quoting)
        )
        for slot in selection.best(scores, allowed & (scores >= floors), limit)
    ]


def _fit(
    selection: Selection[Key], text: str, vector: Vector | None
) -> tuple[Query, Scores, Scores]:
    """The text as a query, how well each document fits it, and their cosines."""
    query = read_query(text, selection, unfinished=False, loosely=True)
    strength, coverage = selection.match(query.weights, query.stand_ins)
    cosines = selection.cosines(text, vector)
    known = selection.mask & ~np.isnan(cosines)
    average = (cosines[known].sum() + _FEW * USUAL_COSINE) / (np.count_nonzero(known) + _FEW)
    meaning = _meaning(cosines - average, coverage * min(size(query.weights) / _FULL_QUERY, 1))
    return query, meaning + WORDS * query.scale * strength, cosines


def _path_words(selection: Selection[Key], paths: Sequence[str], among: Mask) -> Scores | float:
    """Less what all of these documents share, such as the name of their folder."""
    if not paths or not (among & selection.mask).any():
        return 0
    query = read_query(" ".join(paths), selection, unfinished=False)
    strength = query.scale * selection.match(query.weights).strength
    return np.asarray(strength - strength[among & selection.mask].min())


def _quoting(selection: Selection[Key], query: Query, scores: Scores, among: Mask) -> set[int]:
    entries = selection.corpus.entries
    shortlist = selection.best(scores, among, _SHORTLIST)
    return {slot for slot in shortlist if query.shares_run(entries[slot].terms)}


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
