"""Whether the files and folders that notes name are still there, and where they went."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from memory_app.client.checking.history import History
from memory_app.common.missing import Missing, Sought

_LINK_MODES = ("120000", "160000")  # a symbolic link and a submodule, which we cannot see into
_MOST_MOVES = 10


class Paths:
    def __init__(self, history: History) -> None:
        self.history = history
        self.rooted = {place for path in history.entries for place in _places(path)}
        self.endings = {ending for place in self.rooted for ending in _endings(place)}
        self.renames_in = cache(history.renames_in)

    def has(self, sought: Sought) -> bool:
        name = sought.name
        if name in self.rooted or self._is_behind_link(name):
            return True
        if sought.kind == "scope" or name not in self.endings:
            return False
        # A namesake further down does not stand in for a full path that was deleted.
        return "/" not in name or not self._files_at(name)

    def fate_of(self, sought: Sought) -> Missing | None:
        """For something that is not there. None if it never was, or is generated now."""
        old = self._former_place(sought)
        if not old or self._is_ignored(old):
            return None
        new = self._moved_to(old)
        renamed = new.removeprefix(old.removesuffix(sought.name))
        return Missing(sought, renamed, new if new in self.history.entries else old)

    def _is_behind_link(self, name: str) -> bool:
        entries = self.history.entries
        return any(entries[place][0] in _LINK_MODES for place in _places(name) if place in entries)

    def _files_at(self, place: str) -> list[str]:
        return [path for path in self.history.deletions if f"{path}/".startswith(f"{place}/")]

    def _former_place(self, sought: Sought) -> str:
        if self._files_at(sought.name):
            return sought.name
        if sought.kind == "file":
            ending = f"/{sought.name}/"
            for path in self.history.deletions:
                if ending in f"{path}/":
                    return f"{path}/".partition(ending)[0] + ending.rstrip("/")
        return ""

    def _is_ignored(self, place: str) -> bool:
        spelled = place if place in self.history.deletions else f"{place}/"
        check = ["check-ignore", "--no-index", "-z", "--stdin"]
        return bool(self.history.git(*check, given=f"./{spelled}\0", fine=(0, 1, 128)))

    def _moved_to(self, place: str) -> str:
        for _ in range(_MOST_MOVES):
            place = self._next_place(place)
            if not place or place in self.rooted:
                return place
        return ""

    def _next_place(self, place: str) -> str:
        """A folder has moved if most of its last files went to one other folder."""
        files, deletions = self._files_at(place), self.history.deletions
        if not files:
            return ""
        commit = deletions[files[0]]
        last, renames = [f for f in files if deletions[f] == commit], self.renames_in(commit)
        rests = ((renames.get(file, ""), file.removeprefix(place)) for file in last)
        homes = Counter(new.removesuffix(rest) for new, rest in rests if new.endswith(rest))
        return next((home for home, files in homes.most_common(1) if 2 * files > len(last)), "")


def _places(path: str) -> Iterator[str]:
    names = path.split("/")
    return ("/".join(names[:end]) for end in range(1, len(names) + 1))


def _endings(path: str) -> Iterable[str]:
    names = path.split("/")
    return ("/".join(names[start:]) for start in range(len(names)))
