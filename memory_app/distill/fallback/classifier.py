"""How much a sentence reads like a standing rule, by the weights that `python -m training` fits."""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from memory_app.distill.fallback.cues import cues, normalised
from memory_app.distill.fallback.sentences import Sentence

WEIGHTS = Path(__file__).with_name("weights.json")

_TOKEN = re.compile(r"[a-z]+(?:[./_-]\w+)+|[a-z]+|\d+|[,?!:]")
_WORD_STRENGTH = 0.7
_USUAL_FEATURES = 30
_LENGTH_PENALTY = 0.3  # each further sentence of a turn is one more chance of a false alarm


def log_odds(sentence: Sentence, turn: Sequence[Sentence]) -> float:
    weights, found = _weights(), features(sentence, turn)
    total = sum(weights.get(name, 0) * value for name, value in found.items())
    return total - _LENGTH_PENALTY * math.log(len(turn))


def features(sentence: Sentence, turn: Sequence[Sentence]) -> dict[str, float]:
    """Words count for less in a long sentence, or length would win."""
    words = {f"word:{word}" for word in _TOKEN.findall(normalised(sentence.text))}
    found = dict.fromkeys(cues(sentence.text, is_alone=len(turn) == 1), 1.0)
    damping = math.sqrt(_USUAL_FEATURES / max(len(words) + len(found), _USUAL_FEATURES))
    return found | dict.fromkeys(words, _WORD_STRENGTH * damping)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))
