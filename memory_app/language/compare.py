"""Compare two statements: do they say the same, contradict each other, or both hold?"""

from dataclasses import dataclass
from typing import Literal

from memory_app.language.claims import read_claim
from memory_app.language.pair_features import features
from memory_app.language.repeats import is_repeat

Label = Literal["duplicate", "contradiction", "compatible"]


@dataclass(frozen=True)
class Comparison:
    label: Label
    confidence: float
    sure: bool = False  # a duplicate that is safe to fold with no person looking


def compare(a: str, b: str, similarity: float | None) -> Comparison:
    """`similarity` is the cosine of the two statements' vectors, or None without a model."""
    first, second = read_claim(a), read_claim(b)
    if is_repeat(first, second):
        return Comparison("duplicate", 1.0, sure=True)
    found = features(first, second)
    close = found["covers one"] if similarity is None else similarity
    changed = found["rivals"] or found["numbers differ"] or found["one swap of code"]
    if close > 0.5 and (found["full clash"] or (changed and not found["labels differ"])):
        return Comparison("contradiction", close)
    if close > 0.7 and not found["both have own code"]:
        return Comparison("duplicate", close)
    return Comparison("compatible", 1 - close / 2)
