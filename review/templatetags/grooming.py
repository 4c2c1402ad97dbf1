from django import template

from memory_app.notes.models import Note
from review.grooming.note_facts import Dossier

register = template.Library()


@register.filter
def dossier(note: Note) -> Dossier:
    return Dossier(note)
