"""Storing a session's events, each exactly once however often it is sent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from memory_app import disk
from memory_app.batches import batches
from memory_app.capture.models import Event, Session
from memory_app.teams.locks import lock_uploads
from memory_app.teams.models import Membership
from memory_app.transcripts import events as transcript
from memory_app.transcripts.cleaning import clean_event, clean_name

BOTS_PROMPT = "prompt"  # the tool under which it is stored


@dataclass(frozen=True)
class Intake:
    session: Session
    stored: int
    repeated: int


def session_key(member: Membership, agent: str, external_id: str) -> dict[str, object]:
    return {
        "project": member.project,
        "user": member.user,
        "agent": clean_name(agent, 50),
        "external_id": clean_name(external_id, 200),
    }


def session_for(member: Membership, agent: str, external_id: str) -> Session:
    key = session_key(member, agent, external_id)
    return Session.objects.get_or_create(defaults=None, **key)[0]


def store(
    member: Membership, upload: transcript.Session, *, backfill: bool = False, source: str = ""
) -> Intake:
    disk.require_room()
    session = session_for(member, upload.agent, upload.id)
    # The laptop has done this already, unless the sender is not our client.
    events = [clean_event(event) for event in upload.events]
    if source:  # even a bot only relays these, and they stay the words of those who wrote them
        Session.objects.filter(pk=session.pk).update(source=source)
    elif member.user.is_bot:
        events = [_said_by_nobody(event) for event in events]
    stored = sum(_append(session, batch, backfill=backfill) for batch in batches(events))
    row = Session.objects.filter(pk=session.pk, deleted=False)
    if upload.ended:
        row.update(ended=True)
    if upload.branch:
        row.update(branch=clean_name(upload.branch, 255))
    if not source:  # the pages take this time as proof that the member's hooks work
        Membership.objects.filter(pk=member.pk).update(last_upload_at=timezone.now())
    return Intake(session, stored, len(events) - stored)


def _said_by_nobody(event: transcript.Event) -> transcript.Event:
    """A bot's prompt may come from a workflow, or from any stranger who can write an issue."""
    if event.role == "human" or event.tool in transcript.PERSONS_TOOLS:
        event = replace(event, role="tool", tool=BOTS_PROMPT)
    return replace(event, signal="")


@transaction.atomic
def _append(session: Session, events: Sequence[transcript.Event], *, backfill: bool) -> int:
    lock_uploads(session.project_id)  # a fork may be sending the same origins at this moment
    session = Session.objects.select_for_update(no_key=True).get(pk=session.pk)
    new = [] if session.deleted else _unseen(session, events)
    if not new:
        return 0
    rows = (_row(session, event, at) for at, event in enumerate(new, session.event_count + 1))
    Event.objects.bulk_create(rows)
    Session.objects.filter(pk=session.pk).update(
        event_count=session.event_count + len(new),
        arrived_at=timezone.now(),
        ended=False,
        backfill=backfill,
    )
    return len(new)


def _unseen(session: Session, events: Sequence[transcript.Event]) -> list[transcript.Event]:
    known = session.events.filter(external_id__in=[event.id for event in events])
    ids = set(known.values_list("external_id", flat=True))
    copied = Event.objects.exclude(origin="").filter(
        project=session.project_id, origin__in=[event.origin for event in events]
    )
    origins = set(copied.values_list("origin", flat=True))
    new = []
    for event in events:
        if event.id not in ids and event.origin not in origins:
            new.append(event)
            ids.add(event.id)
            if event.origin:
                origins.add(event.origin)
    return new


def _row(session: Session, event: transcript.Event, position: int) -> Event:
    return Event(
        session=session,
        project_id=session.project_id,
        position=position,
        external_id=event.id,
        origin=event.origin,
        role=event.role,
        text=event.text,
        at=datetime.fromisoformat(event.at) if event.at else None,
        tool=event.tool,
        command=event.command,
        ok=event.ok,
        paths=list(event.paths),
        signal=event.signal,
    )
