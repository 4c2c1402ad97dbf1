"""Score sentences with the linear models that `python -m training.turns` fits."""

import math
from collections.abc import Collection
from functools import cache
from pathlib import Path

import numpy as np

from memory_app.distill.drafts import Kind
from memory_app.text.embeddings import Vector

WEIGHTS = Path(__file__).with_name("weights.npz")
BIAS = "bias"
KINDS: tuple[Kind, ...] = ("decision", "environment", "invariant", "rejected")

_STRENGTH = {"word": 0.7, "phrase": 0.4}
_USUAL_FEATURES = 30


def values(features: Collection[str]) -> dict[str, float]:
    """How much each feature counts. Words count less in a long sentence, or length would win."""
    damping = math.sqrt(_USUAL_FEATURES / max(len(features), _USUAL_FEATURES))
    found = {BIAS: 1.0}
    for name in sorted(features):
        family = name.partition(":")[0]
        found[name] = _STRENGTH[family] * damping if family in _STRENGTH else 1.0
    return found


class Classifier:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._rows = {str(name): row for row, name in enumerate(stored["features"])}
            self._words_alone: Vector = stored["words_alone"]
            self._words: Vector = stored["words"]
            self._meaning: Vector = stored["meaning"]
            self._kinds: Vector = stored["kinds"]
            self.embedder_name = str(stored["embedder"])

    def log_odds(self, features: Collection[str], vector: Vector | None = None) -> float:
        """That the sentence says something lasting."""
        if vector is None:
            return float(self._weigh(features, self._words_alone))
        return float(self._weigh(features, self._words) + vector @ self._meaning)

    def kind(self, features: Collection[str]) -> Kind:
        return KINDS[int(self._weigh(features, self._kinds).argmax())]

    def _weigh(self, features: Collection[str], weights: Vector) -> Vector:
        known = {self._rows[n]: value for n, value in values(features).items() if n in self._rows}
        return np.array(list(known.values()), dtype=np.float32) @ weights[list(known)]


@cache
def load_classifier() -> Classifier:
    return Classifier(WEIGHTS)
