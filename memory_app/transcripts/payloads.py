"""Sessions as the bodies of `POST sessions`."""

import json
from collections.abc import Iterator

from memory_app.transcripts.events import Event, Session
from memory_app.transcripts.records import Record

MAX_EVENTS = 2_000
MAX_BYTES = 4_000_000
_ENVELOPE_BYTES = 10_000


def payload(session: Session) -> Record:
    """The whole session as one body, however large."""
    body = _body(session, [_event(event) for event in session.events], ended=session.ended)
    return body | {"private": True} if session.private else body


def payloads(session: Session) -> Iterator[Record]:
    """Bodies within the limits; only the last can be `ended`. None for a private session."""
    if session.private:
        return
    batch: list[Record] = []
    size = _ENVELOPE_BYTES
    for event in map(_event, session.events):
        event_size = len(json.dumps(event)) + len(", ")
        if batch and (len(batch) == MAX_EVENTS or size + event_size > MAX_BYTES):
            yield _body(session, batch, ended=False)
            batch, size = [], _ENVELOPE_BYTES
        batch.append(event)
        size += event_size
    yield _body(session, batch, ended=session.ended)


def _body(session: Session, events: list[Record], *, ended: bool) -> Record:
    return {
        "agent": session.agent,
        "id": session.id,
        "branch": session.branch,
        "ended": ended,
        "events": events,
    }


def _event(event: Event) -> Record:
    optional = {
        "origin": event.origin,
        "tool": event.tool,
        "command": event.command,
        "ok": event.ok,
        "paths": list(event.paths),
        "signal": event.signal,
    }
    given = {key: value for key, value in optional.items() if value or value is False}
    return {"id": event.id, "role": event.role, "text": event.text, "at": event.at, **given}
