"""What the model is shown of a session, and the shape of its answer."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, Literal

from memory_app.distill.checks import speaker
from memory_app.distill.drafts import Chunk, Known, NoteKind, RelationLabel
from memory_app.distill.llm.asking import Answer, AnyCase
from memory_app.transcripts.events import Event

_MOST_KNOWN = 30
_MOST_SEARCHES = 60  # for one call; each embeds a passage
_PASSAGE = 400  # characters; a rule is lost in the vector of a longer text


class CitedPassage(Answer):
    event: int
    quote: str


class Related(Answer):
    id: str
    relation: AnyCase[Literal[RelationLabel, "withdraws"]]


class DraftedGuard(Answer):
    commands: list[str]
    paths: list[str]
    text: list[str]


class Lesson(Answer):
    # The evidence and the comparison come first, so the statement is written with them in view.
    event: int
    quote: str
    more_quotes: list[CitedPassage]
    related: list[Related]
    repeated_correction: bool
    statement: str
    reason: str
    kind: AnyCase[NoteKind]
    topic: str
    paths: list[str]
    applies_when: list[str]
    end_condition: str
    branch_only: bool
    explicit: bool
    high_risk: bool
    guard: DraftedGuard | None
    confidence: AnyCase[Literal["low", "medium", "high"]]


class UnfinishedWork(Answer):
    event: int
    objective: str
    open_items: list[str]
    pick_up: str


class Lessons(Answer):
    lessons: list[Lesson]
    left_out: int
    handoff: UnfinishedWork | None

    @classmethod
    def described(cls) -> str:
        """An outline is a quarter of the schema's length, and this is sent for every session."""
        schema = cls.model_json_schema()
        return f"\nAnswer with one JSON object, with every field:\n{_outline(schema, schema)}"


def _outline(part: Mapping[str, Any], schema: Mapping[str, Any]) -> str:
    if "$ref" in part:
        return _outline(schema["$defs"][part["$ref"].rpartition("/")[2]], schema)
    if "anyOf" in part:
        return "|".join(_outline(choice, schema) for choice in part["anyOf"])
    if "enum" in part:
        return "|".join(f'"{choice}"' for choice in part["enum"])
    if "items" in part:
        return f"[{_outline(part['items'], schema)}]"
    fields = [f'"{name}":{_outline(f, schema)}' for name, f in part.get("properties", {}).items()]
    return f"{{{','.join(fields)}}}" if fields else str(part["type"])


@dataclass(frozen=True, slots=True)
class Prompt:
    """The input of one call. Events and notes get short labels, since long ids invite slips."""

    data: dict[str, object]
    events: dict[int, Event]
    known: dict[str, Known]


def prompt_for(chunk: Chunk, context_characters: int) -> Prompt:
    earlier = _context(chunk.earlier, context_characters)
    events = dict(enumerate([*earlier, *chunk.events], start=1))
    known = {f"m{number}": item for number, item in enumerate(_known(chunk), start=1)}
    steps = [
        _step(number, event, chunk.authors.get(event.id, "")) for number, event in events.items()
    ]
    data = {
        "branch": chunk.branch,
        "memory": [_item(label, item) for label, item in known.items()],
        "earlier": steps[: len(earlier)],
        "events": steps[len(earlier) :],
        "ending": chunk.ending,
    }
    return Prompt(_filled(data), events, known)


def _known(chunk: Chunk) -> list[Known]:
    """The session's own cards, then each passage's nearest, then each one's second nearest..."""
    rankings = map(chunk.nearest, islice(_passages(chunk.events), _MOST_SEARCHES))
    nearest = filter(None, chain.from_iterable(zip_longest(*rankings)))
    distinct = {item.id: item for item in chain(chunk.own_cards, nearest)}
    return list(distinct.values())[: len(chunk.own_cards) + _MOST_KNOWN]


def _passages(events: Sequence[Event]) -> Iterator[str]:
    """People's words first. The others name the subject when a person says only "not that"."""
    said = [textwrap.wrap(event.text, _PASSAGE) for event in events if speaker(event) == "human"]
    yield from filter(None, chain.from_iterable(zip_longest(*said)))
    for event in events:
        if event.role == "assistant" or event.ok is False:
            yield f"{event.command} {event.text}"[:_PASSAGE]


def _context(earlier: Sequence[Event], characters: int) -> list[Event]:
    """The last of what was said. Tool output would crowd out the turn that "that" refers to."""
    kept: list[Event] = []
    for event in reversed(earlier):
        if speaker(event) != "tool" and event.text and characters > 0:
            text = event.text[-characters:]
            kept.insert(0, Event(event.id, speaker(event), text))
            characters -= len(text)
    return kept


def _item(label: str, item: Known) -> dict[str, object]:
    fields = {
        "id": label,
        "is": "note" if item.is_note else "pending" if item.pending else "rejected",
        "statement": item.statement,
        "paths": item.paths,
        "rejected_because": item.rejection_reason,
    }
    return _filled(fields)


def _step(number: int, event: Event, author: str) -> dict[str, object]:
    fields = {
        "event": number,
        "role": speaker(event),
        "author": author,
        "tool": event.tool if speaker(event) == "human" or not event.command else "",
        "command": event.command,
        "edited": event.paths,
        "ok": event.ok,
        "stopped_by_person": event.signal,
        "text": event.text,
    }
    return _filled(fields)


def _filled(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value or value is False}
