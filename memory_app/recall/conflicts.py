"""The revisions that are kept from agents because something else has the last word."""

from django.db.models import QuerySet

from memory_app.prepared import prepared
from memory_app.recall.models import Conflict, CoveredByRuleFile
from memory_app.teams.models import Project

# A revision's id, and its rival's. No rival means that a rule file contradicts or covers it.
Clash = tuple[int, int | None]


def known_conflicts(project: Project) -> list[Clash]:
    return [*_conflicts(project.pk), *((each, None) for each in _covered(project.pk))]


@prepared
def _conflicts(project: int) -> QuerySet[Conflict, Clash]:
    return Conflict.objects.filter(project=project).values_list("revision", "other")


@prepared
def _covered(project: int) -> QuerySet[CoveredByRuleFile, int]:
    covered = CoveredByRuleFile.objects.filter(project=project, decision__undone_by=None)
    return covered.values_list("revision", flat=True)
