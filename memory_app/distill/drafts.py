"""What a distiller is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from memory_app.transcripts.events import Event

# Handoffs are drafted by code, in a lane of their own.
NoteKind = Literal[
    "invariant",
    "decision",
    "fact",
    "environment",
    "rejected",
    "incident",
    "commitment",
    "workaround",
]
Kind = Literal[NoteKind, "handoff"]
Operation = Literal["add", "update", "supersede", "retire"]


@dataclass(frozen=True, slots=True)
class Known:
    """An existing note or a rejected candidate, under its public id."""

    id: str
    statement: str
    rejected: bool = False
    rejection_reason: str = ""


def _nothing_known(text: str) -> Sequence[Known]:
    return ()


@dataclass(frozen=True, slots=True)
class Chunk:
    """New events to distill, after a few earlier ones that only give context."""

    events: Sequence[Event]
    earlier: Sequence[Event] = ()
    branch: str = ""
    nearest: Callable[[str], Sequence[Known]] = _nothing_known


@dataclass(frozen=True, slots=True)
class Draft:
    """A candidate before it is stored. `quote` is verbatim from the event `event_id`."""

    statement: str
    kind: Kind
    topic: str
    quote: str
    event_id: str
    score: float  # 0 to 1: how likely a lead is to want it
    reason: str = ""
    paths: tuple[str, ...] = ()  # globs; none means the whole project
    branch_only: bool = False  # about this branch's unmerged work
    end_condition: str = ""  # in words, such as "until the v2 client ships"
    applies_when: tuple[str, ...] = ()
    needs_wording: bool = False
    explicit: bool = False  # the person asked for it to be remembered
    operation: Operation = "add"
    target_id: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    """What one model call cost."""

    model: str
    input_tokens: int
    output_tokens: int


class Distiller(Protocol):
    name: str
    chunk_characters: int  # the most event text that one chunk should hold

    def distill(self, chunk: Chunk) -> list[Draft]: ...
