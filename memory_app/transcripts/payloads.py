"""Sessions as the bodies of `POST sessions`."""

import json
from collections.abc import Iterator

from memory_app.transcripts.cleaning import secret_names
from memory_app.transcripts.events import Event, Session
from memory_app.transcripts.records import Record

MAX_EVENTS = 2_000
MAX_BYTES = 4_000_000
MAX_SECRET_NAMES = 60_000  # more than one cleaned event can hold, and a few seconds' redacting
_ENVELOPE_BYTES = 70_000  # with the most ids of rewound events


def payload(session: Session) -> Record:
    """The whole session as one body, however large."""
    body = _body(session, [_event(event) for event in session.events], ended=session.ended)
    return body | {"private": True} if session.private else body


def payloads(session: Session) -> Iterator[Record]:
    """Bodies within the limits; only the last can be `ended`. None for a private session."""
    if session.private:
        return
    batch: list[Record] = []
    size, names = _ENVELOPE_BYTES, 0
    for event in session.events:
        record = _event(event)
        more_size, more_names = len(json.dumps(record)) + len(", "), secret_names(event)
        overflows = size + more_size > MAX_BYTES or names + more_names > MAX_SECRET_NAMES
        if batch and (len(batch) == MAX_EVENTS or overflows):
            yield _body(session, batch, ended=False)
            batch, size, names = [], _ENVELOPE_BYTES, 0
        batch.append(record)
        size, names = size + more_size, names + more_names
    yield _body(session, batch, ended=session.ended)


def _body(session: Session, events: list[Record], *, ended: bool) -> Record:
    rewound: Record = {"rewound": session.rewound[-MAX_EVENTS:]} if session.rewound else {}
    return rewound | {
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
