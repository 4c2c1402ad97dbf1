"""The organisation is a project with no repository. Its leads are called keepers."""

from django.db.models import QuerySet

from memory_app.teams.models import Project


def find_organisation() -> Project | None:
    """None until an admin starts keeping rules."""
    return Project.objects.filter(is_organisation=True).first()


def repositories() -> QuerySet[Project]:
    return Project.objects.filter(is_organisation=False)
