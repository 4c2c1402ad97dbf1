"""Marks on a note: they sit outside its revisions and affect only order."""

from django.utils import timezone

from memory_app.notes.models import Note
from memory_app.notes.voices import voices_in


def mark(note: Note, **marks: object) -> None:
    Note.objects.filter(pk=note.pk).update(**marks, marked_at=timezone.now())


def count_people(note: Note) -> None:
    mark(note, people=len(voices_in(note.evidence.all())))
