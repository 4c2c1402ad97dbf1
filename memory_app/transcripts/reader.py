"""What all readers share: ids, origins, pairing calls with results, privacy and resuming."""

import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

from memory_app.transcripts import cleaning
from memory_app.transcripts.events import (
    ASK_USER,
    PERSONS_TOOLS,
    SCRIPT,
    Event,
    NotATranscript,
    Role,
    Session,
    Signal,
)
from memory_app.transcripts.paths import checkout_containing, repository_path
from memory_app.transcripts.private_text import asks_for_privacy
from memory_app.transcripts.records import (
    Record,
    command_of,
    digest,
    edited_paths,
    mapping,
    patched_paths,
    string,
)
from memory_app.transcripts.review_comments import plan_comments
from memory_app.transcripts.turns import Turns

MAX_UPLOADED_SECRET_NAMES = 200_000  # real transcripts hold a few hundred in a megabyte
_MAX_OPEN_CALLS = 200
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")


@dataclass
class Reader:
    """Turns one file's records into events. A subclass defines `recognises` and `read`.

    Fields hold JSON values only: they are saved in a cursor, and reading resumes from them.
    """

    agent: ClassVar[str]
    # Matches the start of lines that are frequent and of no use, to spare parsing them.
    # It is only a short cut: `read` must ignore those records too.
    noise: ClassVar[re.Pattern[str] | None] = None

    name: str  # of the file
    on_disk: bool = False  # the file is at `name`, so its checkout may be on this machine too
    session_id: str = ""
    branch: str = ""
    remote: str = ""
    cwd: str = ""  # where the session began
    root: str = ""
    ended: bool = False
    private: bool = False
    parent: str = ""
    anchor: str = ""  # with `position`, identifies a step that has no id of its own
    position: int = 0
    calls: dict[str, list[Any]] = field(default_factory=dict)  # awaiting their results
    scripted: bool = False  # a program sends the prompts, so they are nobody's word
    saved_turns: Record = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.turns, self.saved_turns = Turns(**self.saved_turns), {}
        self.rewound: list[str] = []
        self.events: dict[str, Event] = {}
        self.finished: list[Session] = []
        self.heeds_privacy = True  # false only to fingerprint a private session's steps
        self.skipped = 0
        self.secret_names = 0
        self.weight = 0  # roughly the bytes that the events not yet taken occupy

    @staticmethod
    def recognises(record: Record) -> bool:
        raise NotImplementedError

    def read(self, record: Record) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The file has ended: add any event that was waiting for a later record."""

    @staticmethod
    def parent_files(path: Path, parent: str) -> Iterable[Path]:
        """Where the session `parent` is kept, given the transcript of a sub-agent or fork."""
        return ()

    def feed(self, record: object) -> None:
        if not isinstance(record, dict):
            self.skipped += 1
            return
        try:
            self.read(record)
        except (AttributeError, LookupError, TypeError, RecursionError):
            # A field is missing or of another type: a record that we do not know.
            self.skipped += 1

    def begin(self, session_id: str) -> None:
        """Start a further session in the same file."""
        if self.events or self.private:
            self.finished.append(self._session())
        self.session_id, self.anchor, self.position = session_id, "", 0
        self.private = self.ended = False
        self.calls.clear()
        self.turns = Turns()

    def take(self) -> list[Session]:
        """The sessions so far, with the events added since the last call."""
        sessions, self.finished, self.weight = self.finished, [], 0
        if self.events or self.private or (self.session_id and not sessions):
            sessions.append(self._session())
        return sessions

    def state(self) -> Record:
        state = {item.name: deepcopy(getattr(self, item.name)) for item in fields(self)}
        for call in state["calls"].values():
            call[1] = cleaning.clean_text(call[1], cleaning.COMMAND_LIMIT)
        return state | {"saved_turns": vars(self.turns.recent())}

    def locate(self, cwd: object, root: object = "") -> None:
        """Note where the session began. Later changes of folder do not move the repository."""
        if not self.cwd and string(cwd):
            self.cwd = string(cwd)
            found = checkout_containing(self.cwd) if self.on_disk else ""
            self.root = string(root) or found or self.cwd

    def add(
        self,
        role: Role,
        text: str,
        *,
        id: object = None,
        at: object = None,
        tool: str = "",
        command: str = "",
        ok: bool | None = None,
        paths: Sequence[str] = (),
        signal: Signal = "",
    ) -> Event | None:
        """Add a cleaned event, unless nothing is left of it. A repeated `id` replaces its event."""
        is_persons = role == "human" or tool in PERSONS_TOOLS
        if is_persons:
            self.heed(text)
            if self.scripted and text:
                role, tool, is_persons = "tool", SCRIPT, False
        if self.private or not (text or role == "tool"):
            return None
        edited = self._relative(paths) if paths and ok is not False else ()
        event = Event("", role, text, cleaning.timestamp(at), "", tool, command, ok, edited, signal)
        if not self.on_disk:
            self._limit_cleaning(event)
        cleaning.clean_content(event)
        if not event.text and role != "tool":
            return None
        # Only cleaned text is hashed: a short secret could be guessed from a digest.
        words = event.command if role == "tool" else event.text
        if id:
            event.id = digest(f"{id}|{role}")
            event.origin = digest(f"{self.agent}|{event.id}|{event.at}|{words}")
        else:
            self.position += 1
            event.id = digest(f"{self.anchor}|{self.position}|{role}|{words}")
            event.origin = self.origin_by_position(event)
        self.events[event.id] = event
        if is_persons:
            self.turns.said.setdefault(event.id, self.turns.count)
        self.weight += 500 + len(event.text) + len(event.command)
        return event

    def begin_turn(self, record: str = "") -> None:
        """A prompt begins. If it branches off before the latest one, what lay between is undone."""
        if self.turns.latest < self.turns.count:
            self.rewind(self.turns.latest)
        self.turns.begin(record)

    def rewind(self, prompts: int) -> None:
        """Undo all that came after the first `prompts` prompts, even if it has been handed over."""
        undone = self.turns.rewind(prompts)
        self.rewound += undone
        while undone and self.events and self.events.popitem()[0] != undone[0]:
            pass

    def heed(self, text: str) -> None:
        """Make the session private if these words of a person ask for that."""
        self.private = self.private or (self.heeds_privacy and asks_for_privacy(text))

    def held_back(self, text: str) -> str:
        """A person's words that wait for a later record, cleaned because they go in the cursor."""
        self.heed(text)
        if not self.on_disk:
            self._limit_cleaning(Event("", "human", text))
        return "" if self.private else cleaning.clean_text(text, cleaning.TEXT_LIMITS["human"])

    def origin_by_position(self, event: Event) -> str:
        # With nothing to tie them to one conversation, the same words may be someone else's.
        return digest(f"{self.agent}|{event.id}") if self.anchor else ""

    def call(self, call_id: object, tool: object, arguments: object) -> None:
        """Remember a tool call. It becomes an event only with its result, and so never changes."""
        name = string(tool)
        command = command_of(mapping(arguments))
        paths = edited_paths(name, arguments) or patched_paths(command)
        self.calls[string(call_id)] = [name, command, paths]
        if len(self.calls) > _MAX_OPEN_CALLS:
            del self.calls[next(iter(self.calls))]

    def result(
        self,
        call_id: object,
        text: str,
        *,
        ok: bool | None,
        id: object = None,
        at: object = None,
        signal: Signal = "",
    ) -> Event | None:
        tool, command, paths = self.calls.pop(string(call_id), ("", "", ()))
        if "plan" in tool.lower() and (comments := plan_comments(text)) is not None:
            # A review tool answers for the person, through the tool that submitted the plan.
            event = self.add("tool", "", id=id, at=at, tool=tool, ok=ok)
            self.add("human", comments, id=id, at=at)
            return event
        return self.add(
            "tool",
            text,
            id=id,
            at=at,
            tool=tool,
            command=command,
            ok=ok,
            paths=paths,
            signal=signal,
        )

    def answer(
        self, question: object, answer: str, *, id: object = None, at: object = None
    ) -> None:
        """Add a person's answer to a question that the agent asked through a tool."""
        if answer:
            self.add("tool", answer, id=id, at=at, tool=ASK_USER, command=string(question), ok=True)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.replace("\\", "/")).stem

    @property
    def path(self) -> Path | None:
        return Path(self.name) if self.on_disk else None

    def _limit_cleaning(self, event: Event) -> None:
        """A file that is not on this machine came in a request, which must not last for minutes."""
        self.secret_names += cleaning.secret_names(event)
        if self.secret_names > MAX_UPLOADED_SECRET_NAMES:
            raise NotATranscript(
                f"{self.name} holds more than {MAX_UPLOADED_SECRET_NAMES:,} words such as "
                '"key" and "token", each to be checked for a secret. Use `memory backfill`.'
            )

    def _relative(self, paths: Sequence[str]) -> tuple[str, ...]:
        relative = (repository_path(path, cwd=self.cwd, root=self.root) for path in paths)
        return tuple(dict.fromkeys(filter(None, relative)))

    def _session(self) -> Session:
        session = Session(
            agent=self.agent,
            id=cleaning.clean_name(self.session_id or self.stem, cleaning.ID_LIMIT),
            branch=cleaning.clean_name(self.branch, 200),
            cwd=cleaning.storable(self.cwd),  # finds the project, and is never uploaded
            remote=cleaning.clean_name(_CREDENTIALS.sub("", self.remote[:2000]), 500),
            ended=self.ended,
            events=[] if self.private else list(self.events.values()),
            skipped=self.skipped,
            private=self.private,
            rewound=self.rewound,
            parent=cleaning.clean_name(self.parent, cleaning.ID_LIMIT),
        )
        self.events, self.rewound, self.skipped = {}, [], 0
        return session
