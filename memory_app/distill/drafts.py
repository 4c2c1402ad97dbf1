"""What a distiller is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from memory_app.transcripts.events import Event

# Handoffs are drafted apart, and wait for their author instead of a lead.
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
RelationLabel = Literal["repeats", "refines", "contradicts"]


@dataclass(frozen=True, slots=True)
class Known:
    """An active note, a pending card or a rejected card, under its public id."""

    id: str
    statement: str
    rejected: bool = False
    rejection_reason: str = ""
    pending: bool = False
    paths: tuple[str, ...] = ()

    @property
    def is_note(self) -> bool:
        return not (self.rejected or self.pending)


def _nothing_known(text: str) -> Sequence[Known]:
    return ()


@dataclass(frozen=True, slots=True)
class Chunk:
    """New events to distill, after a few earlier ones that only give context."""

    events: Sequence[Event]
    earlier: Sequence[Event] = ()
    branch: str = ""
    nearest: Callable[[str], Sequence[Known]] = _nothing_known
    own_cards: Sequence[Known] = ()  # pending from this session, which may go on to amend them
    ending: Mapping[str, object] | None = None  # the state of the work, if a handoff is wanted
    source: str = ""  # "reviews", "history" or "docs", if the events are no conversation
    authors: Mapping[str, str] = field(default_factory=dict)  # of a source's posts, by event id


@dataclass(frozen=True, slots=True)
class Quote:
    event_id: str
    text: str


@dataclass(frozen=True, slots=True)
class Relation:
    """How a model judged a draft to stand to a note or card that it was shown.

    A draft that refines or contradicts it states the whole rule as it now stands.
    """

    known: Known
    label: RelationLabel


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
    target_id: str = ""  # the note that the operation changes; "retire" may name a pending card
    # Further passages that it rests on, such as the proposal that a "yes" agreed to.
    more_quotes: tuple[Quote, ...] = ()
    relations: tuple[Relation, ...] = ()
    high_risk: bool = False  # adds to what the high-risk patterns find, and never clears it
    guard: Mapping[str, list[str]] = field(default_factory=dict, hash=False)  # see `common.guards`
    warnings: tuple[str, ...] = ()  # sentences for the reviewer, about what code only suspects
    repeated_correction: bool = False  # the agent broke what this repeats, and was told again

    @property
    def quotes(self) -> tuple[Quote, ...]:
        return (Quote(self.event_id, self.quote), *self.more_quotes)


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
