"""The revisions that are kept from agents because something else has the last word."""

from memory_app.recall.models import Conflict, CoveredByRuleFile
from memory_app.teams.models import Project

# A revision's id, and its rival's. No rival means that a rule file contradicts or covers it.
Clash = tuple[int, int | None]


def known_conflicts(project: Project) -> list[Clash]:
    conflicts = Conflict.objects.filter(project=project).values_list("revision", "other")
    covered = CoveredByRuleFile.objects.filter(project=project, decision__undone_by=None)
    return [*conflicts, *((each, None) for each in covered.values_list("revision", flat=True))]
