"""Which embedding model is used, and getting its files onto this machine."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

VARIABLE = "MEMORY_EMBEDDING_MODEL"
TOKENIZER = "tokenizer.json"
_SETTING = re.compile(
    r"(?P<repository>\w[\w.-]*/\w[\w.-]*)@(?P<revision>[0-9a-f]{40})"
    r"(?::(?P<weights>(?:\w[\w.-]*/)*\w[\w.-]*\.onnx))?",
    re.ASCII,
)


@dataclass(frozen=True)
class EmbeddingModel:
    """A sentence model on Hugging Face, in ONNX form, whose tokens' vectors are averaged."""

    repository: str
    revision: str
    weights: str = "onnx/model_quantized.onnx"
    sha256: Mapping[str, str] = field(default_factory=dict, compare=False)  # of files, if known

    @property
    def name(self) -> str:
        """Stored with each vector. The default's is as it was before models could be chosen."""
        if self == DEFAULT:
            return self.repository
        files = hashlib.sha256(self.weights.encode()).hexdigest()[:4]
        return f"{self.repository[:80]}@{self.revision[:12]}-{files}"

    def folder_in(self, models: Path) -> Path:
        return models if self == DEFAULT else models / self.name.replace("/", "--")

    def is_intact(self, folder: Path, file: str) -> bool:
        if file not in self.sha256:
            return True
        with (folder / file).open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self.sha256[file]

    def download(self, folder: Path, file: str) -> None:
        """The file appears, or replaces a damaged one, whole or not at all."""
        from huggingface_hub import hf_hub_download

        hf_hub_download(
            self.repository, file, revision=self.revision, local_dir=folder, force_download=True
        )


DEFAULT = EmbeddingModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    sha256={
        TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        EmbeddingModel.weights: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)


def chosen_model() -> EmbeddingModel:
    """Raises ValueError if the variable is wrong."""
    text = os.environ.get(VARIABLE, "").strip()
    if not text:
        return DEFAULT
    if not (found := _SETTING.fullmatch(text)):
        raise ValueError(
            f"{VARIABLE} must be OWNER/NAME@COMMIT or OWNER/NAME@COMMIT:FILE.onnx, with all 40 "
            f"digits of the commit so that every machine gets the same weights, not {text!r}."
        )
    model = EmbeddingModel(**{name: part for name, part in found.groupdict().items() if part})  # type: ignore[arg-type]
    return DEFAULT if model == DEFAULT else model
