"""Notes kept in order by audience and scope, so that a pull reads only the top of a few lists."""

import heapq
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice, takewhile

from memory_app.common.globs import touches
from memory_app.notes.models import Delivery
from memory_app.recall.items import Item, Scope

Audience = tuple[str, int | None]  # a branch and a developer, either of which may be anyone
SortKey = tuple[float, int, Item]  # sorts best first

PATH_FIT = 2.0  # the standing that a note gains by being scoped to one of the paths
MOST_GLOBS = 200  # a laptop matches these at every tool call
PATH_LISTS_KEPT = 32


class Scopes:
    """Finds the scopes that a path touches, trying only globs that begin as the path does."""

    def __init__(self) -> None:
        self._uses: Counter[Scope] = Counter()
        self._sorted: list[tuple[Scope, str, Scope]] = []  # plain folders, glob, scope
        # A session names the same paths at prompt after prompt.
        self._found = lru_cache(maxsize=PATH_LISTS_KEPT)(self._find)

    def add(self, scope: Scope) -> None:
        self._uses[scope] += 1
        if self._uses[scope] == 1:
            self._found.cache_clear()
            for glob in scope:
                insort(self._sorted, (plain_start(glob), glob, scope))

    def remove(self, scope: Scope) -> None:
        self._uses[scope] -= 1
        if not self._uses[scope]:
            del self._uses[scope]
            self._found.cache_clear()
            for glob in scope:
                del self._sorted[bisect_left(self._sorted, (plain_start(glob), glob, scope))]

    def touched_by(self, paths: Iterable[str]) -> frozenset[Scope]:
        return self._found(tuple(paths))

    def _find(self, paths: tuple[str, ...]) -> frozenset[Scope]:
        found: set[Scope] = set()
        below: defaultdict[Scope, list[str]] = defaultdict(list)  # paths mostly share folders
        for path in paths:
            names = tuple([name for name in path.split("/") if name not in ("", ".")])
            for depth in range(len(names)):
                below[names[:depth]].append(path)
            found.update([scope for _, _, scope in self._between(names, (*names, "\U0010ffff"))])
        for folder, its_paths in below.items():
            for _, glob, scope in self._between(folder, (*folder, "")):
                if scope not in found and any(_touches(glob, path) for path in its_paths):
                    found.add(scope)
        return frozenset(found)

    def _between(self, low: Scope, high: Scope) -> list[tuple[Scope, str, Scope]]:
        return self._sorted[bisect_left(self._sorted, (low,)) : bisect_left(self._sorted, (high,))]


_touches = lru_cache(maxsize=16_384)(touches)


def plain_start(glob: str) -> Scope:
    """The names before the first wildcard."""
    return tuple(takewhile(lambda name: not set(name) & set("*?{"), glob.lstrip("/").split("/")))


class ScopeList:
    """What one audience may be served."""

    def __init__(self) -> None:
        self.note_pks: set[int] = set()
        self.fixed: set[Item] = set()  # rules and pins
        self.handoffs: set[Item] = set()
        self.search_only: set[Item] = set()
        self.ranked: list[SortKey] = []
        self.by_scope: dict[Scope, list[SortKey]] = {}
        self.areas: Counter[str] = Counter()  # of the ranked notes
        self._best_scopes: list[Scope] | None = None

    def add(self, item: Item) -> None:
        self.note_pks.add(item.note_pk)
        if (group := self._group(item)) is not None:
            group.add(item)
        else:
            place = _place(item)
            insort(self.ranked, place)
            insort(self.by_scope.setdefault(item.paths, []), place)
            self.areas[item.area] += 1
        self._best_scopes = None

    def remove(self, item: Item) -> None:
        self.note_pks.remove(item.note_pk)
        if (group := self._group(item)) is not None:
            group.remove(item)
        else:
            for places in (self.ranked, self.by_scope[item.paths]):
                del places[bisect_left(places, _place(item)[:2])]
            if not self.by_scope[item.paths]:
                del self.by_scope[item.paths]
            self.areas.subtract([item.area])
            if not self.areas[item.area]:
                del self.areas[item.area]
        self._best_scopes = None

    def _group(self, item: Item) -> set[Item] | None:
        if item.always_served:
            return self.fixed
        if item.delivery == Delivery.SEARCH:
            return self.search_only
        return self.handoffs if item.is_handoff else None

    def best_scopes(self) -> list[Scope]:
        if self._best_scopes is None:
            lists = heapq.nsmallest(MOST_GLOBS, self.by_scope.values())
            self._best_scopes = [places[0][2].paths for places in lists]
        return self._best_scopes


def _place(item: Item) -> SortKey:
    return -item.base_rank, -item.note_pk, item


class ScopeLists:
    """The published notes that have not expired."""

    def __init__(self) -> None:
        self.scopes = Scopes()
        self._scope_lists: defaultdict[Audience, ScopeList] = defaultdict(ScopeList)

    def add(self, item: Item) -> None:
        self._scope_lists[item.branch, item.developer_pk].add(item)
        self.scopes.add(item.paths)

    def remove(self, item: Item) -> None:
        audience = item.branch, item.developer_pk
        self._scope_lists[audience].remove(item)
        if not self._scope_lists[audience].note_pks:
            del self._scope_lists[audience]
        self.scopes.remove(item.paths)

    def open_to(self, branch: str, developer_pk: int | None) -> list[ScopeList]:
        audiences = dict.fromkeys((b, d) for b in (branch, "") for d in (developer_pk, None))
        return [
            self._scope_lists[audience] for audience in audiences if audience in self._scope_lists
        ]

    def closed_to(self, branch: str, developer_pk: int | None) -> list[ScopeList]:
        opened = self.open_to(branch, developer_pk)
        return [scope_list for scope_list in self._scope_lists.values() if scope_list not in opened]


def best_notes(
    scope_lists: list[ScopeList], scopes: Collection[Scope] | None, limit: int
) -> tuple[list[tuple[float, Item]], int]:
    """The best ordinary notes in these scopes (None for all), and how many there are."""
    if scopes is None:
        general, scoped = [scope_list.ranked for scope_list in scope_lists], []
    else:
        general = [scope_list.by_scope.get((), []) for scope_list in scope_lists if () in scopes]
        scoped = [s.by_scope[scope] for s in scope_lists for scope in scopes if scope in s.by_scope]
        scoped = [places for places in scoped if places[0][2].paths]
    places = _top(general, limit)
    places += [(score - PATH_FIT, tie, item) for score, tie, item in _top(scoped, limit)]
    best = [(-score, item) for score, _, item in sorted(places)[:limit]]
    return best, sum(map(len, general)) + sum(map(len, scoped))


def _top(lists: list[list[SortKey]], limit: int) -> list[SortKey]:
    # Lists compare by their first place, and the top places lie in no more lists than that.
    return list(islice(heapq.merge(*sorted(lists)[:limit]), limit))
