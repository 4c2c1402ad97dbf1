"""Evidence before it is stored: who said what, where and when."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Max, QuerySet
from django.utils import timezone

from memory_app.capture.models import Event, Session
from memory_app.distill.checks import speaker
from memory_app.notes.content import redacted_line
from memory_app.notes.models import Candidate, Evidence
from memory_app.teams.models import User
from memory_app.text.strings import fingerprint, visible
from memory_app.transcripts.redaction import redact

LONGEST_QUOTE = 2000
TURN_CHARACTERS = 600
TURNS_BEFORE, TURNS_AFTER = 2, 1
OBSERVERS = (Event.Role.TOOL, Event.Role.ASSISTANT)

Turn = dict[str, str]


def from_proposal(author: User, quote: str, place: str, agent: str) -> Evidence:
    quote, place = redact(visible(quote))[:LONGEST_QUOTE], redacted_line(place)[:600]
    return Evidence(
        key=_key(author.username, place, fingerprint(quote)),
        quote=quote,
        speaker=author,
        agent=redacted_line(agent)[:50],
        place=place,
        at=timezone.now(),
    )


def from_session(session: Session, events: Sequence[Event], event_id: str, quote: str) -> Evidence:
    """`quote` is verbatim from the event `event_id`, which is among `events`."""
    place, event = next(pair for pair in enumerate(events) if pair[1].external_id == event_id)
    in_text = quote in event.text
    role = speaker(event.as_read()) if in_text else Event.Role.ASSISTANT
    quote = quote[:LONGEST_QUOTE]
    before = [_turn(other) for other in events[:place] if _shown(other)][-TURNS_BEFORE:]
    after = [_turn(other) for other in events[place + 1 :] if _shown(other)][:TURNS_AFTER]
    byline = event.byline or {}
    if session.source:
        before, after = _rest_of_source(events, place)
    own = {"role": role, "text": _around(quote, event.text if in_text else event.command)}
    return Evidence(
        key=_key(session.public_id, event_id, fingerprint(quote)),
        quote=quote,
        excerpt=[*before, _signed(own, event), *after],
        speaker_id=session.user_id,
        author=byline.get("author", ""),
        place=byline.get("link", ""),
        role=role,
        agent=session.agent,
        # A laptop whose clock runs ahead must not have the last word for ever.
        at=min(event.at or event.arrived_at, event.arrived_at),
        session=session,
        event=event,
    )


def said_by_a_person(evidence: Evidence) -> bool:
    return evidence.role not in OBSERVERS


def share_words(one: Evidence, other: Evidence) -> bool:
    """Whether they quote some of the same words of the same event."""
    if not one.event or one.event_id != other.event_id:
        return False
    text = f"{one.event.text}\n{one.event.command}"
    a, b = text.find(one.quote), text.find(other.quote)
    return min(a, b) >= 0 and a < b + len(other.quote) and b < a + len(one.quote)


def add_evidence(evidence: Evidence, card: Candidate) -> bool:
    """False if the card has these words from this place already."""
    if card.evidence.filter(key=evidence.key).exists():
        return False
    evidence.candidate = card
    evidence.save()
    return True


def last_said(evidence: QuerySet[Evidence]) -> datetime | None:
    last: datetime | None = evidence.aggregate(last=Max("at"))["last"]
    return last


def _key(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _rest_of_source(events: Sequence[Event], place: int) -> tuple[list[Turn], list[Turn]]:
    """Its opening and the posts next to this one. Other sources of the batch are no context."""
    start = max((at for at in range(place) if events[at].role == Event.Role.TOOL), default=0)
    before = [*events[start:place][:1], *events[start + 1 : place][-1:]]
    after = [event for event in events[place + 1 : place + 2] if event.role == Event.Role.HUMAN]
    return list(map(_turn, before)), list(map(_turn, after))


def _shown(event: Event) -> bool:
    """Leads see excerpts but not transcripts, so what a tool printed stays out unless it failed."""
    if event.role == Event.Role.TOOL:
        return bool(event.command) and (event.ok is False or bool(event.signal))
    return bool(event.text)


def _turn(event: Event) -> Turn:
    text = f"$ {event.command}\n{event.text}" if event.command else event.text
    if len(text) > TURN_CHARACTERS:
        # A person answers how the assistant's turn ended, so that is the part to keep.
        ending = event.role == Event.Role.ASSISTANT
        text = f"…{text[-TURN_CHARACTERS:]}" if ending else f"{text[:TURN_CHARACTERS]}…"
    return _signed({"role": event.role, "text": text.strip()}, event)


def _signed(turn: Turn, event: Event) -> Turn:
    return turn | {"author": event.author} if event.author else turn


def _around(quote: str, text: str) -> str:
    found = text.find(quote)
    start, end = max(found - TURN_CHARACTERS // 2, 0), found + len(quote) + TURN_CHARACTERS // 2
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
