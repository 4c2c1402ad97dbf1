"""Who owns a part of the repository."""

from collections.abc import Sequence

from memory_app.client.globs import matches
from memory_app.teams.models import PathOwner, Project, Role


class Owners:
    """A project's owners by path, read once."""

    def __init__(self, project: Project) -> None:
        rows = PathOwner.objects.filter(membership__project=project)
        self.rows = list(rows.select_related("membership"))

    def of(self, paths: Sequence[str]) -> set[int]:
        """The users who own every one of these globs. Nobody owns the whole project."""
        return set.intersection(*map(self._of_glob, paths)) if paths else set()

    def _of_glob(self, glob: str) -> set[int]:
        covering = [row for row in self.rows if matches(row.glob, glob)]
        return {
            row.membership.user_id
            for row in covering
            if row.line == covering[-1].line and row.membership.role != Role.VIEWER
        }
