"""A transaction that writes several rows which others may write takes one of these locks first.

Otherwise two of them can reach the same rows in opposite orders, and PostgreSQL fails one as a
deadlock. On SQLite the transaction is itself the lock.
"""

from collections.abc import Iterable

from django.db import connection

from memory_app.teams.models import Project


def lock_projects(ids: Iterable[int]) -> dict[int, Project]:
    """Queue behind whoever is changing these projects' candidates, notes or members.

    Name them all in one call, which locks them in id order. `no_key` lets uploads and pulls go on
    inserting rows that refer to the project.
    """
    locked = Project.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
    return {project.pk: project for project in locked}


def lock_uploads(project_id: int) -> None:
    """Queue behind whoever is storing events in this project, but not behind its decisions."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [project_id])
