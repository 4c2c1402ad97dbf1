"""Who owns a part of the repository."""

from collections.abc import Sequence
from itertools import groupby

from memory_app.common.globs import matches, overlap, touches
from memory_app.teams.models import PathOwner, Project

ROOT_ONLY = "/"  # before a lone pattern such as `*.md`, which would otherwise apply in every folder


class Owners:
    """A project's owners by path, read once."""

    def __init__(self, project: Project) -> None:
        rows = PathOwner.objects.filter(project=project).select_related("membership")
        self.lines: list[tuple[str, set[int]]] = []
        for (_, pattern), line in groupby(rows, key=lambda row: (row.line, row.glob)):
            members = [row.membership for row in line if row.membership]
            self.lines.append((pattern, {each.user_id for each in members if each.can_propose}))

    def of(self, paths: Sequence[str]) -> set[int]:
        """The users who own every one of these globs. Nobody owns the whole project."""
        return set.intersection(*map(self._of_glob, paths)) if paths else set()

    def _of_glob(self, glob: str) -> set[int]:
        """The last line that covers it, unless later lines give parts of it to others."""
        later: list[set[int]] = []
        for pattern, users in reversed(self.lines):
            if _covers(pattern, glob):
                return users.intersection(*later)
            if _carves_out(pattern, glob):
                later.append(users)
        return set()


def _is_wild(text: str) -> bool:
    return any(mark in text for mark in "*?{")


def _covers(pattern: str, glob: str) -> bool:
    """The glob is read as a path, made deep enough that `docs/*` cannot cover `docs/**`."""
    last = glob.rpartition("/")[2]
    if "/" not in glob and _is_wild(glob):
        glob = f"**/{glob}"
    elif "." not in last and not _is_wild(last):
        glob = f"{glob}/**"
    if pattern.startswith(ROOT_ONLY) and "/" in glob:
        return False
    return matches(pattern, glob.replace("**", "**/**"))


def _carves_out(pattern: str, glob: str) -> bool:
    """Only a line that names a folder does: one like `*.js` could cut into every area."""
    if _is_wild(pattern.partition("/")[0]) or pattern.startswith(ROOT_ONLY):
        return False
    return overlap(pattern, glob) if _is_wild(glob) else touches(pattern, glob)
