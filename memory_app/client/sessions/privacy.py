"""The one place that decides whether anything of a session may leave the laptop.

A session is private when its developer says so: with `<private-session>` in a message, with
`memory private`, or with MEMORY_PRIVATE. So is whatever carries on its conversation: sub-agents,
forks and resumed copies. Once that is known it is recorded, and the record is never removed.

Every hook comes through here, so the readers are imported only when there is something to read.
"""

import json
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from memory_app.client import home
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.hooks.calls import Call
from memory_app.client.sessions import state as sessions
from memory_app.common.repository import Repository

if TYPE_CHECKING:
    from memory_app.transcripts.events import Session

_TAG = "private-session"
_LONGEST_SILENCE = 3600  # seconds; an agent that is killed in mid-turn fires no further hook


def must_stay_private(call: Call, moment: str, state: Json) -> bool:
    """Whether this hook must tell the server nothing. Keeps its notes in the session's state."""
    state.setdefault("seen_at", time.time())
    # Without a prompt hook we cannot see the next turn begin, so only the end counts as rest.
    state["at_rest"] = moment == "end" or (moment == "stop" and "prompt" in call.agent.events)
    state["forked"] = state.get("forked", False) or call.payload.get("source") == "fork"
    asked = _is_switched_on() or _asks(call.prompt)
    if not call.session:
        return asked
    if asked or is_known_private(call.session) or _transcript_says_so(state):
        record_private(state["agent"], state["id"], state["transcript"])
        return True
    # A fork's start hook names no parent, and its transcript may not have been written yet.
    return bool(state["forked"] and not state.get("traced") and home.files("private"))


def notice(moment: str, state: Json) -> str:
    """What to show the developer: at each start of a private session, and when one turns so."""
    is_due = moment == "start" or (moment in ("prompt", "stop") and not state.get("told_private"))
    if not (is_due and is_known_private(state["id"])):
        return ""
    state["told_private"] = True
    return "Team Memory: this session is private. Nothing of it is uploaded."


def is_private(session: str, transcript: str, *, look_ahead: bool = True) -> bool:
    """The full answer for a session that a hook has seen, whatever has happened since.

    A caller that goes on to read the new lines itself need not have the whole file searched.
    """
    if is_known_private(session):
        return True
    opening = _opening(transcript, look_ahead=look_ahead)
    return opening is not None and stays_out(opening, Path(transcript))


def stays_out(session: "Session", transcript: Path) -> bool:
    """Whether a session that was read from `transcript` is private."""
    from memory_app.transcripts.reading import ancestors

    return any(
        member.private or is_known_private(member.id) or _copies(member, private_records())
        for member in (session, *ancestors(session, transcript))
    )


def comes_from(private: str, session: "Session", transcript: Path) -> bool:
    """Whether `session` carries on the private session whose id is `private`."""
    from memory_app.transcripts.reading import ancestors

    source = [saved for saved in private_records() if saved["id"] == private]
    family = (session, *ancestors(session, transcript))
    return any(member.id == private or _copies(member, source) for member in family)


def refuse_for_private_agent(repository: Repository, *, from_agent: bool = False) -> None:
    """Stop words that would leave by a command or an MCP tool, neither of which names its session.

    They count as a private session's while one is in mid-turn in this checkout. Words known to come
    from an agent also do if the latest session here is private.
    """
    here = sessions.in_checkout(repository) if home.files("private") else []
    speakers = [state for state in here if _is_in_mid_turn(state)]
    if from_agent and not speakers:
        speakers = here[-1:]
    if _is_switched_on() or any(is_known_private(state["id"]) for state in speakers):
        raise ClientError(
            "A private session is at work in this checkout, so nothing was sent to team memory."
        )


def is_known_private(session: str) -> bool:
    return _record_file(session).exists()


def record_private(agent: str, session: str, transcript: str) -> None:
    saved = home.load(_record_file(session))
    if not saved or (transcript and transcript != saved["transcript"]):
        seen_at = _seen_at(agent, session) or time.time()
        _save_record({**saved, "id": session, "transcript": transcript, "seen_at": seen_at})


def private_records() -> list[Json]:
    """Each private session, with the fingerprints of its steps, which outlast its transcript."""
    from memory_app.transcripts.reading import origins

    found = [saved for saved in map(home.load, home.files("private")) if saved]
    for saved in found:
        size = _size(saved["transcript"])
        if size and size != saved.get("size") and (opening := _opening(saved["transcript"])):
            steps = {*saved.get("origins", ()), *origins(Path(saved["transcript"]))}
            saved.update(size=size, origins=sorted(steps), parent=opening.parent)
            _save_record(saved)
    return found


def _copies(session: "Session", sources: list[Json]) -> bool:
    """A copy shares steps with its source. Of the two, the one that began first is the source."""
    steps = {event.origin for event in session.events}
    seen_at = _seen_at(session.agent, session.id) or float("inf")
    return any(
        not steps.isdisjoint(private.get("origins", ()))
        for private in sources
        if private["seen_at"] < seen_at and private.get("parent") != session.id
    )


def _transcript_says_so(state: Json) -> bool:
    """Read the transcript only to trace where it came from, once, or if it has gained the tag.

    A tag that is typed in mid-turn fires no prompt hook.
    """
    transcript = state["transcript"]
    if not _size(transcript):
        return False
    untraced = not state.get("traced") and (state["forked"] or bool(home.files("private")))
    if not (_has_gained_the_tag(state) or untraced):
        return False
    opening = _opening(transcript)
    state["traced"] = opening is not None and bool(opening.events or opening.parent)
    return opening is not None and stays_out(opening, Path(transcript))


def _has_gained_the_tag(state: Json) -> bool:
    found = False
    with Path(state["transcript"]).open("rb") as file:
        offset = state.get("searched", 0)
        file.seek(offset if offset <= _size(state["transcript"]) else 0)
        for line in file:
            found = found or _TAG.encode() in line.lower()
            if line.endswith(b"\n"):
                state["searched"] = file.tell()
    return found


def _opening(transcript: str, *, look_ahead: bool = True) -> "Session | None":
    from memory_app.transcripts.reading import opening

    return opening(Path(transcript), look_ahead=look_ahead)


def _asks(prompt: str) -> bool:
    if _TAG not in prompt.lower():
        return False
    from memory_app.transcripts.private_text import asks_for_privacy

    return asks_for_privacy(prompt)


def _is_switched_on() -> bool:
    return os.environ.get("MEMORY_PRIVATE", "").strip().lower() not in ("", "0", "false", "no")


def _is_in_mid_turn(state: Json) -> bool:
    silence: float = time.time() - state.get("active_at", 0)
    return not state.get("at_rest", True) and silence < _LONGEST_SILENCE


def _seen_at(agent: str, session: str) -> float | None:
    return home.load(sessions.state_file(agent, session)).get("seen_at")


def _size(transcript: str) -> int:
    return Path(transcript).stat().st_size if os.path.isfile(transcript) else 0


def _record_file(session: str) -> Path:
    return home.file_for("private", session)


def _save_record(saved: Json) -> None:
    # Unlike `home.save`, this raises if it cannot write: the record cannot be rebuilt.
    home.save_bytes(_record_file(saved["id"]), json.dumps(saved).encode())
