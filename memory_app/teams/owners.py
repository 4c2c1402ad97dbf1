"""Who owns a part of the repository."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from memory_app.common.globs import covers, overlap, touches
from memory_app.teams.models import PathOwner, Project

EXCLUDED = "!"  # before a pattern that its section gives to nobody, wherever the line stands

Lines = list[tuple[str, set[int]]]  # each a pattern and its users


class Owners:
    """A project's owners by path, read once."""

    def __init__(self, project: Project) -> None:
        rows = PathOwner.objects.filter(project=project).select_related("membership")
        in_order = sorted(rows, key=lambda row: row.glob.startswith(EXCLUDED))
        self.sections: dict[str, Lines] = defaultdict(list)
        for (section, _, glob), line in groupby(in_order, lambda r: (r.section, r.line, r.glob)):
            members = [row.membership for row in line if row.membership]
            users = {each.user_id for each in members if each.can_propose}
            self.sections[section].append((glob.removeprefix(EXCLUDED), users))

    def of(self, paths: Sequence[str]) -> set[int]:
        """The users who own every one of these globs. Nobody owns the whole project."""
        return set.intersection(*map(self._of_glob, paths)) if paths else set()

    def _of_glob(self, glob: str) -> set[int]:
        return {user for lines in self.sections.values() for user in _in_section(lines, glob)}


def _in_section(lines: Lines, glob: str) -> set[int]:
    """The last line that covers it, unless later lines give parts of it to others."""
    later: list[set[int]] = []
    for pattern, users in reversed(lines):
        if covers(_with_contents(pattern), [glob]):
            return users.intersection(*later)
        if _carves_out(pattern, glob):
            later.append(users)
    return set()


def _is_wild(text: str) -> bool:
    return any(mark in text for mark in "*?{")


def _with_contents(pattern: str) -> list[str]:
    """A pattern owns what lies in the folders that it matches, except that `docs/*` does not."""
    if pattern.endswith("/*"):
        return [pattern]
    anywhere = "**/" * ("/" not in pattern and _is_wild(pattern))
    return [pattern, f"{anywhere}{pattern}/**"]


def _carves_out(pattern: str, glob: str) -> bool:
    """Only a line that names a folder does: one like `*.js` could cut into every area."""
    pattern = pattern.removeprefix("**/")
    if _is_wild(pattern.lstrip("/").partition("/")[0]):
        return False
    return overlap(pattern, glob) if _is_wild(glob) else touches(pattern, glob)
