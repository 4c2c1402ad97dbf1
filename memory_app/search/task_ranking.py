"""Ranking for a task or an error, where nobody asked for a note and sending none is often right."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, NamedTuple

import numpy as np

from memory_app.search.postings import Key, Mask, Scores, Selection
from memory_app.search.queries import Query, read_query, scale, size
from memory_app.search.ranking import WORDS, Hit, cosines_or_coverage, hit_for, quoted_in
from memory_app.text.embeddings import Vector, knows_only_english
from memory_app.text.terms import terms

# Cosines are measured from the project's average, which differs by model and language.
USUAL_COSINE = 0.1  # stands in for that average while there are few notes
_FEW = 10
PATH_WORDS = 0.3
# Notes about one kind of work are needed together, so each gains from those most like it.
OWN_SCORE, SCORE_OF_ALIKE = 0.7, 0.35
_COMPARED = 50  # of the best
_ALIKE_WITHIN = 0.05  # a note whose cosine is lower by this much counts about a third as much
_FULL_QUERY = 4  # words. To cover all of a shorter one says less.
# Any error is somewhat like any note about an error, so the floor is higher with a cosine.
ERROR_FLOOR = 0.75
ERROR_FLOOR_BY_WORDS = 0.55
# Each applies-when phrase adds words that a log can share by chance, and so raises the floor.
ERROR_FLOOR_PER_PHRASE = 0.08
_PHRASES_COUNTED = 6
QUOTES_ERROR = 0.15  # less than in a search: logs also repeat paths and stock sentences

_name_terms = lru_cache(maxsize=4096)(terms)  # of files and folders, which keep coming back


class ClearFit(NamedTuple):
    """The scores at which a task is more than a chance likeness to some note."""

    alone: float  # a document that passes this is found, whatever the others score
    second: float  # if the second best passes this, so are all above their quota's floor


class ClearFits(NamedTuple):
    """Documents with phrases score higher, also for a task that has nothing to do with them."""

    plain: ClearFit
    with_phrases: ClearFit


@dataclass(frozen=True, slots=True)
class Quota(Generic[Key]):
    """Up to `limit` documents that score above `floor`, from `among` or from all."""

    limit: int
    floor: float = -math.inf
    among: Collection[Key] | None = None
    paths: Sequence[str] = ()  # those being worked on, whose words count beside the task's
    leeway: float = 0  # by which one of these documents may fall short of a clear fit
    share_of_best: float = 0  # raises the floor to this share of the best score of all
    scoped_less: float = 0  # taken off the score of a document that has paths


def for_task(
    selection: Selection[Key],
    text: str,
    vector: Vector | None,
    quotas: Sequence[Quota[Key]],
    clear_fits: ClearFits | None,
) -> list[Hit[Key]]:
    query, scores, cosines, shares_word = _fit(selection, text, vector)
    entries = selection.corpus.entries
    # To a model that knows only English, all German texts are alike, and so are all Spanish ones.
    all_alike = query.is_foreign and knows_only_english()
    doubtful = np.isnan(cosines) | bool(clear_fits and all_alike)
    scores[~selection.mask | (doubtful & ~shares_word)] = -np.inf
    if not scores.size or (best := scores.max()) == -np.inf:
        return []
    second = np.partition(scores, -2)[-2] if scores.size > 1 else -np.inf
    alone = together = -math.inf
    if clear_fits:
        has_phrases = entries[int(scores.argmax())].document.applies_when
        alone, together = clear_fits.with_phrases if has_phrases else clear_fits.plain
    if second >= together and not all_alike:
        _blend_with_alike(selection, scores, ~np.isnan(cosines))
    found: dict[int, float] = {}
    for quota in quotas:
        floor = max(quota.floor, quota.share_of_best * best) if quota.share_of_best else quota.floor
        if second < together:
            floor = max(floor, alone - quota.leeway)
        own = scores if quota.among is None else _among_only(selection, scores, quota)
        if quota.scoped_less and second >= together:
            own = own - quota.scoped_less * selection.corpus.scoped[: len(own)]
        found |= {slot: own[slot] for slot in selection.best(own, own > floor, quota.limit)}
    scores[list(found)] = list(found.values())
    return [
        hit_for(entries[slot], scores[slot], query, cosines[slot], [])
        for slot in selection.ordered(found, scores)
    ]


def for_error(
    selection: Selection[Key], text: str, vector: Vector | None, among: Collection[Key], limit: int
) -> list[Hit[Key]]:
    query, scores, cosines, _ = _fit(selection, text, vector)
    allowed, entries = np.zeros_like(selection.mask), selection.corpus.entries
    allowed[selection.slots_of(among)] = True
    quoting = quoted_in(selection, query, scores, allowed)
    scores[list(quoting)] += QUOTES_ERROR
    floors = np.where(np.isnan(cosines), ERROR_FLOOR_BY_WORDS, ERROR_FLOOR)
    for slot in np.flatnonzero(allowed & (scores >= floors)).tolist():
        phrases = min(len(entries[slot].document.applies_when), _PHRASES_COUNTED)
        floors[slot] += ERROR_FLOOR_PER_PHRASE * phrases
    return [
        hit_for(
            entries[slot], scores[slot], query, cosines[slot], ["same wording"] * (slot in quoting)
        )
        for slot in selection.best(scores, allowed & (scores >= floors), limit)
    ]


def _fit(
    selection: Selection[Key], text: str, vector: Vector | None
) -> tuple[Query, Scores, Scores, Mask]:
    """The text as a query; and each document's fit, its cosine, and whether it shares a word."""
    query = read_query(text, selection, unfinished=False, loosely=True)
    strength, coverage = selection.match(query.weights, query.stand_ins)
    cosines = selection.cosines(text, vector)
    known = selection.mask & ~np.isnan(cosines)
    average = (cosines[known].sum() + _FEW * USUAL_COSINE) / (np.count_nonzero(known) + _FEW)
    meaning = cosines_or_coverage(
        cosines - average, coverage * min(size(query.weights) / _FULL_QUERY, 1)
    )
    return query, meaning + WORDS * scale(query.weights) * strength, cosines, strength > 0


def _blend_with_alike(selection: Selection[Key], scores: Scores, embedded: Mask) -> None:
    """Mix into each of the best scores, in place, those of the documents most like its own."""
    slots = selection.best(scores, embedded & (scores > 0), _COMPARED)
    if len(slots) < 2:
        return
    vectors = selection.corpus.search_vectors[slots]
    weights = np.exp((vectors @ vectors.T).astype(np.float64) / _ALIKE_WITHIN)
    np.fill_diagonal(weights, 0)
    of_alike = weights @ scores[slots] / weights.sum(axis=1)
    scores[embedded] *= OWN_SCORE
    scores[slots] += SCORE_OF_ALIKE * of_alike


def _among_only(selection: Selection[Key], scores: Scores, quota: Quota[Key]) -> Scores:
    """The scores of the quota's own documents, with the words of its paths counted in."""
    slots = selection.slots_of(quota.among or ())
    slots = slots[selection.mask[slots]]
    own = np.full_like(scores, -np.inf)
    own[slots] = scores[slots]
    if quota.paths and slots.size:
        names = {name for path in quota.paths for name in path.split("/")}
        found = {term for name in names for term in _name_terms(name)}
        strength = scale(found) * selection.strength_of(slots, found)
        # What they all share, such as the name of their folder, says nothing.
        own[slots] += PATH_WORDS * (strength - strength.min())
    return own
