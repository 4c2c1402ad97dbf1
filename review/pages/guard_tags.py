from django import template

from memory_app.notes.models import Candidate, Note, Revision
from memory_app.teams.models import Membership
from review.pages.guards import back_test, doubtful, firings_by_pattern

register = template.Library()
register.filter("back_test", back_test)
register.filter("doubtful", doubtful)


@register.filter
def firings(note: Note, member: Membership) -> list[dict[str, object]]:
    """In this project only, for a note that others share. Keepers see those of every project."""
    if member.project.is_organisation:
        return firings_by_pattern(note.firings.all())
    return firings_by_pattern(note.firings.filter(project=member.project))


@register.filter
def paths_here(content: Candidate | Revision, member: Membership) -> list[str]:
    """A note from another repository applies throughout this one."""
    revision = content.target if isinstance(content, Candidate) else content
    home = revision.note.project if revision and revision.note else member.project
    paths: list[str] = content.paths
    return paths if home == member.project or home.is_organisation else []
