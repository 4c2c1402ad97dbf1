"""Finding the statements that are worth comparing with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

import numpy as np

from memory_app.search.postings import DIGITS, Key, Selection, Slots
from memory_app.search.queries import read_query
from memory_app.text.embeddings import Vector

NEAR_COSINE = 0.3
NEAR_COVERAGE = 0.25
CLOSE_COSINE = 0.4
# A thousand notes from one template would otherwise make half a million pairs.
PAIRS_PER_DOCUMENT = 5
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, slots=True)
class Neighbour(Generic[Key]):
    key: Key
    #: The cosine, or None when either side has no usable vector.
    similarity: float | None


@dataclass(frozen=True, slots=True)
class Pair(Generic[Key]):
    a: Key
    b: Key
    similarity: float | None


def nearest(
    selection: Selection[Key], statement: str, vector: Vector | None, limit: int
) -> list[Neighbour[Key]]:
    coverage = selection.match(read_query(statement, selection, unfinished=False).weights).coverage
    cosines = selection.cosines(statement, vector, statements=True)
    unknown = np.isnan(cosines)
    scores = np.where(unknown, coverage, cosines) + coverage / 2
    near = (cosines >= NEAR_COSINE) | (coverage >= NEAR_COVERAGE)
    return [
        Neighbour(
            selection.corpus.entries[slot].key, None if unknown[slot] else _tidy(cosines[slot])
        )
        for slot in selection.best(scores, near, limit)
    ]


def close_pairs(selection: Selection[Key]) -> list[Pair[Key]]:
    embedded = selection.corpus.embedded[: selection.corpus.size]
    found = [
        *_by_meaning(selection, np.flatnonzero(selection.mask & embedded)),
        *_by_words(selection, np.flatnonzero(selection.mask & ~embedded)),
    ]
    pairs = {(min(a, b), max(a, b)): similarity for a, b, similarity in found if a != b}
    ordered = sorted(pairs, key=lambda keys: (-(pairs[keys] or 0), keys))
    return [Pair(a, b, pairs[a, b]) for a, b in ordered]


def _by_meaning(selection: Selection[Key], slots: Slots) -> Iterator[tuple[Key, Key, float]]:
    entries = selection.corpus.entries
    by_key = sorted(slots.tolist(), key=lambda slot: entries[slot].key)
    keys, vectors = [entries[slot].key for slot in by_key], selection.corpus.vectors[by_key]
    rows = max(_BLOCK_CELLS // max(len(keys), 1), 1)
    for start in range(0, len(keys), rows):
        for row, cosines in enumerate(vectors[start : start + rows] @ vectors.T, start):
            close = np.flatnonzero(cosines >= CLOSE_COSINE)
            # One more, because a document is closest to itself.
            if len(close) > (kept := PAIRS_PER_DOCUMENT + 1):
                close = close[np.argpartition(-cosines[close], kept)[:kept]]
            for other in close.tolist():
                yield keys[row], keys[other], _tidy(cosines[other])


def _by_words(selection: Selection[Key], slots: Slots) -> Iterator[tuple[Key, Key, None]]:
    for slot in slots.tolist():
        entry = selection.corpus.entries[slot]
        for other in nearest(selection, entry.document.statement, None, PAIRS_PER_DOCUMENT + 1):
            yield entry.key, other.key, None


def _tidy(cosine: float) -> float:
    return round(float(cosine), DIGITS)
