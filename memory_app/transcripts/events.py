"""What every reader produces, whichever agent wrote the transcript."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["human", "assistant", "tool"]
Signal = Literal["", "interrupted", "rejected"]

# Tool events whose text a person supplied, though not as a turn of their own. Their `command`
# is the agent's question, or the name of the slash command.
ASK_USER = "ask_user"
SLASH_COMMAND = "slash_command"
PERSONS_TOOLS = (ASK_USER, SLASH_COMMAND)
SCRIPT = "script"  # the tool event that holds a prompt which a program sent, as `claude -p` does


class NotATranscript(ValueError):
    """The file is in no format that we read. The message names the file and the cause."""


@dataclass(slots=True)
class Event:
    """One step in a session. `human` means that a person typed or pasted the text."""

    id: str
    role: Role
    text: str
    at: str | None = None  # ISO 8601, with an offset
    origin: str = ""  # the same in every fork and resumed copy of this step
    tool: str = ""
    command: str = ""  # what a shell tool was asked to run; `text` is then its output
    ok: bool | None = None
    paths: tuple[str, ...] = ()  # edited files, relative to the repository where that is known
    signal: Signal = ""  # on a tool event: the person stopped the agent or refused the call


@dataclass(slots=True)
class Session:
    agent: str
    id: str
    branch: str = ""
    cwd: str = ""
    remote: str = ""
    ended: bool = False
    events: list[Event] = field(default_factory=list)
    skipped: int = 0  # half-written lines and unknown records
    private: bool = False  # the person asked to keep it out; it then has no events
    parent: str = ""  # the session that this one worked for as a sub-agent, or was forked from
    rewound: list[str] = field(default_factory=list)  # ids of a person's events that they undid
