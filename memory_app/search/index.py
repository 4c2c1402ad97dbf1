"""One project's searchable notes, kept in memory and changed in place."""

import threading
from collections.abc import Collection, Sequence
from typing import Generic

from memory_app.search import neighbours, queries, ranking, task_ranking
from memory_app.search.neighbours import Neighbour, Pair
from memory_app.search.postings import Corpus, Document, Key, Selection
from memory_app.search.ranking import Hit
from memory_app.search.task_ranking import ClearFit, ClearFits, Quota
from memory_app.text.embeddings import Vector

__all__ = ["ClearFit", "ClearFits", "Document", "Hit", "Index", "Neighbour", "Pair", "Quota"]


class Index(Generic[Key]):
    """Safe to share between threads. Keys break ties, so order does not depend on history.

    Any vector may be None, and words then decide. `only` and `without` apply before ranking: the
    result is that of an index which never held the other documents.
    """

    def __init__(self) -> None:
        self._corpus: Corpus[Key] = Corpus()
        self._lock = threading.Lock()
        self._last: tuple[object, Selection[Key]] | None = None

    def __len__(self) -> int:
        return len(self._corpus.slots)

    def __contains__(self, key: Key) -> bool:
        with self._lock:
            return key in self._corpus.slots

    def add(
        self, key: Key, document: Document, vector: Vector | None, phrases: Vector | None = None
    ) -> None:
        """Add the document, replacing any under the same key.

        The vectors are that of its statement, and the mean of those of its phrases.
        """
        with self._lock:
            self._corpus.add(key, document, vector, phrases)

    def remove(self, key: Key) -> None:
        with self._lock:
            self._corpus.remove(key)

    def search(
        self,
        query: str,
        vector: Vector | None,
        *,
        limit: int = 10,
        only: Collection[Key] | None = None,
        without: Collection[Key] = (),
    ) -> list[Hit[Key]]:
        """The documents that answer a query, best first; none if none is relevant."""
        with self._lock:
            return ranking.search(self._select(only, without), query, vector, limit)

    def for_task(
        self,
        task: str,
        vector: Vector | None,
        quotas: Sequence[Quota[Key]],
        *,
        clear_fits: ClearFits | None = None,
        without: Collection[Key] = (),
    ) -> list[Hit[Key]]:
        """What someone doing the task should know: the best of each quota.

        With `clear_fits`, a task that no document fits clearly finds nothing.
        """
        with self._lock:
            selection = self._select(None, without)
            return task_ranking.for_task(selection, task, vector, quotas, clear_fits)

    def for_error(
        self,
        error: str,
        vector: Vector | None,
        among: Collection[Key],
        *,
        limit: int,
        without: Collection[Key] = (),
    ) -> list[Hit[Key]]:
        """Those of these documents that are about the error. Usually none is."""
        with self._lock:
            selection = self._select(None, without)
            return task_ranking.for_error(selection, error, vector, among, limit)

    def suggestions(
        self, query: str, *, only: Collection[Key] | None = None, without: Collection[Key] = ()
    ) -> list[str]:
        """Other words to try when the query found nothing."""
        with self._lock:
            return queries.suggest(query, self._select(only, without))

    def neighbours(
        self,
        statement: str,
        vector: Vector | None,
        *,
        limit: int = 10,
        only: Collection[Key] | None = None,
        without: Collection[Key] = (),
    ) -> list[Neighbour[Key]]:
        """The documents that might repeat or contradict the statement, closest first."""
        with self._lock:
            selection = self._select(only, without)
            return neighbours.nearest(selection, statement, vector, limit)

    def close_pairs(self, *, only: Collection[Key] | None = None) -> list[Pair[Key]]:
        """Each document with its few closest, each pair once, closest first.

        This holds the index for seconds, so use one that serves no requests.
        """
        with self._lock:
            return neighbours.close_pairs(Selection(self._corpus, only, ()))

    def _select(self, only: Collection[Key] | None, without: Collection[Key]) -> Selection[Key]:
        """One request after another hides the same documents, so the last selection is kept."""
        if only is not None:
            return Selection(self._corpus, only, without)
        wanted = self._corpus.changes, frozenset(without)
        if self._last is None or self._last[0] != wanted:
            self._last = wanted, Selection(self._corpus, None, without)
        return self._last[1]
