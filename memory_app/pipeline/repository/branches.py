"""What to propose for a branch's notes once the branch is merged or abandoned."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Note
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.queue.relating import set_status
from memory_app.pipeline.repository.drift import checked_notes
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership

Operation, Source = Candidate.Operation, Candidate.Source

QUIET = timedelta(days=30)


def follow_branch(
    member: Membership, name: str, state: str, committed_at: datetime | None
) -> list[Candidate]:
    """`state` is merged, open or gone. No proposal is made twice, even if it was rejected."""
    notes = checked_notes(member.project).filter(revision__branch=name)
    if state == "merged":
        why = f"Branch {name} was merged into {member.project.default_branch}."
        for note in notes:
            _drop_retirement(note, why)
        return _propose(member, list(notes), Operation.UPDATE, {"branch": ""}, why)
    since = timezone.now() - QUIET
    # A checkout cannot see a branch that lives on somebody's laptop, but its sessions show it.
    if member.project.sessions.filter(branch=name, arrived_at__gt=since).exists():
        return []
    if state == "gone":
        why = f"Branch {name} is gone, with no sign that it was merged."
    elif committed_at and committed_at < since:
        why = f"Branch {name} is not merged, and has had no commit since {committed_at:%Y-%m-%d}."
    else:
        return []
    unmerged = [note for note in notes if not _proposed(note, Operation.UPDATE)]
    return _propose(member, unmerged, Operation.RETIRE, {"reason": why}, why)


def _propose(
    member: Membership, notes: list[Note], operation: str, edits: Edits, why: str
) -> list[Candidate]:
    return [
        submit(
            member.project,
            member.user,
            edits,
            source=Source.CHECK,
            operation=operation,
            target=note.revision,
            quote=why,
            place="memory check",
        ).candidate
        for note in notes
        if not _proposed(note, operation)
    ]


def _proposed(note: Note, operation: str) -> list[Candidate]:
    cards = Candidate.objects.filter(source=Source.CHECK, operation=operation, target__note=note)
    return list(cards.filter(target__branch=note.revision.branch))


@transaction.atomic
def _drop_retirement(note: Note, why: str) -> None:
    lock_projects([note.project_id])
    for card in _proposed(note, Operation.RETIRE):
        if card.is_pending:
            set_status(card, Candidate.Status.REPLACED, why)
