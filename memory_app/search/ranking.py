"""Fusing words and meaning into an order, and cutting off what is not relevant."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic

import numpy as np

from memory_app.common.globs import touches
from memory_app.search.activities import MARK, task_activities
from memory_app.search.postings import DIGITS, IndexedDocument, Key, Scores, Selection
from memory_app.search.queries import Query, read_query
from memory_app.text.embeddings import Vector
from memory_app.text.terms import terms

# Weights, beside a cosine's weight of 1.
WORDS = 0.25
ACTIVITY = 0.35
RELATED_WORDS = 0.12
COVERAGE = 0.3
QUOTE = 0.5
ELSEWHERE = 0.3
# Stands in for a missing cosine, so that a note is not buried until its vector arrives.
COSINE_PER_COVERAGE = 0.6

# A search hit needs one of these.
CLOSE_COSINE = 0.35
LOOSE_COSINE = 0.25  # with a shared word
ENOUGH_COVERAGE = 0.33
COVERAGE_ALONE = 0.2  # with no cosine to ask
ENOUGH_WORDS = 2.0
# A task gets nothing unless some note reaches the first; then it gets those that reach the second.
TASK_EVIDENCE = 0.25
TASK_SCORE = 0.15
WORDS_AS_EVIDENCE = 0.25

# A prompt made of nothing but these names no task.
_CHATTER = frozenset(
    terms(
        "ahead carry continue done fine fix go good great hello help hey hi keep let look morning "
        "next ok okay proceed resume right sounds start sure thanks try work yeah yep yes"
    )
)
_SEEDS = 5
_SHORTLIST = 30
_MAX_PATHS = 50
_WORDS_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Hit(Generic[Key]):
    key: Key
    #: From 0 to 1, falling along a list of hits.
    score: float
    why: str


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
    selection: Selection[Key], text: str, vector: Vector | None, paths: Sequence[str], limit: int
) -> list[Hit[Key]]:
    query = read_query(text, selection, unfinished=False)
    if _CHATTER.issuperset(query.weights):
        return []
    strength, coverage = selection.match(query.weights)
    cosines = selection.cosines(text, vector)
    activities = task_activities(text, query.words)
    activity = selection.match(dict.fromkeys(activities, 1), by_length=False).strength
    meaning = _meaning(cosines, coverage)
    scores = meaning + query.scale * (WORDS * strength + ACTIVITY * activity)
    # Nearly every task shares a word with some note, so meaning has the larger say in this.
    evidence = np.where(np.isnan(cosines), scores, meaning + WORDS_AS_EVIDENCE * (scores - meaning))
    if not (evidence[selection.mask] >= TASK_EVIDENCE).any():
        return []
    relevant = scores >= TASK_SCORE
    scores += RELATED_WORDS * _related(selection, selection.best(scores, relevant, _SEEDS))
    shortlist = selection.best(scores, relevant, limit + _SHORTLIST)
    scores[_scoped_elsewhere(selection, shortlist, paths[:_MAX_PATHS])] -= ELSEWHERE
    hits = []
    for slot in selection.ordered(shortlist, scores)[:limit]:
        entry = selection.corpus.entries[slot]
        about = [
            f"about {name.removeprefix(MARK)}" for name in activities if name in entry.activities
        ]
        hits.append(_hit(entry, scores[slot], query, cosines[slot], about))
    return hits


def _meaning(cosines: Scores, coverage: Scores) -> Scores:
    return np.where(np.isnan(cosines), COSINE_PER_COVERAGE * coverage, cosines)


def _related(selection: Selection[Key], seeds: list[int]) -> Scores:
    """Match the terms that the best notes share, which are the team's own words for the task."""
    held = Counter(term for slot in seeds for term in set(selection.corpus.entries[slot].terms))
    shared = {term: count / _SEEDS for term, count in sorted(held.items()) if count > 1}
    return selection.match(shared).strength


def _scoped_elsewhere(
    selection: Selection[Key], slots: list[int], paths: Sequence[str]
) -> list[int]:
    """Paths only push these down: as words or as a bonus they displace what the task needs."""

    @cache
    def touched(glob: str) -> bool:
        return any(touches(glob, path) for path in paths)

    scopes = {slot: selection.corpus.entries[slot].document.paths for slot in slots if paths}
    return [slot for slot, globs in scopes.items() if globs and not any(map(touched, globs))]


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
