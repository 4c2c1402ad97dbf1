"""Sentence vectors from a small local model. Callers fall back on words until it is there."""

import os
import re
import threading
from pathlib import Path

import numpy as np
import numpy.typing as npt
from platformdirs import user_cache_path

Vector = npt.NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
# The model was trained on short passages, and its cost grows with the square of the length.
MAX_TOKENS = 256
MAX_CHARACTERS = 8 * MAX_TOKENS
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
_LATIN = re.compile(r"[A-Za-z]")


class Embedder:
    name = MODEL

    def __init__(self, folder: Path) -> None:
        # Imported here so that processes which never embed do not pay for the runtime.
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # Requests and tasks already run side by side, and a spinning pool would starve them.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / WEIGHTS, options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()

    def embed(self, text: str) -> Vector:
        """The unit vector of the text's opening. One at a time: batching changes the result."""
        ids = np.array([self._token_ids(text)], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)

    def _token_ids(self, text: str) -> list[int]:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        opening = text[:MAX_CHARACTERS].encode(errors="replace").decode()
        *ids, closing = self._tokenizer.encode(opening, padding=None, truncation=None).ids
        return [*ids[: MAX_TOKENS - 1], closing]


_loaded: dict[Path, Embedder] = {}
_loading = threading.Lock()


def model_can_read(text: str) -> bool:
    """The model knows Latin script only. To it, any two Chinese sentences mean much the same."""
    opening = text[:MAX_CHARACTERS]
    return 2 * len(_OTHER_SCRIPT.findall(opening)) < len(_LATIN.findall(opening))


def default_folder() -> Path:
    return Path(os.environ.get("MEMORY_MODEL_DIR") or user_cache_path("memory-app") / "model")


def load_embedder(folder: Path) -> Embedder | None:
    """This process's embedder, or None until the model's files are in the folder."""
    with _loading:
        if folder not in _loaded and all((folder / n).is_file() for n in (WEIGHTS, TOKENIZER)):
            _loaded[folder] = Embedder(folder)
        return _loaded.get(folder)


def download_embedder(folder: Path) -> None:
    """Fetch whichever of the model's files are missing. Each appears whole or not at all."""
    from huggingface_hub import hf_hub_download

    for name in (TOKENIZER, WEIGHTS):
        if not (folder / name).is_file():
            hf_hub_download(MODEL, name, local_dir=folder)
