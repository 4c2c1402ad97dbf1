"""Transcript files, from the `ingest` command and the browser."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone

from memory_app import disk
from memory_app.common.plurals import count
from memory_app.pipeline.sessions.uploads import receive
from memory_app.teams.models import Membership
from memory_app.transcripts.events import NotATranscript, Session

# An older session is a backfill: it waits behind fresh ones, and leaves no handoff.
FRESH = timedelta(days=1)


@dataclass
class TranscriptLoader:
    """Takes in one person's files, and keeps the tally."""

    member: Membership
    sessions: set[int] = field(default_factory=set)
    kept_out: set[int] = field(default_factory=set)
    stored: int = 0
    repeated: int = 0
    skipped: int = 0
    refusals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def load(self, name: str, sessions: Iterable[Session]) -> None:
        """`sessions` is read lazily, so that a fault in the file is caught and named here."""
        try:
            if not sum(map(self._receive, sessions)):
                self.warnings.append(f"{name} holds no conversation, so nothing was stored.")
        except NotATranscript as error:
            self.refusals.append(str(error))
        except OSError as error:
            if disk.is_cause_of(error):
                raise
            self.refusals.append(f"{name} could not be read: {error.strerror}.")

    def _receive(self, session: Session) -> bool:
        """False if there is nothing in it."""
        self.skipped += session.skipped
        if not (session.events or session.private or session.rewound):
            return False
        session.ended = True
        intake = receive(self.member, session, backfill=not _is_fresh(session))
        (self.kept_out if intake.session.deleted else self.sessions).add(intake.session.pk)
        if not intake.session.deleted:
            self.stored += intake.stored
            self.repeated += intake.repeated
        return True

    def summary(self) -> str:
        sessions = len(self.sessions - self.kept_out)
        parts = [f"{count(sessions, 'session')} with {count(self.stored, 'new event')}"]
        if self.repeated:
            parts.append(f"{count(self.repeated, 'event')} known already")
        if self.skipped:
            parts.append(f"{count(self.skipped, 'unreadable or unknown record')} skipped")
        if self.kept_out:
            parts.append(f"{count(len(self.kept_out), 'private or deleted session')} kept out")
        return f"Read {'; '.join(parts)}."


def _is_fresh(session: Session) -> bool:
    last = next((event.at for event in reversed(session.events) if event.at), None)
    return last is not None and timezone.now() - datetime.fromisoformat(last) < FRESH
