"""Postings and vectors, changed in place, and the arithmetic over a selection of them."""

import math
import sys
from array import array
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt

from memory_app.text.embeddings import Vector, mean_vector, model_can_read
from memory_app.text.terms import terms

Key = TypeVar("Key", bound=int | str)
Scores = npt.NDArray[np.float64]
Mask = npt.NDArray[np.bool_]
Slots = npt.NDArray[np.intp]

# A product's further digits depend on the row, and so on the history of this process.
DIGITS = 4
# A posting is one integer: the document's slot, then the term's count in the lowest bits.
_COUNT_BITS = 4
_MAX_COUNT = 2**_COUNT_BITS - 1
_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.5  # BM25's b
_PHRASES_WEIGHT = 2  # beside the statement's, since they are worded as tasks are


@dataclass(frozen=True, slots=True)
class Document:
    """What is searched of a note."""

    statement: str
    reason: str = ""
    applies_when: Sequence[str] = ()
    topic: str = ""
    paths: Sequence[str] = ()

    @property
    def text(self) -> str:
        return "\n".join([self.statement, self.reason, *self.applies_when, self.topic, *self.paths])


@dataclass(frozen=True, slots=True)
class IndexedDocument(Generic[Key]):
    key: Key
    document: Document
    terms: tuple[str, ...]


class Corpus(Generic[Key]):
    """Each document has a slot, its row in every array. A removed document's slot is reused."""

    def __init__(self) -> None:
        self.slots: dict[Key, int] = {}
        self.entries: dict[int, IndexedDocument[Key]] = {}
        self.postings: dict[str, array[int]] = {}
        self.vocabulary: list[str] = []  # the terms of the postings, sorted
        self._all_terms = ""  # the vocabulary as one text, made when it is next needed
        self.live: Mask = np.zeros(0, dtype=bool)
        self.embedded: Mask = np.zeros(0, dtype=bool)
        self.scoped: Mask = np.zeros(0, dtype=bool)
        self.lengths: Scores = np.zeros(0)
        # Statements are compared with each other by the first. Tasks and queries use the second,
        # which also takes in when the note applies.
        self.vectors: Vector = np.zeros((0, 0), dtype=np.float32)
        self.search_vectors: Vector = np.zeros((0, 0), dtype=np.float32)
        self._free: list[int] = []
        self.changes = 0

    @property
    def size(self) -> int:
        """How many rows have been used. The arrays keep spare ones beyond."""
        return len(self.slots) + len(self._free)

    def add(
        self, key: Key, document: Document, vector: Vector | None, phrases: Vector | None
    ) -> None:
        self.check(vector)
        entry = IndexedDocument(key, document, tuple(map(sys.intern, terms(document.text))))
        self.remove(key)
        self.changes += 1
        slot = self._free.pop() if self._free else self._new_slot()
        self.slots[key], self.entries[slot] = slot, entry
        self.live[slot], self.lengths[slot] = True, len(entry.terms)
        self.scoped[slot] = bool(document.paths)
        for term, count in Counter(entry.terms).items():
            if term not in self.postings:
                self.postings[term] = array("I")
                insort(self.vocabulary, term)
                self._all_terms = ""
            insort(self.postings[term], slot << _COUNT_BITS | min(count, _MAX_COUNT))
        if vector is not None and model_can_read(document.statement):
            if not self.vectors.size:
                self.vectors = np.zeros((len(self.live), len(vector)), dtype=np.float32)
                self.search_vectors = np.zeros(self.vectors.shape, dtype=np.float32)
            self.vectors[slot], self.embedded[slot] = vector, True
            self.search_vectors[slot] = (
                vector if phrases is None else mean_vector([vector, _PHRASES_WEIGHT * phrases])
            )

    def remove(self, key: Key) -> None:
        slot = self.slots.pop(key, None)
        if slot is None:
            return
        for term in set(self.entries.pop(slot).terms):
            postings = self.postings[term]
            del postings[bisect_left(postings, slot << _COUNT_BITS)]
            if not postings:
                del self.postings[term], self.vocabulary[bisect_left(self.vocabulary, term)]
        self.live[slot] = self.embedded[slot] = False
        self._free.append(slot)
        self.changes += 1

    def starting_with(self, prefix: str) -> list[str]:
        start = bisect_left(self.vocabulary, prefix)
        return self.vocabulary[start : bisect_left(self.vocabulary, prefix + "\U0010ffff", start)]

    def containing(self, part: str) -> Iterator[str]:
        """The terms that hold this part, in order."""
        text = self._all_terms = self._all_terms or "\n".join(["", *self.vocabulary, ""])
        end = 0
        while (at := text.find(part, end)) > 0:
            end = text.index("\n", at)
            yield text[text.rindex("\n", 0, at) + 1 : end]

    def check(self, vector: Vector | None) -> None:
        if vector is not None and self.vectors.size and vector.shape != self.vectors.shape[1:]:
            raise ValueError(
                f"A vector of {vector.size} numbers is from another model than this index's, "
                f"which have {self.vectors.shape[1]}."
            )

    def _new_slot(self) -> int:
        if self.size == len(self.live):
            rows = self.size * 3 // 2 + 16
            self.live, self.embedded = _grown(self.live, rows), _grown(self.embedded, rows)
            self.lengths, self.vectors = _grown(self.lengths, rows), _grown(self.vectors, rows)
            self.search_vectors = _grown(self.search_vectors, rows)
            self.scoped = _grown(self.scoped, rows)
        return self.size


_Item = TypeVar("_Item", bound=np.generic)


def _grown(old: npt.NDArray[_Item], rows: int) -> npt.NDArray[_Item]:
    # Unlike padding, np.zeros takes no memory for the spare rows until they are written.
    new = np.zeros((rows, *old.shape[1:]), dtype=old.dtype)
    new[: len(old)] = old
    return new


class WordMatch(NamedTuple):
    #: BM25, in units of one term that only this document has.
    strength: Scores
    #: The share of the query that the document holds, with rare terms counting for more.
    coverage: Scores


class Selection(Generic[Key]):
    """The documents that one caller may see. The others do not even affect a term's rarity."""

    def __init__(
        self, corpus: Corpus[Key], only: Collection[Key] | None, without: Collection[Key]
    ) -> None:
        self.corpus: Corpus[Key] = corpus
        self.mask = corpus.live[: corpus.size].copy()
        if only is not None:
            self.mask[:] = False
            self.mask[self.slots_of(only)] = True
        self.mask[self.slots_of(without)] = False
        self.count = int(np.count_nonzero(self.mask))
        total = float(corpus.lengths[: corpus.size].sum(where=self.mask))
        self._average_length = max(total, 1) / max(self.count, 1)

    def _damping(self, slots: Slots) -> Scores:
        relative = self.corpus.lengths[slots] / self._average_length
        return _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative)

    def slots_of(self, keys: Collection[Key]) -> Slots:
        slots = np.fromiter(map(self.corpus.slots.get, keys, repeat(-1)), dtype=np.intp)
        return slots[slots >= 0]

    def holders(self, term: str) -> tuple[Slots, Slots]:
        """The slots that hold the term, and how often each does."""
        postings = np.array(self.corpus.postings.get(term, ()), dtype=np.intp)
        if self.count < len(self.corpus.slots):
            postings = postings[self.mask[postings >> _COUNT_BITS]]
        return postings >> _COUNT_BITS, postings & _MAX_COUNT

    def _any_holders(self, terms: Sequence[str]) -> tuple[Slots, Slots]:
        holding = np.concatenate([self.holders(term)[0] for term in terms])
        return np.unique(holding, return_counts=True)

    def holds(self, term: str) -> bool:
        return term in self.corpus.postings and self.holders(term)[0].size > 0

    def match(
        self, weights: Mapping[str, float], stand_ins: Mapping[str, Sequence[str]] = {}
    ) -> WordMatch:
        """Score the weighted terms. Where a term has stand-ins, any of them counts as that term."""
        found = [
            (weight, *(self._any_holders(stand_ins[t]) if t in stand_ins else self.holders(t)))
            for t, weight in weights.items()
        ]
        strength, held, total = np.zeros(len(self.mask)), np.zeros(len(self.mask)), 0.0
        for weight, slots, counts in found:
            worth = weight * self._rarity(len(slots))
            damping = self._damping(slots)
            strength[slots] += worth * counts * (_SATURATION + 1) / (counts + damping)
            held[slots] += worth
            total += worth
        return WordMatch(strength, held / (total or 1))

    def strength_of(self, slots: Slots, query_terms: Collection[str]) -> Scores:
        """How rare the terms are that each of a few documents shares with these, summed."""
        postings, entries = self.corpus.postings, self.corpus.entries
        worth = {
            term: max(self._rarity(len(postings[term])), 0)
            for term in query_terms
            if term in postings
        }
        shared = (sorted(worth.keys() & entries[slot].terms) for slot in slots.tolist())
        return np.array([sum(map(worth.__getitem__, terms)) for terms in shared], dtype=np.float64)

    def _rarity(self, holders: int) -> float:
        """Inverse document frequency, at most 1, so that thresholds suit a project of any size."""
        documents = max(self.count, 1) + 1
        return math.log(documents / (max(holders, 1) + 0.5)) / math.log(documents / 1.5)

    def cosines(self, text: str, vector: Vector | None, *, statements: bool = False) -> Scores:
        """Each document's cosine with the text; NaN where either has no usable vector."""
        corpus = self.corpus
        corpus.check(vector)
        if vector is None or not corpus.vectors.size or not model_can_read(text):
            return np.full(corpus.size, np.nan)
        vector = vector.astype(np.float32, copy=False)
        if statements:
            # `@` would wake threads that then spin, and take a core from the rest of a decision.
            products = np.vecdot(corpus.vectors[: corpus.size], vector)
        else:
            products = corpus.search_vectors[: corpus.size] @ vector
        return np.where(corpus.embedded[: corpus.size], products.astype(np.float64), np.nan)

    def best(self, scores: Scores, among: Mask, limit: int) -> list[int]:
        """The slots that score highest, in order."""
        slots = np.flatnonzero(among & self.mask)
        if 0 < limit < len(slots):
            held = scores[slots]
            slots = slots[held >= np.partition(held, -limit)[-limit] - 10**-DIGITS]
        return self.ordered(slots.tolist(), scores)[: max(limit, 0)]

    def ordered(self, slots: Iterable[int], scores: Scores) -> list[int]:
        entries = self.corpus.entries
        return sorted(
            slots, key=lambda slot: (-round(scores.item(slot), DIGITS), entries[slot].key)
        )
