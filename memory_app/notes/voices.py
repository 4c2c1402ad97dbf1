"""Counting the people behind a card or note. A bot is never one, however often it speaks."""

from django.db.models import Q, QuerySet

from memory_app.capture.models import Event
from memory_app.notes.models import Evidence

# A bot's evidence has the human role only where it relays people, such as their review comments.
BOTS_OWN_WORD = Q(speaker__is_bot=True) & ~Q(role=Event.Role.HUMAN)


def is_bots_own_word(evidence: Evidence) -> bool:
    return evidence.role != Event.Role.HUMAN and evidence.speaker.is_bot


def voices_in(evidence: QuerySet[Evidence]) -> set[int | str]:
    """Users, and the authors of what `memory learn` sent, in place of whoever sent it."""
    rows = evidence.exclude(BOTS_OWN_WORD).values_list("author", "speaker")
    return {author or speaker for author, speaker in rows}
