"""Fusing words and meaning into an order, and cutting off what is not relevant."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic

import numpy as np

from memory_app.search.postings import DIGITS, IndexedDocument, Key, Mask, Scores, Selection
from memory_app.search.queries import Query, read_query, scale, size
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
PHRASES_BY_CHANCE = 0.05  # by this much, phrases raise even the best score of a task with no note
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
    explain: Callable[[], str] = field(compare=False)

    @property
    def why(self) -> str:
        """Worked out on demand, because a pull never shows it."""
        return self.explain()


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
    scores = (
        _meaning(cosines, coverage) + WORDS * scale(query.weights) * strength + COVERAGE * coverage
    )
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
    entries = selection.corpus.entries
    # A document with no vector has only its words to go by.
    scores[~selection.mask | (np.isnan(cosines) & (scores <= 0))] = -np.inf
    if not scores.size or (best := scores.max()) == -np.inf:
        return []
    if entries[int(scores.argmax())].document.applies_when and clear_fit:
        clear_fit += PHRASES_BY_CHANCE
    found: dict[int, float] = {}
    for quota in quotas:
        floor = max(quota.floor, quota.share_of_best * best) if quota.share_of_best else quota.floor
        own = scores if quota.among is None else _among_only(selection, scores, quota)
        above = own > floor
        if clear_fit and best < clear_fit:
            above &= scores >= clear_fit - quota.leeway
        found |= {slot: own[slot] for slot in selection.best(own, above, quota.limit)}
    scores[list(found)] = list(found.values())
    return [
        _hit(entries[slot], scores[slot], query, cosines[slot], [])
        for slot in selection.ordered(found, scores)
    ]


def for_error(
    selection: Selection[Key], text: str, vector: Vector | None, among: Collection[Key], limit: int
) -> list[Hit[Key]]:
    query, scores, cosines = _fit(selection, text, vector)
    allowed, entries = np.zeros_like(selection.mask), selection.corpus.entries
    allowed[selection.slots_of(among)] = True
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
    return query, meaning + WORDS * scale(query.weights) * strength, cosines


def _among_only(selection: Selection[Key], scores: Scores, quota: Quota[Key]) -> Scores:
    """The scores of the quota's own documents, with the words of its paths counted in."""
    slots = selection.slots_of(quota.among or ())
    slots = slots[selection.mask[slots]]
    own = np.full_like(scores, -np.inf)
    own[slots] = scores[slots]
    if quota.paths and slots.size:
        weights = dict.fromkeys(terms(" ".join(quota.paths)), 1)
        strength = scale(weights) * selection.strength_of(slots, weights)
        # What they all share, such as the name of their folder, says nothing.
        own[slots] += PATH_WORDS * (strength - strength.min())
    return own


def _quoting(selection: Selection[Key], query: Query, scores: Scores, among: Mask) -> set[int]:
    entries = selection.corpus.entries
    shortlist = selection.best(scores, among, _SHORTLIST)
    return {slot for slot in shortlist if query.shares_run(entries[slot].terms)}


def _meaning(cosines: Scores, coverage: Scores) -> Scores:
    return np.where(np.isnan(cosines), COSINE_PER_COVERAGE * coverage, cosines)


def _hit(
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
