"""Whose words a note is in. A proposed merge keeps those that a reviewer chose."""

from collections.abc import Sequence
from enum import IntEnum

from memory_app.notes.models import Note


class Wording(IntEnum):
    AS_PROPOSED = 0
    WRITTEN = 1  # by a reviewer, from nothing
    EDITED = 2  # by a reviewer, who saw other words and changed them


def wording_of(note: Note) -> Wording:
    statement = note.revision.statement
    in_these_words = note.revisions.filter(statement=statement)
    first = in_these_words.select_related("decision__candidate").earliest("number")
    card = first.decision.candidate
    if card and card.statement == statement:
        return Wording.AS_PROPOSED
    return Wording.EDITED if card or first.number > 1 else Wording.WRITTEN


def by_wording(notes: Sequence[Note]) -> list[Note]:
    """The one whose words to keep comes first. Equals stay in their order."""
    return sorted(notes, key=wording_of, reverse=True)
