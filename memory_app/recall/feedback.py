"""A person's word that a note helped, or was wrong. It changes only the note's order."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from memory_app.notes.content import redacted_line
from memory_app.notes.marks import mark
from memory_app.notes.models import Note, Publication
from memory_app.recall.models import Feedback
from memory_app.teams.access import require_developer
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership

LONGEST_COMMENT = 1000


def give_feedback(member: Membership, note_id: str, verdict: str, comment: str = "") -> Feedback:
    """One for each person and note: a later one replaces the earlier."""
    require_developer(member)
    if verdict not in Feedback.Verdict.values:
        raise ValidationError('Feedback is either "helped" or "wrong".')
    if len(comment) > LONGEST_COMMENT:
        raise ValidationError(f"Keep the comment within {LONGEST_COMMENT:,} characters.")
    published = Publication.objects.filter(
        project=member.project, note__public_id=redacted_line(note_id)
    )
    note = Note.objects.filter(pk__in=published.values("note")).first()
    if note is None:
        raise ValidationError(f"{member.project} has no note {redacted_line(note_id)[:20]}.")
    # A shared note's home project learns the verdict, but no words cross projects.
    comment = redacted_line(comment) if note.project_id == member.project_id else ""
    with transaction.atomic():
        lock_projects([note.project_id])
        feedback, _ = note.feedback.update_or_create(
            user=member.user,
            defaults={"verdict": verdict, "comment": comment, "at": timezone.now()},
        )
        note.refresh_from_db(fields=["confirmed_at"])
        count_feedback(note)
    return feedback


def count_feedback(note: Note) -> None:
    peoples = note.feedback.filter(user__is_bot=False)
    # Confirming a note answers the doubts that were raised before.
    doubts = peoples.filter(verdict=Feedback.Verdict.WRONG, at__gte=note.confirmed_at)
    helped = peoples.filter(verdict=Feedback.Verdict.HELPED)
    mark(note, helped=helped.count(), flagged=doubts.count())
