"""Compare two statements: do they say the same, contradict each other, or both hold?

Two small logistic models ask whether the statements answer the same question and, if so, whether
their answers differ. `python -m training.pairs` fits them. Statements that plainly speak of
different things never reach them.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from memory_app.judging.pair_features import features
from memory_app.judging.repeats import is_repeat
from memory_app.judging.subjects import about_different_things

Label = Literal["duplicate", "contradiction", "compatible"]
# Each model's name, then each feature's weight.
Weights = Mapping[str, Mapping[str, float]]

WEIGHTS_FILE = Path(__file__).with_name("pair_weights.json")
# A contradiction blocks an approval, so it takes one of these: something a reviewer can see.
CONFLICTS = (
    "clash",
    "first word refused",
    "whole phrase refused",
    "name refused",
    "signs swapped",
    "rivals",
    "opposites",
    "numbers differ",
    "one swap",
    "only names swapped",
    "name respelled",
    "limit changed",
    "reordered",
)
# A wrong "duplicate" only prefills a form, while a missed one leaves two notes for one rule.
_DUPLICATE_BIAS = 1.5
_CONTRADICTION_BIAS = 1.2
# About the share of labelled pairs with different subjects that are compatible.
_SIBLING_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Comparison:
    label: Label
    confidence: float
    sure: bool = False  # a duplicate that is safe to fold with no person looking


def compare(a: str, b: str, similarity: float | None) -> Comparison:
    """`similarity` is the cosine of the two statements' vectors, or None without a model."""
    return compare_with(_shipped_weights(), a, b, similarity)


def compare_with(weights: Weights, a: str, b: str, similarity: float | None) -> Comparison:
    if is_repeat(a, b):
        return Comparison("duplicate", 1.0, sure=True)
    if about_different_things(a, b):
        return Comparison("compatible", _SIBLING_CONFIDENCE)
    found = features(a, b) | {"similarity": similarity or 0.0, "bias": 1.0}
    related = _chance(weights["related by words" if similarity is None else "related"], found)
    differ = _chance(weights["differ"], found)
    visible = any(found[name] >= 0.5 for name in CONFLICTS)
    scores: dict[Label, float] = {
        "compatible": 1 - related,
        "duplicate": _DUPLICATE_BIAS * related * (1 - differ),
        "contradiction": _CONTRADICTION_BIAS * related * differ * visible,
    }
    label = max(scores, key=scores.__getitem__)
    return Comparison(label, scores[label] / sum(scores.values()))


def _chance(weights: Mapping[str, float], found: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * found[name] for name, weight in weights.items())))


@cache
def _shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights
