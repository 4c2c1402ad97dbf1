"""Events in, drafts out."""

import re

from memory_app.distill.drafts import Chunk, Draft, Kind
from memory_app.distill.topics import suggest_topic
from memory_app.distill.wording import applies_when, tidy
from memory_app.language.embeddings import Embedder

_RULE = re.compile(r"\b(never|always|must|remember that|we use|we don'?t|we decided)\b", re.I)
_WORKAROUND = re.compile(r"\b(workaround|for now|temporarily)\b", re.I)


class LocalDistiller:
    name = "local"
    chunk_characters = 200_000

    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder

    def distill(self, chunk: Chunk) -> list[Draft]:
        drafts = []
        for event in chunk.events:
            if event.role != "human":
                continue
            for quote in re.split(r"(?<=[.!?])\s+|\n", event.text):
                kind: Kind = "workaround" if _WORKAROUND.search(quote) else "invariant"
                if len(quote) < 300 and (kind == "workaround" or _RULE.search(quote)):
                    statement = tidy(quote)
                    topic = suggest_topic(statement, kind)
                    phrases = applies_when(statement)
                    drafts.append(Draft(statement, kind, topic, quote, event.id, 0.5, applies_when=phrases))
        return drafts[:5]
