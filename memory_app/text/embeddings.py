"""Sentence vectors from a small local model. Callers fall back on words until it is there."""

import logging
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from platformdirs import user_cache_path

from memory_app.text.embedding_models import DEFAULT, TOKENIZER, EmbeddingModel, chosen_model

logger = logging.getLogger(__name__)

Vector = npt.NDArray[np.float32]

# The model was trained on short passages, and its cost grows with the square of the length.
MAX_TOKENS = 256
MAX_CHARACTERS = 8 * MAX_TOKENS
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
_LATIN = re.compile(r"[A-Za-z]")


class Damaged(Exception):
    """Its one argument is the name of the model's file that cannot be used."""


class Embedder:
    def __init__(self, models: Path, model: EmbeddingModel = DEFAULT) -> None:
        # Imported here so that processes which never embed do not pay for the runtime.
        import onnxruntime
        from tokenizers import Tokenizer

        self.name, folder = model.name, model.folder_in(models)
        options = onnxruntime.SessionOptions()
        # Requests and tasks already run side by side, and a spinning pool would starve them.
        options.intra_op_num_threads = 1
        with _reading(model, folder, model.weights) as path:
            self._session = onnxruntime.InferenceSession(
                path, options, providers=["CPUExecutionProvider"]
            )
        self._inputs = [each.name for each in self._session.get_inputs()]
        with _reading(model, folder, TOKENIZER) as path:
            self._tokenizer = Tokenizer.from_file(str(path)).compile()

    def embed(self, text: str) -> Vector:
        """The unit vector of the text's opening. One at a time: batching changes the result."""
        ids = np.array([self._token_ids(text)], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].mean(
            axis=0
        )
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)

    def _token_ids(self, text: str) -> list[int]:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        opening = text[:MAX_CHARACTERS].encode(errors="replace").decode()
        *ids, closing = self._tokenizer.encode(opening, padding=None, truncation=None).ids
        return [*ids[: MAX_TOKENS - 1], closing]


@contextmanager
def _reading(model: EmbeddingModel, folder: Path, file: str) -> Iterator[Path]:
    try:
        if not model.is_intact(folder, file):
            raise ValueError("its digest differs from the pinned one")
        yield folder / file
    except Exception as error:  # each library has errors of its own
        logger.warning("%s is damaged, so words alone serve: %s", folder / file, error)
        raise Damaged(file) from error


class _Attempt(NamedTuple):
    files: object  # which files were tried, with their sizes and times
    embedder: Embedder | None = None
    damaged: str = ""


_latest = _Attempt(None)
_loading = threading.Lock()


def mean_vector(vectors: Sequence[Vector]) -> Vector:
    total = np.sum(vectors, axis=0)
    return np.asarray(total / np.linalg.norm(total), dtype=np.float32)


def knows_only_english() -> bool:
    """Whoever chooses another model is trusted to have chosen one for the team's language."""
    return chosen_model() == DEFAULT


def model_can_read(text: str) -> bool:
    """The default knows Latin script only: to it, any two Chinese sentences mean much the same."""
    if not knows_only_english():
        return True
    opening = text[:MAX_CHARACTERS]
    return 2 * len(_OTHER_SCRIPT.findall(opening)) < len(_LATIN.findall(opening))


def default_folder() -> Path:
    return Path(os.environ.get("MEMORY_MODEL_DIR") or user_cache_path("memory-app") / "model")


def load_embedder(models: Path) -> Embedder | None:
    """This process's embedder, or None until the model's files are there and sound."""
    return _attempt(models).embedder


def damaged_file(models: Path) -> Path | None:
    damaged = _attempt(models).damaged
    return chosen_model().folder_in(models) / damaged if damaged else None


def download_embedder(models: Path) -> None:
    """Fetch whichever of the model's files are missing or damaged."""
    model = chosen_model()
    folder = model.folder_in(models)
    for file in (model.weights, TOKENIZER):
        if not (folder / file).is_file():
            model.download(folder, file)
    # Loading stops at the first damaged file, and tries them in this order.
    for file in (model.weights, TOKENIZER):
        if _attempt(models).damaged == file:
            model.download(folder, file)


def _attempt(models: Path) -> _Attempt:
    """Loads again only when the files have changed."""
    global _latest
    model = chosen_model()
    paths = [model.folder_in(models) / file for file in (model.weights, TOKENIZER)]
    try:
        files = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    except OSError:
        return _Attempt(None)
    with _loading:
        if _latest.files != files:
            try:
                _latest = _Attempt(files, Embedder(models, model))
            except Damaged as error:
                _latest = _Attempt(files, damaged=str(error))
        return _latest
