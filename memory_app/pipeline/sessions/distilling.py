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
from memory_app.notes.candidates import build_candidate, free_topic
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Evidence, Kind, Note
from memory_app.pipeline.choosing import distiller_for, fallback_distiller, model_for
from memory_app.pipeline.ledger import CapReached
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.queue import handoffs, matching, quotes
from memory_app.pipeline.queue.acceptance import acceptance_of
from memory_app.pipeline.queue.folding import fold
from memory_app.pipeline.queue.judging import judge_close_pairs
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
    drafts = list(_drafts(session, distiller, earlier, events))
    cards = list(_cards(session, drafts, [*earlier, *events]))
    judge = model_for(
        ModelCall.Purpose.JUDGE, session.project, owner_id=session.user_id, before_call=lease.renew
    )
    for card, _ in cards:
        lease.renew()
        matching.prepare(session.project, card.statement)
        (card.leaning,) = acceptance_of(session.project).leanings([card])
        if judge:
            judge_close_pairs(card, judge)
    hands_off = cursor == session.event_count and not session.backfill
    handoff = _handoff(session) if hands_off else None
    with transaction.atomic():
        lock_projects([session.project_id])
        lease.advance(cursor)
        _store(session, cards)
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
            drafts = author.distill(chunk)
        except (errors.ModelRefused, errors.TooLong):  # asking again would end the same way
            author = fallback_distiller()
            drafts = author.distill(chunk)
        yield from ((draft, author.name) for draft in verified(drafts, chunk))
        context = [*context, *piece][-EARLIER_EVENTS:]


def _cards(
    session: Session, drafts: Sequence[tuple[Draft, str]], events: Sequence[Event]
) -> Iterator[tuple[Candidate, Evidence]]:
    for draft, distiller in drafts:
        try:
            card = _card(session, draft)
        except (ValidationError, Note.DoesNotExist):
            logger.info("Dropped a draft: it is no valid candidate, or its note is gone.")
            continue
        card.session, card.distiller, card.score = session, distiller, draft.score
        card.needs_wording, card.explicit = draft.needs_wording, draft.explicit
        yield card, quotes.from_session(session, events, draft.event_id, draft.quote)


def _card(session: Session, draft: Draft) -> Candidate:
    project = session.project
    edits: Edits = {"statement": draft.statement, "kind": draft.kind, "topic": draft.topic}
    if draft.reason:
        edits["reason"] = draft.reason
    if draft.paths:
        edits["paths"] = list(draft.paths)
    if draft.end_condition:
        edits["end_condition"] = draft.end_condition
    if draft.applies_when:
        edits["applies_when"] = list(draft.applies_when)
    if draft.branch_only and session.branch != project.default_branch:
        edits["branch"] = session.branch
    target = None
    if draft.operation != "add":
        target = project.notes.get(public_id=draft.target_id, status=Note.Status.ACTIVE).revision
        del edits["topic"]
        edits |= {"expires_at": None, "review_on": None}  # ends count from approval
    if draft.operation == "retire":
        edits = {"reason": draft.reason or draft.statement}
    source = Candidate.Source.DISTILLED
    return build_candidate(
        project, session.user, source, edits, operation=draft.operation, target=target
    )


def _handoff(session: Session) -> handoffs.Drafted | None:
    try:
        return handoffs.draft_from(session)
    except ValidationError:
        logger.info("Dropped a handoff: it is no valid candidate.")
        return None


def _store(session: Session, cards: Sequence[tuple[Candidate, Evidence]]) -> None:
    for card, evidence in cards:
        if not card.target:
            card.topic = free_topic(session.project, card.topic)
        fold(card, evidence)
    if cards:
        _cap(session)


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
