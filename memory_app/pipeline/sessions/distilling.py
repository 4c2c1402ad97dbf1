"""Distilling one claimed session, a stretch at a time."""

import logging
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from memory_app import disk
from memory_app.capture.models import Session
from memory_app.distill.llm import errors
from memory_app.distill.llm.distiller import LLMDistiller, Reading
from memory_app.pipeline.choosing import distiller_for
from memory_app.pipeline.ledger import CapReached
from memory_app.pipeline.queue import drafts, handoffs
from memory_app.pipeline.queue.agent_proposals import find_quotes
from memory_app.pipeline.sessions import limits
from memory_app.pipeline.sessions.corrections import record_repeats
from memory_app.pipeline.sessions.leases import Lease, LeaseLost, claim_next
from memory_app.pipeline.sessions.reading import next_stretch, read
from memory_app.pipeline.sessions.retractions import retract, retracts_a_card
from memory_app.pipeline.sessions.successors import as_successors, end_superseded_records
from memory_app.teams.locks import lock_projects

logger = logging.getLogger(__name__)

CAP_WAIT = timedelta(minutes=15)


def distill_due(among: QuerySet[Session] | None = None) -> None:
    """Do in this process all that the workers would."""
    while lease := claim_next(among):
        distill_step(lease)


def distill_step(lease: Lease) -> None:
    """Distill the next stretch, or record on the session why that failed."""
    try:
        _step(lease)
    except LeaseLost:
        logger.info("Session %s changed hands, so its drafts are dropped.", lease.session)
    except CapReached as cap:
        lease.postpone(str(cap), CAP_WAIT)
    except errors.Misconfigured as error:
        lease.fail(str(error), outage=True)
    except errors.ModelError as error:
        lease.model_failed(error)
    except Exception as error:
        if disk.is_cause_of(error):
            lease.fail(disk.EXPLANATION, outage=True)
            return
        logger.exception("Could not distill session %s.", lease.session)
        # Leads see this, and the exception's own message may quote the transcript.
        lease.fail(f"Unexpected {type(error).__name__}. The worker's log has the details.")


def _step(lease: Lease) -> None:
    """Everything slow comes first. The cursor then moves in the transaction that stores it all."""
    session = lease.session
    # First, so that the reading adds no second card for words that the agent has proposed.
    find_quotes(session.project_id, session.user_id)
    distiller = distiller_for(session, lease.renew)
    stretch = next_stretch(session, distiller)
    reading, read_by = read(stretch, distiller)
    kept = as_successors(stretch, limits.within_limit(session, reading.drafts, read_by))
    cards = []
    for draft in (draft for draft in kept if not retracts_a_card(draft)):
        lease.renew()
        if card := drafts.prepare(session, draft, read_by, [*stretch.earlier, *stretch.events]):
            cards.append(card)
    handoff = _handoff(session, reading) if stretch.wants_handoff else None
    with transaction.atomic():
        lock_projects([session.project_id])
        lease.advance(stretch.cursor, by_model=read_by == LLMDistiller.name)
        for draft in filter(retracts_a_card, kept):
            retract(session, draft)
        if stored := drafts.store(cards):
            record_repeats(session, cards, stored)
            limits.archive_weakest(session)
        held_back = len(reading.drafts) - len(kept) + reading.left_out
        if held_back or session.held_back:
            limits.record_held_back(session, held_back)
        if handoff:
            handoffs.store_handoff(*handoff)
        elif stretch.wants_handoff:
            handoffs.drop_finished(session)
    end_superseded_records(stretch)


def _handoff(session: Session, reading: Reading) -> handoffs.Drafted | None:
    if reading.saw_ending and not reading.unfinished:
        return None
    try:
        return handoffs.draft_from(session, worded=reading.unfinished)
    except ValidationError:
        logger.info("Dropped a handoff: it is no valid candidate.")
        return None
