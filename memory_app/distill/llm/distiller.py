"""Distill a chunk in one structured pass of a language model."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace

from memory_app.common.globs import clean_glob
from memory_app.distill.checks import speaker, verified
from memory_app.distill.chunks import size, split
from memory_app.distill.drafts import Chunk, Draft
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.errors import TooLong
from memory_app.distill.llm.prompt import INSTRUCTIONS, MOST_OPERATIONS, Proposal, Proposals, shown
from memory_app.distill.topics import suggest_topic
from memory_app.text.strings import one_line

logger = logging.getLogger(__name__)

_SMALLEST_CHUNK = 500  # characters; below this, what overflows is not the session
_LONGEST_SENTENCE = 500
_TOPIC = re.compile(r"[a-z0-9][a-z0-9-]{0,23}/[a-z0-9][a-z0-9-]{0,54}")
_CONFIDENCE = {"low": 0.4, "medium": 0.65, "high": 0.85}
_TRUST = {"human": 1.0, "tool": 0.8, "assistant": 0.6}


class LLMDistiller:
    name = "llm"

    def __init__(self, model: Model) -> None:
        self._model = model
        self.chunk_characters = model.backend.settings.chunk_characters

    def distill(self, chunk: Chunk) -> list[Draft]:
        """Verified drafts for the whole chunk, or a ModelError and none: never a part of it."""
        if not any(map(size, chunk.events)):
            return []
        return self._distill(chunk, context=self.chunk_characters // 6)

    def _distill(self, chunk: Chunk, context: int) -> list[Draft]:
        try:
            answer = self._model.ask(INSTRUCTIONS, shown(chunk, context), Proposals)
        except TooLong:
            parts = list(_halves(chunk))
            if len(parts) < 2:
                raise
            return [draft for part in parts for draft in self._distill(part, context // 2)]
        return verified(_drafts(answer, chunk), chunk)[:MOST_OPERATIONS]


def _halves(chunk: Chunk) -> Iterator[Chunk]:
    earlier = list(chunk.earlier)
    # A little over half, since parts end at an event and would otherwise leave a small third.
    characters = max(sum(map(size, chunk.events)) * 3 // 5, _SMALLEST_CHUNK)
    for events in split(chunk.events, characters):
        yield replace(chunk, events=events, earlier=earlier)
        earlier = [*earlier, *events]


def _drafts(answer: Proposals, chunk: Chunk) -> Iterator[Draft]:
    for proposal in answer.operations:
        try:
            yield _draft(proposal, chunk)
        except ValueError:
            logger.info("Dropped a draft: its event, length or scope is out of bounds.")


def _draft(proposal: Proposal, chunk: Chunk) -> Draft:
    if not 1 <= proposal.event <= len(chunk.events):
        raise ValueError("No such event.")
    event = chunk.events[proposal.event - 1]
    statement = _sentence(proposal.statement)
    paths = tuple(dict.fromkeys(map(clean_glob, proposal.paths)))
    topic = proposal.topic.strip().lower()
    return Draft(
        statement=statement,
        kind=proposal.kind,
        topic=topic if _TOPIC.fullmatch(topic) else suggest_topic(statement, proposal.kind, paths),
        quote=proposal.quote,
        event_id=event.id,
        score=_CONFIDENCE[proposal.confidence] * _TRUST[speaker(event)],
        reason=_sentence(proposal.reason),
        paths=paths,
        branch_only=proposal.branch_only and bool(chunk.branch),
        end_condition=_sentence(proposal.end_condition),
        applies_when=tuple(filter(None, map(_sentence, proposal.applies_when[:3]))),
        explicit=proposal.explicit,
        operation=proposal.operation,
        target_id=proposal.target_id.strip(),
    )


def _sentence(text: str) -> str:
    if len(text) > _LONGEST_SENTENCE:
        raise ValueError("Too long for one sentence.")
    return one_line(text)
