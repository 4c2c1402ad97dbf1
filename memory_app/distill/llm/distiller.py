"""Read a chunk with a language model: its lessons, how they stand to memory, and a handoff."""

import re
from dataclasses import dataclass, field, replace

from memory_app.distill.checks import verified
from memory_app.distill.chunks import size, split
from memory_app.distill.drafts import Chunk, Draft, Operation, Quote, Relation
from memory_app.distill.handoffs import Unfinished
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.errors import TooLong
from memory_app.distill.llm.instructions import INSTRUCTIONS
from memory_app.distill.llm.prompt import Lesson, Lessons, Prompt, prompt_for
from memory_app.distill.llm.selection import selected_with_places, worth_a_call
from memory_app.distill.llm.source_instructions import SOURCE_INSTRUCTIONS
from memory_app.distill.topics import suggest_topic
from memory_app.text.strings import one_line

_SMALLEST_CHUNK = 500  # characters; below this, what overflows is not the session
_CONTEXT = 4000  # characters of earlier turns
_LONGEST_STATEMENT, _LONGEST_REASON, _LONGEST_PHRASE = 2000, 1000, 300  # what a note can hold
_MOST_QUOTES = 20
_TOPIC = re.compile(r"[a-z0-9][a-z0-9-]{0,23}/[a-z0-9][a-z0-9-]{0,54}")
_CONFIDENCE = {"low": 0.4, "medium": 0.65, "high": 0.85}
_OPERATIONS: dict[str, Operation] = {"refines": "update", "contradicts": "supersede"}


@dataclass(slots=True)
class Reading:
    drafts: list[Draft] = field(default_factory=list)
    left_out: int = 0  # lessons for which an answer had no room
    saw_ending: bool = False
    unfinished: Unfinished | None = None


class LLMDistiller:
    name = "llm"

    def __init__(self, model: Model) -> None:
        self._model = model
        self.chunk_characters = model.backend.settings.chunk_characters

    def distill(self, chunk: Chunk) -> list[Draft]:
        return self.read(chunk).drafts

    def read(self, chunk: Chunk) -> Reading:
        """Verified drafts for the whole chunk, or a ModelError and none: never a part of it."""
        reading = Reading()
        sent = chunk if chunk.source else _selection(chunk)  # a source holds nothing routine
        self._read_in_parts(sent, self.chunk_characters, reading)
        reading.drafts = verified(reading.drafts, chunk)
        return reading

    def _read_in_parts(self, chunk: Chunk, characters: int, reading: Reading) -> None:
        parts, earlier = list(split(chunk.events, characters)), list(chunk.earlier)
        for events in parts:
            ending = chunk.ending if events is parts[-1] else None
            part = replace(chunk, events=events, earlier=earlier, ending=ending)
            earlier = [*earlier, *events]
            if not worth_a_call(events):
                continue
            try:
                self._ask(prompt_for(part, min(characters // 4, _CONTEXT)), part, reading)
            except TooLong:
                # Over half, since parts end at an event and would otherwise leave a small third.
                smaller = min(sum(map(size, events)), characters) * 3 // 5
                if smaller < _SMALLEST_CHUNK:
                    raise
                self._read_in_parts(part, smaller, reading)

    def _ask(self, prompt: Prompt, chunk: Chunk, reading: Reading) -> None:
        instructions = SOURCE_INSTRUCTIONS.get(chunk.source, INSTRUCTIONS)
        answer = self._model.ask(instructions, prompt.data, Lessons)
        reading.drafts += [_draft(lesson, prompt, chunk.branch) for lesson in answer.lessons]
        reading.left_out += min(max(answer.left_out, 0), sum(map(size, chunk.events)))
        reading.saw_ending = chunk.ending is not None
        if reading.saw_ending and (work := answer.handoff):
            asked_in = _event_id(prompt, work.event)
            reading.unfinished = Unfinished(work.objective, work.open_items, work.pick_up, asked_in)


def _selection(chunk: Chunk) -> Chunk:
    """Made of both lists at once, since a new turn may answer the last of the earlier ones."""
    chosen = list(selected_with_places([*chunk.earlier, *chunk.events]))
    earlier = [event for place, event in chosen if place < len(chunk.earlier)]
    return replace(chunk, earlier=earlier, events=[event for _, event in chosen[len(earlier) :]])


def _draft(lesson: Lesson, prompt: Prompt, branch: str) -> Draft:
    statement, topic = one_line(lesson.statement), lesson.topic.strip().lower()
    phrases = (one_line(phrase)[:_LONGEST_PHRASE] for phrase in lesson.applies_when[:3])
    draft = Draft(
        statement=statement[:_LONGEST_STATEMENT],
        needs_wording=len(statement) > _LONGEST_STATEMENT,
        kind=lesson.kind,
        topic=topic if _TOPIC.fullmatch(topic) else suggest_topic(statement, lesson.kind),
        quote=lesson.quote,
        event_id=_event_id(prompt, lesson.event),
        more_quotes=tuple(
            Quote(_event_id(prompt, passage.event), passage.quote)
            for passage in lesson.more_quotes[:_MOST_QUOTES]
        ),
        score=_CONFIDENCE[lesson.confidence],
        reason=one_line(lesson.reason)[:_LONGEST_REASON],
        paths=tuple(filter(str.strip, lesson.paths)),
        branch_only=lesson.branch_only and bool(branch),
        end_condition=one_line(lesson.end_condition)[:_LONGEST_PHRASE],
        applies_when=tuple(filter(None, phrases)),
        explicit=lesson.explicit,
        high_risk=lesson.high_risk,
        guard=lesson.guard.model_dump() if lesson.guard else {},
        repeated_correction=lesson.repeated_correction,
    )
    return _related(draft, lesson, prompt)


def _related(draft: Draft, lesson: Lesson, prompt: Prompt) -> Draft:
    """Amending a note is a change to that note. Only what the model was shown can be named."""
    relations = []
    for related in lesson.related:
        known = prompt.known.get(related.id.strip())
        if related.relation == "withdraws":
            # The statement is what was taken back, so it must never be proposed as new.
            withdrawn = (Relation(known, "contradicts"),) if known else ()
            target_id = known.id if known else ""
            return replace(draft, operation="retire", target_id=target_id, relations=withdrawn)
        if known:
            relations.append(Relation(known, related.relation))
    draft = replace(draft, relations=tuple(relations))
    to_notes = [relation for relation in relations if relation.known.is_note]
    if not to_notes or any(relation.label == "repeats" for relation in to_notes):
        return draft
    changed = min(to_notes, key=lambda relation: relation.label != "contradicts")
    return replace(draft, operation=_OPERATIONS[changed.label], target_id=changed.known.id)


def _event_id(prompt: Prompt, number: int) -> str:
    return prompt.events[number].id if number in prompt.events else ""
