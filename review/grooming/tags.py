from django import template

from memory_app.notes.models import Note
from review.grooming.note_facts import NoteFacts

register = template.Library()


@register.filter
def note_facts(note: Note) -> NoteFacts:
    return NoteFacts(note)
