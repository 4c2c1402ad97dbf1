"""Distilling one claimed session, a chunk at a time."""

import logging
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache, partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memory_app.capture.models import Event, Session
from memory_app.distill.checks import verified
from memory_app.distill.chunks import size, split
from memory_app.distill.drafts import Chunk, Distiller, Draft
from memory_app.distill.llm import errors
from memory_app.notes.models import Candidate, Kind
from memory_app.pipeline.choosing import distiller_for, fallback_distiller
from memory_app.pipeline.ledger import CapReached
from memory_app.pipeline.queue import drafts, handoffs, matching
from memory_app.pipeline.queue.ranking import support_for
from memory_app.pipeline.queue.relating import set_status
from memory_app.pipeline.sessions.leases import Lease, LeaseLost, claim_next
from memory_app.teams.locks import lock_projects
from memory_app.transcripts.cleaning import storable
from memory_app.transcripts.redaction import redact

logger = logging.getLogger(__name__)

EVENTS_PER_STEP = 1000
EARLIER_EVENTS = 30
CARDS_PER_SESSION = 8  # in one day, not counting those that a person asked for
CAP_WAIT = timedelta(minutes=15)


def distill_due(among: QuerySet[Session] | None = None) -> None:
    """Do in this process all that the workers would."""
    while lease := claim_next(among):
        distill_step(lease)


def distill_step(lease: Lease) -> None:
    """Distill the next chunk, or record on the session why that failed."""
    try:
        _step(lease)
    except LeaseLost:
        logger.info("Session %s changed hands, so its drafts are dropped.", lease.session)
    except CapReached as cap:
        lease.postpone(str(cap), CAP_WAIT)
    except errors.Misconfigured as error:
        lease.fail(str(error), outage=True)
    except errors.ModelError as error:
        # A call that timed out is paid for, and may time out whenever this chunk is sent.
        outage = isinstance(error, errors.Unavailable | errors.Denied)
        outage = outage and not isinstance(error, errors.TimedOut)
        lease.fail(storable(redact(str(error))), outage=outage, retry_after=error.retry_after)
    except Exception as error:
        logger.exception("Could not distill session %s.", lease.session)
        # Leads see this, and the exception's own message may quote the transcript.
        lease.fail(f"Unexpected {type(error).__name__}. The worker's log has the details.")


def _step(lease: Lease) -> None:
    session = lease.session
    distiller = distiller_for(session, lease.renew)
    earlier, events, cursor = _next_events(session, distiller.chunk_characters)
    cards = []
    for draft, author in list(_drafts(session, distiller, earlier, events)):
        lease.renew()
        if prepared := drafts.prepare(session, draft, author, [*earlier, *events]):
            cards.append(prepared)
    hands_off = cursor == session.event_count and not session.backfill
    handoff = _handoff(session) if hands_off else None
    with transaction.atomic():
        lock_projects([session.project_id])
        lease.advance(cursor)
        if drafts.store(cards):
            _cap(session)
        if handoff:
            handoffs.store_handoff(*handoff)
        elif hands_off:
            handoffs.drop_finished(session)


def _next_events(session: Session, characters: int) -> tuple[list[Event], list[Event], int]:
    """Some context, the new events that fill one chunk, and the cursor after them."""
    kept, start = session.events.filter(erased=False), session.distilled_count
    earlier = list(kept.filter(position__lte=start).order_by("-position")[:EARLIER_EVENTS])[::-1]
    new = kept.filter(position__gt=start, position__lte=session.event_count).order_by("position")
    events: list[Event] = []
    for event in new[: EVENTS_PER_STEP + 1]:
        characters -= size(event.as_read())
        if events and (characters < 0 or len(events) == EVENTS_PER_STEP):
            return earlier, events, events[-1].position
        events.append(event)
    return earlier, events, session.event_count


def _drafts(
    session: Session, distiller: Distiller, earlier: Sequence[Event], events: Sequence[Event]
) -> Iterator[tuple[Draft, str]]:
    """Each checked draft, with the name of the distiller that wrote it."""
    context = [event.as_read() for event in earlier]
    nearest = cache(partial(matching.known_near, session.project, session.branch, session.user_id))
    # There is more than one piece only if a single event is longer than a chunk.
    for piece in split((event.as_read() for event in events), distiller.chunk_characters):
        chunk, author = Chunk(piece, context, session.branch, nearest), distiller
        try:
            written = author.distill(chunk)
        except (errors.ModelRefused, errors.TooLong):  # asking again would end the same way
            author = fallback_distiller()
            written = author.distill(chunk)
        yield from ((draft, author.name) for draft in verified(written, chunk))
        context = [*context, *piece][-EARLIER_EVENTS:]


def _handoff(session: Session) -> handoffs.Drafted | None:
    try:
        return handoffs.draft_from(session)
    except ValidationError:
        logger.info("Dropped a handoff: it is no valid candidate.")
        return None


def _cap(session: Session) -> None:
    """Keep the session's best. The rest go to the archive, from which a repeat brings them back."""
    unasked = session.candidates.filter(
        status=Candidate.Status.PENDING,
        explicit=False,
        created_at__gte=timezone.now() - timedelta(days=1),
    ).exclude(kind=Kind.HANDOFF)
    surplus = list(unasked.order_by("-rank", "-pk")[CARDS_PER_SESSION:])
    supports = support_for(surplus)
    for card in surplus:
        if supports[card.pk].is_lone and not card.changes.exists():
            why = f"Its session gave {CARDS_PER_SESSION} stronger cards."
            set_status(card, Candidate.Status.LAPSED, why)
