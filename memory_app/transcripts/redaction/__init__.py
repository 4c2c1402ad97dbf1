"""Replace secrets in text, in time linear in its length, so that none is uploaded or stored.

A secret is told by its own shape (`provider_keys`), by its place in a URL, header or command
(`places`), by being assigned to a secret's name (`assignments`), or by looking random near such a
name (`nearby`).
"""

from memory_app.transcripts.redaction.assignments import NAMES, named_spans
from memory_app.transcripts.redaction.places import PLACES, placed_spans
from memory_app.transcripts.redaction.provider_keys import Span, aws_spans, key_spans
from memory_app.transcripts.redaction.randomness import random_values

REDACTED = "[REDACTED]"

_MOST_PASSES = 30
# A word's patterns run only if it occurs. Its rarest letter is sought first, because `in` finds one
# character many times faster than a word.
_BY_FREQUENCY = " etaoinsrlcdupmhfgbyvwk-@"
_WORDS = [(max(word, key=_BY_FREQUENCY.index), word) for word in dict.fromkeys([*NAMES, *PLACES])]


def redact(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED]`. Redacting again changes nothing."""
    # Taking out a long secret can bring another random value within reach of a name.
    for _ in range(_MOST_PASSES):
        if not (spans := secret_spans(text)) or (shorter := _replaced(text, spans)) == text:
            break
        text = shorter
    return text


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order. Spans may overlap."""
    if len(text) < 8:
        return []
    # One byte to a character, so that offsets carry over, and `translate` is fast.
    data = text.encode("ascii", "replace")
    lowered = data.lower()
    searched = lowered.decode()  # `in` is several times faster on short text than on bytes
    spans = key_spans(data, searched)
    if randoms := random_values(data):
        # Most texts hold none, and compiling this module's patterns would delay every prompt.
        from memory_app.transcripts.redaction.nearby import nearby_spans

        spans += [*nearby_spans(text, randoms), *aws_spans(data, searched)]
    for letter, word in _WORDS:
        if letter in searched and word in searched:
            if word in NAMES:
                spans += named_spans(word, data, lowered)
            if word in PLACES:
                spans += placed_spans(word, data, lowered)
    return sorted(spans)


def _replaced(text: str, spans: list[Span]) -> str:
    pieces = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
