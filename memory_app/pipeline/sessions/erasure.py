"""Erasing transcripts: when their developer deletes or rewinds them, and when retention ends."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memory_app.batches import BATCH
from memory_app.capture.models import Event, Session
from memory_app.notes.marks import count_people
from memory_app.notes.models import (
    Assessment,
    Candidate,
    Content,
    Evidence,
    Note,
    Revision,
    UnpublishedEdit,
    Verdict,
)
from memory_app.notes.privacy import DRAFTED_HANDOFF
from memory_app.pipeline.queue.agent_proposals import find_quotes
from memory_app.pipeline.queue.ranking import rerank
from memory_app.pipeline.sessions.leases import RELEASED
from memory_app.pipeline.sessions.scrubbing import scrub
from memory_app.recall.models import StoredVector
from memory_app.recall.vectors import digest
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project
from memory_app.waking import wake

ERASED = "(erased with its session)"


def delete_session(session: Session) -> None:
    """Erase the transcript, and what was drawn from it that no reviewer has approved."""
    # An agent's proposal is tied to its session by its quote, which no worker may have found yet.
    find_quotes(session.project_id, session.user_id)
    with transaction.atomic():
        lock_projects([session.project_id])
        Session.objects.filter(pk=session.pk).update(
            deleted=True, distilled_count=F("event_count"), **RELEASED
        )
        drawn = _withdraw(session, session.evidence.all(), "Its session was deleted.")
    if erase_events(session.events.all()) or drawn:
        transaction.on_commit(_scrub_now_or_soon)


@transaction.atomic
def erase_rewound(session: Session, event_ids: Sequence[str]) -> None:
    """Erase words that their speaker has undone, the replies, and what was drawn from them.

    Call this before storing the events that follow the rewind, which would pass for such replies.
    """
    undone = session.events.filter(external_id__in=event_ids[-BATCH:], erased=False)
    if not (positions := sorted(undone.values_list("position", flat=True))):
        return
    lock_projects([session.project_id])
    find_quotes(session.project_id, session.user_id)
    events = session.events.filter(position__gte=positions[0])
    standing = events.filter(role=Event.Role.HUMAN, erased=False).exclude(position__in=positions)
    # An undone turn runs to the next prompt that stands, which an older client may have sent.
    ends = list(standing.order_by("position").values_list("position", flat=True))
    turns = Q()
    for end, starts in groupby(positions, lambda start: next((e for e in ends if e > start), None)):
        turns |= Q(position__range=(next(starts), end - 1 if end else session.event_count))
    # A worker that is reading those words now loses its lease, and with it its drafts.
    Session.objects.filter(pk=session.pk).exclude(lease="").update(**RELEASED)
    quotes = session.evidence.filter(event__in=events.filter(turns))
    _withdraw(session, quotes, "Its developer rewound the session to before those words.")
    erase_events(events.filter(turns))


def _withdraw(session: Session, quotes: QuerySet[Evidence], why: str) -> bool:
    """Delete those of a session's quotes that no reviewer approved. Whether there were any."""
    # A repeat joins a note with no reviewer looking, so it goes too.
    unapproved = quotes.filter(Q(note=None) | Q(candidate=None)).exclude(
        candidate__status=Candidate.Status.ROUTED  # approved, though for the repository
    )
    drawn = list(unapproved.values_list("candidate", "note"))
    unapproved.delete()
    quotes.update(excerpt=[])
    for note in Note.objects.filter(pk__in=[note for _, note in drawn]):
        count_people(note)
    cards = Candidate.objects.filter(pk__in=[card for card, _ in drawn])
    # A card that was distilled, or that this session's agent proposed, goes with its quotes.
    from_sessions = Q(source=Candidate.Source.DISTILLED) | Q(session=session)
    _erase_cards(cards.filter(from_sessions, evidence=None, note=None), why)
    rerank(*cards.filter(status=Candidate.Status.PENDING))
    return bool(drawn)


def _scrub_now_or_soon() -> None:
    if not scrub(seconds=3):
        wake("memory_app.pipeline.tasks.expire")


def _erase_cards(cards: QuerySet[Candidate], why: str) -> None:
    digests = [digest(statement) for statement in cards.values_list("statement", flat=True)]
    StoredVector.objects.filter(digest__in=digests).delete()
    # A fingerprint would let someone confirm a guess at the words, unless a note says them anyway.
    gone = cards.exclude(fingerprint__in=Revision.objects.values("fingerprint")).values(
        "fingerprint"
    )
    Verdict.objects.filter(Q(first__in=gone) | Q(second__in=gone)).delete()
    Assessment.objects.filter(fingerprint__in=gone).delete()
    UnpublishedEdit.objects.filter(candidate__in=cards).delete()
    blanks = {field.name: field.get_default() for field in Content.editable_fields() if field.blank}
    del blanks["developer"]  # who may see a drafted handoff depends on it
    cards.update(
        status=Candidate.Status.WITHDRAWN,
        status_reason=why,
        version=F("version") + 1,
        statement=ERASED,
        fingerprint="",
        warnings=[],
        topic="general/erased",
        **blanks,
    )


def expire_transcripts() -> None:
    """Quotes stay with their notes and cards. The turns around them stay only on a pending card."""
    for project in Project.objects.all():
        cutoff = timezone.now() - timedelta(days=project.retention_days)
        erase_events(Event.objects.filter(project=project, arrived_at__lt=cutoff))
        Evidence.objects.filter(session__project=project, arrived_at__lt=cutoff).exclude(
            candidate__status=Candidate.Status.PENDING
        ).exclude(excerpt=[]).update(excerpt=[])
        _expire_handoffs(project, cutoff)
    # Even if nothing expired: deleting a session scrubs for only a few seconds, and this finishes.
    transaction.on_commit(partial(scrub, seconds=120))


def _expire_handoffs(project: Project, cutoff: datetime) -> None:
    old = project.candidates.filter(DRAFTED_HANDOFF, created_at__lt=cutoff).exclude(fingerprint="")
    while batch := list(old.values_list("pk", flat=True)[:BATCH]):
        with transaction.atomic():
            lock_projects([project.pk])
            cards = old.filter(pk__in=batch)
            Evidence.objects.filter(candidate__in=cards).delete()
            _erase_cards(cards, "Its session has expired.")


def erase_events(events: QuerySet[Event]) -> int:
    erased = 0
    while batch := list(events.filter(erased=False).values_list("pk", flat=True)[:BATCH]):
        erased += Event.objects.filter(pk__in=batch).update(
            erased=True, text="", command="", tool="", paths=[], byline=None
        )
    return erased
