"""Embeddings, each computed once and stored. Everything here also works without the model."""

import hashlib
import threading
from collections.abc import Iterable

import numpy as np
from django.conf import settings

from memory_app.batches import batches
from memory_app.recall.models import StoredVector
from memory_app.text.embedding_models import chosen_model
from memory_app.text.embeddings import Embedder, Vector, default_folder, load_embedder, mean_vector

_loaded: Embedder | None = None
_loading = threading.Lock()


def embedder() -> Embedder | None:
    """None if the model is turned off, not downloaded yet, or damaged."""
    global _loaded
    if not settings.MEMORY_EMBEDDINGS:
        return None
    _loaded = _loaded or load_embedder(default_folder())
    return _loaded


def embedder_if_ready() -> Embedder | None:
    """For a pull, which never waits: a model that is not loaded yet loads in the background."""
    if not settings.MEMORY_EMBEDDINGS:
        return None
    if _loaded is None and _loading.acquire(blocking=False):
        # No daemon: a process that exits while the model's native code runs in one aborts.
        threading.Thread(target=_load, name="model", daemon=False).start()
    return _loaded


def _load() -> None:
    try:
        embedder()
    finally:
        _loading.release()


def query_vector(text: str) -> Vector | None:
    """For a query or a task, which is never stored."""
    model = embedder()
    return model.embed(text) if model else None


def vector_for(*texts: str) -> Vector | None:
    """The stored vector, made now if need be. That is slow, so call it outside a transaction.

    Several texts share the mean of their vectors, which is stored under `together(texts)`.
    """
    text = together(texts)
    vector = stored_vectors([text]).get(text)
    if vector is None and (model := embedder()):
        vector = mean_vector([model.embed(each) for each in texts])
        row = StoredVector(model=model.name, digest=digest(text), data=vector.tobytes())
        StoredVector.objects.bulk_create([row], ignore_conflicts=True)
    return vector


def stored_vectors(texts: Iterable[str]) -> dict[str, Vector]:
    """By text, the vectors of those that have one."""
    if not settings.MEMORY_EMBEDDINGS:
        return {}
    by_digest = {digest(text): text for text in texts}
    rows = StoredVector.objects.filter(model=chosen_model().name).values_list("digest", "data")
    return {
        by_digest[key]: np.frombuffer(data, dtype=np.float32)
        for batch in batches(by_digest)
        for key, data in rows.filter(digest__in=batch)
    }


def together(texts: Iterable[str]) -> str:
    return "\n".join(texts)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
