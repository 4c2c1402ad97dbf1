"""Marks on a note: they sit outside its revisions and affect only order."""

from django.utils import timezone

from memory_app.notes.models import Note
from memory_app.notes.voices import BOTS_OWN_WORD


def mark(note: Note, **marks: object) -> None:
    Note.objects.filter(pk=note.pk).update(**marks, marked_at=timezone.now())


def count_people(note: Note) -> None:
    voices = note.evidence.exclude(BOTS_OWN_WORD).values_list("author", "speaker")
    mark(note, people=len({author or speaker for author, speaker in voices}))
