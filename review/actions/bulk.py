"""One decision for each of several items. What needs a closer look is skipped, never forced."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from memory_app.notes.models import Candidate, Decision, Note
from memory_app.recall.neighbours import neighbours
from memory_app.teams.models import User
from review.actions import candidates, notes
from review.actions.refusals import Refused

Item = TypeVar("Item", Candidate, Note)


@dataclass
class BulkResult(Generic[Item]):
    decided: list[Decision] = field(default_factory=list)
    skipped: list[tuple[Item, str]] = field(default_factory=list)


def approve_all(cards: Iterable[Candidate], actor: User) -> BulkResult[Candidate]:
    """No answers are passed on, so a high-risk or contradicting card is skipped."""

    began = timezone.now()

    def approve(card: Candidate) -> Decision:
        _require_new_note(card)
        _require_no_closer_look(card, began)
        return candidates.approve(card, actor)

    return _each(cards, approve)


def _require_no_closer_look(card: Candidate, batch_began: datetime) -> None:
    if card.needs_wording:
        raise Refused("It needs wording first.")
    if card.guard:
        raise Refused("It carries a guard, which a lead approves on its own card.")
    if card.snoozed_until and card.snoozed_until > batch_began:
        raise Refused("It is snoozed, or waits for its author's answer.")
    for near in neighbours(card.project, card, ["duplicate", "refines", "similar"]):
        # The reviewer saw the cards of one batch side by side, so among them only a fact counts.
        same_batch = near.note is not None and near.note.created_at > batch_began
        if near.label == "duplicate" or not same_batch:
            raise Refused(
                f"Memory may say this already: “{near.statement}” Open the card to merge it, or "
                "to approve it all the same."
            )


def reject_all(cards: Iterable[Candidate], actor: User, reason: str) -> BulkResult[Candidate]:
    def reject(card: Candidate) -> Decision:
        _require_new_note(card)
        return candidates.reject(card, actor, reason)

    return _each(cards, reject)


def _require_new_note(card: Candidate) -> None:
    """A list does not show the note at stake, and a tick on a retirement would archive it."""
    if card.target_id:
        raise Refused("It is about an existing note, so decide it on its own card.")


def confirm_all(due: Iterable[Note], actor: User) -> BulkResult[Note]:
    def confirm(note: Note) -> Decision:
        if note.revision.risk:
            raise Refused("A high-risk rule is confirmed on its own.")
        return notes.confirm(note, actor)

    return _each(due, confirm)


def _each(items: Iterable[Item], decide: Callable[[Item], Decision]) -> BulkResult[Item]:
    outcome: BulkResult[Item] = BulkResult()
    for item in items:
        try:
            outcome.decided.append(decide(item))
        except ValidationError as error:
            outcome.skipped.append((item, " ".join(error.messages)))
        except (Refused, PermissionDenied) as error:
            outcome.skipped.append((item, str(error)))
    return outcome
