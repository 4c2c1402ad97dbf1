"""Handoff candidates. They wait for their author, outside the leads' queue."""

from django.core.exceptions import ValidationError
from django.db import transaction

from memory_app.capture.models import Session
from memory_app.distill.fallback import FallbackDistiller
from memory_app.distill.handoffs import Unfinished, draft_handoff, worded_handoff
from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.notes.candidates import HANDOFF_TOPIC, build_candidate
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Evidence, Kind
from memory_app.pipeline.queue import quotes
from memory_app.pipeline.queue.folding import Placement, Submitted
from memory_app.pipeline.queue.quotes import add_evidence
from memory_app.pipeline.queue.relating import set_status
from memory_app.teams.locks import lock_projects

Status = Candidate.Status

MOST_EVENTS = 3000  # the newest of a session, which is where its unfinished work is
Drafted = tuple[Candidate, Evidence]


def handoff_now(session: Session) -> Candidate:
    """For someone who is switching agents. A ValidationError says why there is none."""
    drafted = draft_from(session, force=True)
    with transaction.atomic():
        lock_projects([session.project_id])
        if drafted is None or Session.objects.filter(pk=session.pk, deleted=True).exists():
            raise ValidationError("This session holds no request, so there is nothing to hand off.")
        return store_handoff(*drafted).candidate


def draft_from(
    session: Session, *, force: bool = False, worded: Unfinished | None = None
) -> Drafted | None:
    """`worded` is a model's account of the work that is left, if one read the session."""
    events = list(session.events.filter(erased=False).order_by("-position")[:MOST_EVENTS])[::-1]
    steps = [event.as_read() for event in events]
    if worded:
        handoff = worded_handoff(steps, session.branch, worded)
    else:
        handoff = draft_handoff(steps, session.branch, force=force)
    if handoff is None:
        return None
    edits: Edits = {
        "statement": handoff.objective,
        "kind": Kind.HANDOFF,
        "topic": HANDOFF_TOPIC,
        "handoff": handoff.parts,
        "link": handoff.link,
        "branch": handoff.branch,
    }
    card = build_candidate(session.project, session.user, Candidate.Source.DISTILLED, edits)
    card.session, card.explicit = session, force
    card.distiller = LLMDistiller.name if worded else FallbackDistiller.name
    return card, quotes.from_session(session, events, handoff.event_id, handoff.quote)


@transaction.atomic
def store_handoff(card: Candidate, evidence: Evidence) -> Submitted:
    """It replaces its author's pending handoff for that branch."""
    lock_projects([card.project_id])
    card.developer = card.author
    earlier = card.project.candidates.filter(
        kind=Kind.HANDOFF, operation=card.operation, author=card.author, branch=card.branch
    )
    asked_for = card.explicit or card.session is None
    for twin in earlier.filter(fingerprint=card.fingerprint):
        if twin.served_texts == card.served_texts and (twin.is_pending or not asked_for):
            return Submitted(
                twin, Placement.REPEATS_CARD if twin.is_pending else Placement.HELD_BACK
            )
    pending = list(earlier.filter(status=Status.PENDING))
    if not asked_for and any(_outranks(other, card) for other in pending):
        card.status, card.status_reason, pending = Status.REPLACED, "A newer one is waiting.", []
    card.save()
    add_evidence(evidence, card)
    for other in pending:
        set_status(other, Status.REPLACED, f"Replaced by the newer handoff {card.public_id}.")
    return Submitted(card, Placement.CREATED if card.is_pending else Placement.HELD_BACK)


def _outranks(pending: Candidate, drafted: Candidate) -> bool:
    """Whether `pending` was written after the work that `drafted` describes had stopped."""
    assert drafted.session
    written = pending.session.last_active() if pending.session else pending.created_at
    return written > drafted.session.last_active()


def drop_finished(session: Session) -> None:
    """The session went on and finished its work, so its handoff would mislead."""
    for card in session.candidates.filter(kind=Kind.HANDOFF, status=Status.PENDING, explicit=False):
        set_status(card, Status.REPLACED, "The session went on to finish this work.")
