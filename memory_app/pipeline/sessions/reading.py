"""The next stretch of a session, and what a model or the fallback reads in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from memory_app.capture.models import Event, Session
from memory_app.distill.checks import speaker, verified
from memory_app.distill.choosing import choose_distiller
from memory_app.distill.chunks import size, split
from memory_app.distill.drafts import Chunk, Distiller, Known
from memory_app.distill.fallback import FallbackDistiller
from memory_app.distill.handoffs import ending_of
from memory_app.distill.llm import errors
from memory_app.distill.llm.distiller import LLMDistiller, Reading
from memory_app.distill.llm.selection import selected_with_places
from memory_app.notes.models import Candidate, Kind
from memory_app.pipeline.queue import matching

EVENTS_PER_STEP = 1000
EARLIER_EVENTS = 100
OWN_CARDS = 15


@dataclass(frozen=True)
class Stretch:
    session: Session
    earlier: list[Event]  # context, which was read before
    events: list[Event]
    cursor: int  # the session's, once these are read

    @property
    def wants_handoff(self) -> bool:
        """Whether a session that somebody may want to continue stops here."""
        session = self.session
        return self.cursor == session.event_count and not (
            session.backfill or session.is_read_again or session.user.is_bot
        )


def next_stretch(session: Session, distiller: Distiller) -> Stretch:
    """As many new events as the distiller takes at once."""
    kept, start = session.events.filter(erased=False), session.distilled_count
    earlier = list(kept.filter(position__lte=start).order_by("-position")[:EARLIER_EVENTS])[::-1]
    new = kept.filter(position__gt=start, position__lte=session.event_count).order_by("position")
    waiting = list(new[: EVENTS_PER_STEP + 1])
    events = waiting[: _how_many_fit(waiting[:EVENTS_PER_STEP], distiller)]
    cursor = session.event_count if len(events) == len(waiting) else events[-1].position
    return Stretch(session, earlier, events, cursor)


def _how_many_fit(rows: Sequence[Event], distiller: Distiller) -> int:
    """At least one. It stops before a person's turn if it can, so that no turn is cut in two."""
    events = [row.as_read() for row in rows]
    is_model = isinstance(distiller, LLMDistiller)
    room, last_turn = distiller.chunk_characters, 0
    for place, event in selected_with_places(events) if is_model else enumerate(events):
        room -= size(event)
        if speaker(event) == "human":
            last_turn = place
        if room < 0 and place:
            return last_turn or place
    return len(events)


def read(stretch: Stretch, distiller: Distiller) -> tuple[Reading, str]:
    """The checked drafts, and the name of the distiller that wrote them."""
    session = stretch.session
    chunk = Chunk(
        [event.as_read() for event in stretch.events],
        [event.as_read() for event in stretch.earlier],
        session.branch,
        source=session.source,
        authors={e.external_id: e.byline.get("author", "") for e in stretch.events if e.byline},
    )
    if isinstance(distiller, LLMDistiller):
        ending = ending_of([*chunk.earlier, *chunk.events]) if stretch.wants_handoff else None
        try:
            shown = replace(_with_memory(chunk, session), ending=ending)
            return distiller.read(shown), distiller.name
        except (errors.ModelRefused, errors.TooLong):  # asking again would end the same way
            distiller = choose_distiller(None, session.source)
    return _read_without_model(chunk, distiller), distiller.name


def _read_without_model(chunk: Chunk, distiller: Distiller) -> Reading:
    reading, earlier = Reading(), chunk.earlier
    # There is more than one piece only if a single event is longer than a chunk.
    for events in split(chunk.events, distiller.chunk_characters):
        piece = replace(chunk, events=events, earlier=earlier)
        reading.drafts += verified(distiller.distill(piece), piece)
        earlier = [*earlier, *events]
    return reading


def _with_memory(chunk: Chunk, session: Session) -> Chunk:
    """The session's own cards are always shown: a retraction may share no word with them."""
    cards = session.candidates.filter(status=Candidate.Status.PENDING).exclude(kind=Kind.HANDOFF)
    # The model is about to replace the fallback's cards, and must not copy their wording.
    rough = (
        cards.filter(distiller=FallbackDistiller.name) if session.is_read_again else cards.none()
    )
    hidden = set(rough.values_list("public_id", flat=True))

    @cache
    def nearest(text: str) -> list[Known]:
        near = matching.known_near(session.project, session.branch, session.user_id, text)
        return [known for known in near if known.id not in hidden]

    shown = cards.exclude(operation=Candidate.Operation.RETIRE).exclude(public_id__in=hidden)
    own = [
        Known(card.public_id, card.statement, pending=True, paths=tuple(card.paths))
        for card in shown.order_by("-pk")[:OWN_CARDS]
    ]
    return replace(chunk, nearest=nearest, own_cards=own)
