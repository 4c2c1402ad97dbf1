"""A person takes back what a pending card says, as a model judged."""

from memory_app.capture.models import Session
from memory_app.distill.drafts import Draft
from memory_app.notes.models import Candidate
from memory_app.pipeline.queue.relating import set_status


def retracts_a_card(draft: Draft) -> bool:
    """Taking back a note is a card of its own, since only a reviewer changes notes."""
    return draft.operation == "retire" and not any(each.known.is_note for each in draft.relations)


def retract(session: Session, draft: Draft) -> None:
    """Withdraw the card if it was this person's alone. Otherwise tell its reviewer."""
    pending = session.project.candidates.filter(status=Candidate.Status.PENDING)
    card = pending.filter(public_id=draft.target_id).first()
    if card is None:
        return
    why = f"{session.user} took it back in the session {session}."
    if session.source:
        why = f"Something that `memory learn` read ({session}) says that it no longer holds."
    others = card.evidence.exclude(speaker=session.user).exists() or card.vouches.exists()
    said_since = card.evidence.exclude(session=session).filter(at__gt=session.last_active())
    # Whoever ran `memory learn` only relayed other people's words, to this card or against it.
    relayed = session.source or card.evidence.filter(session__source__gt="").exists()
    if card.author_id == session.user_id and not (others or relayed or said_since.exists()):
        set_status(card, Candidate.Status.REPLACED, why)
    elif why not in card.warnings:
        card.warnings = [*card.warnings, why]
        card.save(update_fields=["warnings"])
