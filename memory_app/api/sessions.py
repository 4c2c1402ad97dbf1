"""Uploading sessions, keeping one out, and handing one off."""

from http import HTTPStatus
from typing import Annotated

from django.core.exceptions import ValidationError
from django.urls import reverse
from ninja import Path, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from memory_app.api.auth import ApiRequest, writer
from memory_app.api.limits import LONGEST_LIST
from memory_app.capture.intake import Intake, session_for, session_key
from memory_app.pipeline.queue.handoffs import handoff_now
from memory_app.pipeline.sessions.uploads import receive
from memory_app.public_urls import public_url
from memory_app.transcripts.cleaning import ID_LIMIT, secret_names, timestamp
from memory_app.transcripts.events import Event, Role, Session, Signal
from memory_app.transcripts.payloads import MAX_SECRET_NAMES

router = Router(tags=["sessions"])

# A longer text is refused. A shorter one is still trimmed when it is cleaned.
LONGEST_TEXT = 2_000_000
Agent = Annotated[str, Field(min_length=1, max_length=50)]
Id = Annotated[str, Field(min_length=1, max_length=ID_LIMIT, coerce_numbers_to_str=True)]
# Without fail_fast, one body could hold millions of faults, each to be described.
Paths = Annotated[list[Annotated[str, Field(max_length=4_096)]], Field(fail_fast=True)]


class EventIn(BaseModel):
    id: Id
    role: Role
    text: str | None = Field(None, max_length=LONGEST_TEXT)
    at: str | float | None = Field(None, description="ISO 8601 or epoch time. Ignored if odd.")
    origin: str | None = Field(None, max_length=ID_LIMIT, description="The same in every fork.")
    tool: str | None = Field(None, max_length=1_000)
    command: str | None = Field(None, max_length=LONGEST_TEXT)
    ok: bool | None = None
    paths: Paths | None = None
    signal: Signal | None = None

    def as_read(self) -> Event:
        return Event(
            id=self.id,
            role=self.role,
            text=self.text or "",
            at=timestamp(self.at),
            origin=self.origin or "",
            tool=self.tool or "",
            command=self.command or "",
            ok=self.ok,
            paths=tuple(self.paths or ()),
            signal=self.signal or "",
        )


class SessionName(BaseModel):
    agent: Agent
    id: Id


class SessionIn(SessionName):
    branch: str | None = Field(None, max_length=255)
    ended: bool = False
    backfill: bool = Field(False, description="An old session, which waits behind fresh ones.")
    events: list[EventIn] = Field(max_length=LONGEST_LIST)
    rewound: list[Id] = Field(
        [],
        max_length=LONGEST_LIST,
        description="Earlier events that the person undid. They are erased, with the replies.",
    )


class SessionOut(BaseModel):
    id: str
    stored: int
    repeated: int
    url: str
    review_url: str


class ErasureOut(SessionOut):
    erased: int = Field(description="The events that this request erased.")
    quotes_kept: int = Field(
        description="Its quotes that stay, because a note was approved on them."
    )


class HandoffIn(BaseModel):
    agent: Agent
    session: Id


class HandoffOut(BaseModel):
    id: str
    url: str
    statement: str


@router.post("sessions", response=SessionOut)
def upload(request: ApiRequest, slug: Path[str], body: SessionIn) -> SessionOut:
    """Append events to a session. Sending an event again changes nothing."""
    member = writer(request.auth, slug)
    events = [event.as_read() for event in body.events]
    if sum(map(secret_names, events)) > MAX_SECRET_NAMES:
        raise HttpError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f'An upload may hold {MAX_SECRET_NAMES:,} words such as "key" and "token", since '
            "each is checked for a secret. Send fewer or shorter events at once.",
        )
    session = Session(body.agent, body.id, body.branch or "", ended=body.ended, events=events)
    session.rewound = body.rewound
    return _received(slug, receive(member, session, backfill=body.backfill))


@router.post("sessions/private", response=ErasureOut)
def keep_out(request: ApiRequest, slug: Path[str], body: SessionName) -> ErasureOut:
    """Erase one of your sessions, and store nothing more of it."""
    member = writer(request.auth, slug)
    held = session_for(member, body.agent, body.id).events.filter(erased=False).count()
    intake = receive(member, Session(body.agent, body.id, private=True))
    kept = intake.session.evidence.count()
    return ErasureOut(**_received(slug, intake).model_dump(), erased=held, quotes_kept=kept)


def _received(slug: str, intake: Intake) -> SessionOut:
    return SessionOut(
        id=intake.session.public_id,
        stored=intake.stored,
        repeated=intake.repeated,
        url=public_url(reverse("session", args=[slug, intake.session.public_id])),
        review_url=public_url(reverse("first-review", args=[slug])),
    )


@router.post("handoffs", response=HandoffOut)
def hand_off(request: ApiRequest, slug: Path[str], body: HandoffIn) -> HandoffOut:
    """Distill a handoff from one of your sessions now. It waits for your approval at `url`."""
    member = writer(request.auth, slug)
    key = session_key(member, body.agent, body.session)
    session = member.project.sessions.filter(**key).first()
    if session is None:
        raise ValidationError(
            "Nothing of that session has arrived, so there is nothing to hand off."
        )
    card = handoff_now(session)
    url = public_url(card.get_absolute_url())
    return HandoffOut(id=card.public_id, url=url, statement=card.statement)
