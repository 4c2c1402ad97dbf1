from collections.abc import Iterable

from memory_app.teams.models import Project


def lock_projects(ids: Iterable[int]) -> dict[int, Project]:
    """Queue behind whoever is changing these projects' candidates, notes or members.

    Call it first in a transaction. Locking in id order rules out deadlock, and `no_key` lets
    uploads and pulls go on inserting rows that refer to the project. On SQLite the transaction
    is itself the lock.
    """
    locked = Project.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
    return {project.pk: project for project in locked}
