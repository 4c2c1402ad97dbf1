"""What to know before archiving a note: its age, its code, and who has spoken against it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from memory_app.notes.models import Candidate, Note
from memory_app.pipeline.models import LastCheck, Likeness
from memory_app.pipeline.repository.drift import reliances
from review.grooming.models import Finding
from review.grooming.note_checks import unanswered_flags, worded_at

MOST_OBJECTIONS = 5


@dataclass(frozen=True)
class Objection:
    who: str
    did: str
    words: str
    at: datetime
    url: str = ""


class NoteFacts:
    def __init__(self, note: Note) -> None:
        self.note = note

    @cached_property
    def names(self) -> list[str]:
        """What `memory check` looks for."""
        return [each.text for each in reliances(self.note.revision)]

    @cached_property
    def checked_at(self) -> datetime | None:
        """When `memory check` last looked, if that was after the note took its present words."""
        since = worded_at(self.note)
        checks = LastCheck.objects.filter(project=self.note.project_id, at__gte=since)
        return checks.values_list("at", flat=True).first()

    @cached_property
    def objections(self) -> list[Objection]:
        found = [*self._flags(), *self._cards(), *self._rivals()]
        return sorted(found, key=lambda each: each.at, reverse=True)[:MOST_OBJECTIONS]

    def _flags(self) -> list[Objection]:
        return [
            Objection(str(flag.user), "flagged it as wrong", flag.comment, flag.at)
            for flag in unanswered_flags(self.note)
        ]

    def _cards(self) -> list[Objection]:
        at_odds = Likeness.objects.filter(note=self.note, label=Likeness.Label.CONTRADICTION)
        cards = self.note.project.candidates.exclude(note=self.note)
        against = cards.filter(pk__in=at_odds.values("card")) | cards.filter(
            target__note=self.note,
            operation__in=[Candidate.Operation.RETIRE, Candidate.Operation.SUPERSEDE],
        )
        latest = against.select_related("author", "project").order_by("-pk")[:MOST_OBJECTIONS]
        return [_objection_in(card) for card in latest]

    def _rivals(self) -> list[Objection]:
        rows = Finding.objects.open().about([self.note]).filter(kind=Finding.Kind.CONTRADICTION)
        objections = []
        for finding in rows.with_notes()[:MOST_OBJECTIONS]:
            rival = next((note for note in finding.notes if note != self.note), None)
            if source := rival.revision if rival else finding.reference:
                who = str(rival or finding.reference)
                objections.append(Objection(who, "says", source.statement, finding.raised_at))
        return objections


def _objection_in(card: Candidate) -> Objection:
    retires = card.operation == Candidate.Operation.RETIRE
    did, words = ("asked to retire it", card.reason) if retires else ("said", card.statement)
    return Objection(str(card.author), did, words, card.created_at, card.get_absolute_url())
