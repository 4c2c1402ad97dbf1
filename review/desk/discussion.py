"""What a developer may do to a pending candidate. None of it touches a note."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from memory_app.notes.content import edit_content
from memory_app.notes.models import Candidate
from memory_app.notes.models.candidates import URGENT_RANK
from memory_app.pipeline.queue.ranking import rerank
from memory_app.pipeline.queue.upkeep import compare_again
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import User
from memory_app.text.strings import visible
from memory_app.transcripts.redaction import redact
from review.actions.refusals import Refused, Stale


@transaction.atomic
def comment(candidate: Candidate, author: User, text: str, *, awaits_answer: bool = False) -> None:
    """A comment by the candidate's author answers any question, and puts the card first."""
    lock_projects([candidate.project_id])
    card = Candidate.objects.filter(pk=candidate.pk)
    questions = candidate.comments.filter(awaits_answer=True)
    if author.pk == candidate.author_id and not awaits_answer and questions.exists():
        questions.update(awaits_answer=False)
        card.update(snoozed_until=None, answered=True, rank=URGENT_RANK)
    elif awaits_answer:
        card.update(answered=False)
    candidate.comments.create(
        author=author, text=redact(visible(text)), awaits_answer=awaits_answer
    )


def vouch(candidate: Candidate, user: User) -> None:
    with transaction.atomic():
        _still_pending(candidate).vouches.get_or_create(user=user)
    rerank(candidate)


def reword(candidate: Candidate, user: User, statement: str, reason: str) -> None:
    if candidate.author_id != user.pk:
        raise PermissionDenied("Only its author can reword a candidate. Leave a comment instead.")
    if not candidate.has_own_wording:
        raise Refused("This card quotes a note, so it has no wording of its own.")
    with transaction.atomic():
        stored = edit_content(_still_pending(candidate), {"statement": statement, "reason": reason})
        stored.needs_wording = False
        stored.version += 1
        stored.save()
    compare_again(stored)


def _still_pending(candidate: Candidate) -> Candidate:
    lock_projects([candidate.project_id])
    stored = Candidate.objects.get(pk=candidate.pk)
    if stored.version != candidate.version or not stored.is_pending:
        raise Stale(stored)
    return stored
