"""Following a decision record that is superseded, deprecated or rejected after it was read."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, QuerySet

from memory_app.capture.models import Event, Session
from memory_app.notes.models import Candidate, Evidence, Note
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.queue.relating import set_status
from memory_app.pipeline.sessions.erasure import erase_events
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, User

Operation, Status = Candidate.Operation, Candidate.Status


def notes_from(project: Project, paths: Iterable[str]) -> QuerySet[Note]:
    notes = project.notes.filter(status=Note.Status.ACTIVE, pk__in=_quoting(paths).values("note"))
    return notes.select_related("revision").order_by("pk")


def end_record(project: Project, user: User, path: str, status: str, by: str) -> list[Candidate]:
    """Take its waiting cards away, and propose to retire its notes. Returns the new cards.

    While the record that replaces it waits to be read, its notes are left for that to supersede.
    """
    why = f"Its decision record, {path}, is {status}{f' by {by}' if by else ''}."
    _drop_cards(project, path, why)
    # The stored copy still says that it is accepted, and a model may yet read it, or read it again.
    documents = project.sessions.filter(source=Session.Source.DOCS)
    erase_events(Event.objects.filter(session__in=documents, byline__link=path))
    if by and _is_unread(project, by):
        return []
    ending = project.candidates.filter(operation__in=[Operation.RETIRE, Operation.SUPERSEDE])
    asked = ending.filter(status__in=[Status.PENDING, Status.REJECTED]).values("target")
    notes = notes_from(project, [path]).exclude(revision__in=asked)
    # A note that the newer record says again still holds.
    notes = notes.exclude(pk__in=notes_from(project, [by]).values("pk"))
    return [
        submit(
            project,
            user,
            {"reason": why},
            source=Candidate.Source.CHECK,
            operation=Operation.RETIRE,
            target=note.revision,
            place=by or path,
        ).candidate
        for note in notes
    ]


def _quoting(paths: Iterable[str]) -> QuerySet[Evidence]:
    return Evidence.objects.filter(agent=Session.Source.DOCS, place__in=list(paths))


@transaction.atomic
def _drop_cards(project: Project, path: str, why: str) -> None:
    """A card that something else also stands behind stays."""
    lock_projects([project.pk])
    quotes = _quoting([path])
    for card in project.candidates.filter(status=Status.PENDING, pk__in=quotes.values("candidate")):
        if not card.evidence.exclude(pk__in=quotes).exists():
            set_status(card, Status.REPLACED, why)


def _is_unread(project: Project, path: str) -> bool:
    waiting = project.sessions.filter(
        source=Session.Source.DOCS, deleted=False, distilled_count__lt=F("event_count")
    )
    return Event.objects.filter(
        session__in=waiting, position__gt=F("session__distilled_count"), byline__link=path
    ).exists()
