from django import template
from django.db.models import QuerySet

from memory_app.notes.models import Firing, Note
from memory_app.teams.models import Membership
from review.pages.guards import back_test, firings_by_pattern

register = template.Library()
register.filter("back_test", back_test)


@register.filter
def firings(note: Note, member: Membership) -> list[dict[str, object]]:
    """In this project only, for a note that others share."""
    here: QuerySet[Firing] = note.firings.filter(project=member.project)
    return firings_by_pattern(here)
