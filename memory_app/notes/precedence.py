"""Which of two contradicting notes agents are given. Recall and grooming must agree on it."""

from datetime import datetime

from memory_app.notes.models import Delivery

Precedence = tuple[tuple[bool, ...], datetime, int]


def standing_rank(delivery: str, pinned: bool) -> tuple[bool, ...]:
    """A rule, then a pinned note, an ordinary one, and last one that is search-only."""
    return delivery == Delivery.RULE, pinned, delivery != Delivery.SEARCH


def precedence(delivery: str, pinned: bool, confirmed_at: datetime, note_pk: int) -> Precedence:
    """The greater wins."""
    return standing_rank(delivery, pinned), confirmed_at, note_pk
