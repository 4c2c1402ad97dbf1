"""Upkeep: at start-up, by the periodic task, and after a purge."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F, Q
from django.utils import timezone

from memory_app.batches import BATCH, batches
from memory_app.notes.models import Candidate, Note, Publication, Reference, Revision
from memory_app.recall.catalogue import catalogue_of, reset_caches
from memory_app.recall.entities import read_entities
from memory_app.recall.indexes import NoteIndex, with_phrases
from memory_app.recall.models import (
    Entity,
    EntityCursor,
    Phrases,
    Receipt,
    ServedOnce,
    StoredVector,
    Told,
)
from memory_app.recall.transcripts import compact_index
from memory_app.recall.vectors import digest, embedder, together, vector_for
from memory_app.teams.models import Project
from memory_app.text.embeddings import default_folder, download_embedder

logger = logging.getLogger(__name__)

RECEIPTS_KEPT = timedelta(days=90)
IN_USE_FOR = timedelta(days=14)


def warm_up() -> None:
    """Load what a web process will need, in the background, before the first agent asks."""
    # No daemon: a process that exits while the model's native code runs in one aborts.
    threading.Thread(target=_load_projects, name="warm-up", daemon=False).start()


def _load_projects() -> None:
    lately = Q(memberships__last_pull_at__gt=timezone.now() - IN_USE_FOR)
    try:
        catalogues = [catalogue_of(p) for p in Project.objects.filter(lately).distinct()]
        embedder()
        for catalogue in catalogues:
            catalogue.part(NoteIndex).current()
    except DatabaseError as error:
        logger.warning("Notes will load at the first request instead: %s", error)
    finally:
        connection.close()


def download_model() -> None:
    """Fetch the embedding model if it is wanted and absent. Network errors are the caller's."""
    if settings.MEMORY_EMBEDDINGS:
        download_embedder(default_folder())


def embed_missing(seconds: float = 10) -> bool:
    """Embed notes, references and pending candidates for about this long. True if more remain."""
    deadline = time.monotonic() + seconds
    if not (model := embedder()):
        return False
    stored = StoredVector.objects.filter(model=model.name).values_list("digest", flat=True)
    have = set(stored)
    for texts in chain(zip(_statements()), _phrases()):
        if digest(together(texts)) not in have:
            vector_for(*texts)
            if time.monotonic() > deadline:
                return True
    return False


def _statements() -> Iterator[str]:
    pending = Candidate.objects.filter(status=Candidate.Status.PENDING)
    return chain(
        Publication.objects.live().values_list("revision__statement", flat=True),
        Reference.objects.values_list("statement", flat=True),
        pending.values_list("statement", flat=True),
    )


def _phrases() -> Iterator[Sequence[str]]:
    live = Revision.objects.filter(pk__in=Publication.objects.live().values("revision"))
    with_any = live.filter(~Q(applies_when=[]) | Q(note__phrases__isnull=False))
    for batch in batches(with_any.values_list("pk", flat=True)):
        documents = with_phrases(list(Revision.objects.filter(pk__in=batch)))
        yield from (document.applies_when for document in documents if document.applies_when)


def tidy() -> None:
    """Prune old receipts, and read new notes for entities."""
    prune_receipts()
    for project in Project.objects.all():
        read_entities(project)


def prune_receipts() -> None:
    """Delete old receipts, keeping only the fact that their notes were served."""
    cutoff = timezone.now() - RECEIPTS_KEPT
    while old := list(Receipt.objects.filter(at__lt=cutoff).order_by("pk")[:BATCH]):
        for ids in batches({note_id for receipt in old for note_id in receipt.note_ids}):
            notes = Note.objects.filter(public_id__in=ids)
            # One to a commit, since holding several notes could deadlock with a decision.
            for note in notes.exclude(pk__in=ServedOnce.objects.values("note")).only("pk"):
                ServedOnce.objects.get_or_create(note=note)
        Receipt.objects.filter(pk__in=[receipt.pk for receipt in old]).delete()
    Told.objects.filter(at__lt=cutoff).delete()


def forget() -> None:
    """After text was rewritten in place: drop all that was derived from it, in every process."""
    Phrases.objects.exclude(fingerprint=F("note__revision__fingerprint")).delete()
    # Drafts that were never saved have vectors too, so keep only those of a stored statement.
    stray = set(StoredVector.objects.values_list("digest", flat=True))
    for rows in (Candidate.objects.all(), Revision.objects.all(), Reference.objects.all()):
        stray.difference_update(map(digest, rows.values_list("statement", flat=True).iterator()))
    stray.difference_update(digest(together(phrases)) for phrases in _phrases())
    for digests in batches(stray):
        StoredVector.objects.filter(digest__in=digests).delete()
    EntityCursor.objects.all().delete()
    Entity.objects.all().delete()
    compact_index()
    reset_caches()
