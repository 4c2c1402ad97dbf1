"""Uploading sessions."""

from typing import Annotated

from ninja import Field, Router, Schema

from memory_app.api.auth import ApiRequest, writer
from memory_app.pipeline.uploads import receive
from memory_app.transcripts.cleaning import timestamp
from memory_app.transcripts.events import Event, Role, Session, Signal

router = Router(tags=["sessions"])

MOST_EVENTS = 5_000
Id = Annotated[str, Field(min_length=1, max_length=200)]


class EventIn(Schema):
    id: Id
    role: Role
    text: str = ""
    at: str | float | None = None
    origin: Annotated[str, Field(max_length=200)] | None = None
    tool: str | None = None
    command: str | None = None
    ok: bool | None = None
    paths: list[str] | None = None
    signal: Signal = ""


class SessionIn(Schema):
    agent: Annotated[str, Field(min_length=1, max_length=50)]
    id: Id
    branch: Annotated[str, Field(max_length=255)] | None = None
    ended: bool = False
    backfill: bool = False
    events: Annotated[list[EventIn], Field(max_length=MOST_EVENTS)]


class SessionOut(Schema):
    id: str
    stored: int
    repeated: int


@router.post("sessions")
def upload(request: ApiRequest, slug: str, body: SessionIn) -> SessionOut:
    """Append events to a session. Sending an event again changes nothing."""
    member = writer(request.auth, slug)
    events = [
        Event(
            id=event.id,
            role=event.role,
            text=event.text,
            at=timestamp(event.at),
            origin=event.origin or "",
            tool=event.tool or "",
            command=event.command or "",
            ok=event.ok,
            paths=tuple(event.paths or ()),
            signal=event.signal,
        )
        for event in body.events
    ]
    session = Session(body.agent, body.id, body.branch or "", ended=body.ended, events=events)
    intake = receive(member, session, backfill=body.backfill)
    return SessionOut(id=intake.session.public_id, stored=intake.stored, repeated=intake.repeated)
