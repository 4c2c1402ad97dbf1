"""Reading what was recorded with a publication. Nothing here depends on today's state."""

from memory_app.notes.models import PublishedMarks, PublishedVersion
from memory_app.recall.items import Marks
from memory_app.teams.models import Project


def settings_at(project: Project, version: int) -> PublishedVersion:
    """The empty version 0 has no record, and reads the same under any settings."""
    earlier = PublishedVersion.objects.filter(project=project, number__lte=version)
    return earlier.order_by("number").last() or PublishedVersion(
        budget=Project().budget, default_branch=project.default_branch
    )


def marks_at(project: Project, version: int) -> dict[int, Marks]:
    rows = PublishedMarks.objects.filter(project=project, version__lte=version).order_by("version")
    return {note: Marks(*marks) for note, *marks in rows.values_list("note", *Marks._fields)}
