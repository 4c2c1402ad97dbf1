"""Pages and commands start a project here, so that it gets the organisation's rules."""

from collections.abc import Iterable

from django.db import transaction

from memory_app.teams.models import Project, User
from memory_app.teams.projects import create_project
from review.actions.organisation import inherit_rules


@transaction.atomic
def start_project(slug: str, remotes: Iterable[str] = (), lead: User | None = None) -> Project:
    project = create_project(slug, remotes, lead)
    inherit_rules(project)
    return project
