"""The search indexes of a catalogue. They are built on demand and then changed in place."""

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from memory_app.batches import batches
from memory_app.notes.models import Content, Revision
from memory_app.recall.catalogue import Catalogue, Counted
from memory_app.recall.items import with_revisions
from memory_app.recall.models import Phrases, StoredVector
from memory_app.recall.vectors import digest, stored_vectors, together
from memory_app.search.index import Document, Index

LATE_COMMITS = 20  # rows, by which one with a lower id may still appear
LONGEST_WAIT = 0.2  # seconds, for a pull behind another thread that is updating the index
QUICK_CHANGES = 200  # so few that indexing them is no wait to speak of


def document_of(content: Content, phrases: Sequence[str] = ()) -> Document:
    applies_when = list(dict.fromkeys([*content.applies_when, *phrases]))
    return Document(content.statement, content.reason, applies_when, content.topic, content.paths)


def with_phrases(revisions: Sequence[Revision]) -> list[Document]:
    """Each with the phrases that a model wrote for this wording of its note."""
    rows = Phrases.objects.filter(note__in=[revision.note_id for revision in revisions])
    written = {(row.note_id, row.fingerprint): row.phrases for row in rows}
    return [document_of(r, written.get((r.note_id or 0, r.fingerprint), ())) for r in revisions]


class _Embedded:
    """An index whose documents get their vectors as those come to be stored."""

    def __init__(self) -> None:
        self._index = Index[int]()
        self._lock = threading.RLock()
        self._unembedded: dict[int, tuple[str, Document]] = {}  # with the digest awaited
        self._last_vector = 0

    def _texts(self, document: Document) -> list[str]:
        return [document.statement]

    def _put(self, documents: dict[int, Document]) -> None:
        texts = {key: self._texts(document) for key, document in documents.items()}
        vectors = stored_vectors(chain(*texts.values()))
        for key, document in documents.items():
            self._index.add(key, document, *map(vectors.get, texts[key]))
            if missing := [text for text in texts[key] if text not in vectors]:
                self._unembedded[key] = digest(missing[0]), document
            else:
                self._unembedded.pop(key, None)

    def _drop(self, keys: Iterable[int]) -> None:
        for key in keys:
            self._index.remove(key)
            self._unembedded.pop(key, None)

    def _collect_vectors(self) -> None:
        if not self._unembedded or not settings.MEMORY_EMBEDDINGS:
            return
        recent = StoredVector.objects.filter(pk__gt=self._last_vector - LATE_COMMITS)
        arrived = dict(recent.values_list("digest", "pk"))
        ready = [(key, doc) for key, (name, doc) in self._unembedded.items() if name in arrived]
        for batch in batches(ready):
            self._put(dict(batch))
        self._last_vector = max(arrived.values(), default=0)


class NoteIndex(_Embedded):
    """The catalogue's notes, keyed by note."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue = catalogue
        self._warming = threading.Lock()
        self._last_phrases = catalogue.stamp.phrases or 0

    def current(self) -> Index[int]:
        """The index, however long it takes to catch up."""
        with self._lock:
            self._notice_phrases()
            while self._catalogue.unindexed:
                self._catch_up()
            self._collect_vectors()
        return self._index

    def if_ready(self) -> Index[int] | None:
        """The index, unless that means waiting: then it is built in the background."""
        if not self._far_behind and self._lock.acquire(timeout=LONGEST_WAIT):
            try:
                self._notice_phrases()
                if not self._far_behind:
                    return self.current()
            finally:
                self._lock.release()
        self.warm()
        return None

    def warm(self) -> None:
        # Another thread could not read what an open transaction has written.
        wanted = self._far_behind and not connection.in_atomic_block
        if wanted and self._warming.acquire(blocking=False):
            # No daemon: a process that exits while the model's native code runs in one aborts.
            threading.Thread(target=self._build, name="index", daemon=False).start()

    @property
    def _far_behind(self) -> bool:
        return len(self._catalogue.unindexed) > QUICK_CHANGES

    def _build(self) -> None:
        try:
            self.current()
        finally:
            connection.close()
            self._warming.release()

    def _texts(self, document: Document) -> list[str]:
        return list(filter(None, [document.statement, together(document.applies_when)]))

    def _notice_phrases(self) -> None:
        catalogue, latest = self._catalogue, self._catalogue.stamp.phrases or 0
        if latest != self._last_phrases:
            new = Phrases.objects.filter(pk__gt=self._last_phrases - LATE_COMMITS)
            note_pks = set(new.values_list("note", flat=True))
            with catalogue.lock:
                catalogue.unindexed |= note_pks & catalogue.items.keys()
            self._last_phrases = latest

    def _catch_up(self) -> None:
        catalogue = self._catalogue
        with catalogue.lock:
            changed = {pk: catalogue.items.get(pk) for pk in next(batches(catalogue.unindexed))}
        pairs = list(with_revisions(filter(None, changed.values())))
        for item, revision in pairs:
            item.set_words(revision)  # so that a hit costs no query
        keys, revisions = [item.note_pk for item, _ in pairs], [revision for _, revision in pairs]
        documents = dict(zip(keys, with_phrases(revisions), strict=True))
        self._drop(changed)
        self._put(documents)
        with catalogue.lock:
            catalogue.unindexed -= {pk for pk in changed if catalogue.items.get(pk) is changed[pk]}


class QueryIndex(_Embedded, Counted):
    """An index of whichever rows a query finds. It notices a changed row by one column."""

    def __init__(self, rows: QuerySet[Any], changes: str, read: Callable[[Any], Document]) -> None:
        super().__init__()
        self._rows, self._changes, self._read = rows, changes, read
        self._seen: dict[int, object] = {}

    def size(self) -> int:
        return len(self._seen)

    def current(self) -> Index[int]:
        with self._lock:
            found = dict(self._rows.values_list("pk", self._changes))
            self._drop(self._seen.keys() - found.keys())
            for batch in batches(pk for pk in found if self._seen.get(pk) != found[pk]):
                self._put({row.pk: self._read(row) for row in self._rows.filter(pk__in=batch)})
            self._seen = found
            self._collect_vectors()
        return self._index
