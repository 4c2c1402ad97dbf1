"""Which notes apply to a request, and in what order."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime

from memory_app.notes.models import Delivery
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.fitting import MOST_NOTES, Scored, Shortlist
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.items import SECONDS_PER_STEP, Item, Scope
from memory_app.recall.scope_lists import MOST_GLOBS, ScopeList, best_notes
from memory_app.recall.vectors import embedder_if_ready

LISTED = MOST_NOTES + 10  # some spare, in case long ones do not fit
MOST_FOR_PROMPT = 10
MERIT_BESIDE_FIT = 0.004  # merit decides only between notes that fit a task about equally


class Selector:
    """The catalogue as one developer sees it, on one branch, in some paths, at one time."""

    def __init__(
        self,
        catalogue: Catalogue,
        now: datetime,
        branch: str = "",
        developer_pk: int | None = None,
        paths: Sequence[str] = (),
        sent: Collection[str] = (),
    ) -> None:
        self.catalogue, self.now = catalogue, now
        self.branch, self.developer_pk, self.sent = branch, developer_pk, sent
        with catalogue.lock:
            catalogue.set_clock(now)
            # With no path, work may go anywhere in the repository.
            self.scopes: set[Scope] | None = None
            if paths:
                self.scopes = {()} | catalogue.scope_lists.scopes.touched_by(paths)

    def at_start(self, task: str = "") -> Shortlist:
        fitting = self._fitting(task, LISTED) if task else None
        with self.catalogue.lock:
            shortlist = self._by_standing(self.scopes)
            handoffs = [item for scope_list in self._scope_lists() for item in scope_list.handoffs]
            latest = sorted(filter(self._servable, handoffs), key=lambda item: item.revision_pk)
            shortlist.handoff = [Scored(item, why="latest handoff") for item in latest[-1:]]
        if fitting is not None:
            applying = len(shortlist.ranked) + shortlist.unlisted
            shortlist.ranked = [scored for scored in fitting if not scored.item.always_served]
            shortlist.unlisted = max(applying - len(shortlist.ranked), 0)
        return shortlist

    def for_prompt(self, task: str) -> Shortlist:
        return Shortlist(ranked=self._fitting(task, MOST_FOR_PROMPT) or [])

    def for_touch(self) -> Shortlist:
        with self.catalogue.lock:
            return self._by_standing((self.scopes or set()) - {()})

    def for_repository(self) -> Shortlist:
        """Marks are ignored, so that only a decision puts a committed block out of date."""
        with self.catalogue.lock:
            shortlist = self._by_standing(None)
            items = [place[2] for scope_list in self._scope_lists() for place in scope_list.ranked]
            items = list(filter(self._servable, items))
        items.sort(key=lambda item: (-item.confidence, -item.revision_pk))
        fixed = [scored for scored in shortlist.fixed if not scored.item.is_handoff]
        ranked = [Scored(item) for item in items[:LISTED]]
        return Shortlist(fixed, [], ranked, len(items) - len(ranked))

    def unsent_globs(self, served: Sequence[Item]) -> list[str]:
        """Where a first touch would bring further notes; for a large memory, the best of them."""
        done = Counter(item.paths for item in served if not item.always_served)
        scopes: list[Scope] = []
        with self.catalogue.lock:
            scope_lists = self._scope_lists()
            for scope_list in scope_lists:
                scopes += sorted(
                    item.paths
                    for item in scope_list.fixed.difference(served)
                    if item.id not in self.sent
                )
            spent = {
                scope
                for scope, count in done.items()
                if count
                >= sum(len(scope_list.by_scope.get(scope, ())) for scope_list in scope_lists)
            }
            for scope_list in scope_lists:
                scopes += [scope for scope in scope_list.best_scopes() if scope not in spent]
        return list(dict.fromkeys([glob for scope in scopes for glob in scope]))[:MOST_GLOBS]

    def hidden(self) -> set[int]:
        """The notes that a search or a task must not even rank."""
        with self.catalogue.lock:
            self.catalogue.set_clock(self.now)
            closed = self.catalogue.scope_lists.closed_to(self.branch, self.developer_pk)
            elsewhere = (scope_list.note_pks for scope_list in closed)
            return self.catalogue.expired.union(self.catalogue.overruled, *elsewhere)

    def applies(self, item: Item) -> bool:
        in_scope = self.scopes is None or item.paths in self.scopes
        reaches = item.reaches(self.branch, self.developer_pk)
        return in_scope and reaches and not item.expired(self.now)

    def outranked_by(self, item: Item) -> Item | None:
        """The other side of a known conflict, if that is the one to serve."""
        for rival_pk in sorted(self.catalogue.rivals.get(item.note_pk, ())):
            rival = self.catalogue.items.get(rival_pk)
            if rival and rival.id in self.sent:
                return rival
            if rival and self.applies(rival) and _precedence(rival) > _precedence(item):
                return rival
        return None

    def _servable(self, item: Item) -> bool:
        return (
            item.id not in self.sent
            and item.note_pk not in self.catalogue.overruled
            and (self.scopes is None or item.paths in self.scopes)
            and not (item.note_pk in self.catalogue.rivals and self.outranked_by(item))
        )

    def _scope_lists(self) -> list[ScopeList]:
        self.catalogue.set_clock(self.now)
        return self.catalogue.scope_lists.open_to(self.branch, self.developer_pk)

    def _by_standing(self, scopes: set[Scope] | None) -> Shortlist:
        catalogue, scope_lists = self.catalogue, self._scope_lists()
        fixed = [i for s in scope_lists for i in s.fixed if scopes is None or i.paths in scopes]
        fixed.sort(key=lambda item: (not item.is_rule, item.note_pk))
        spare = len(self.sent) + len(catalogue.rivals) + len(catalogue.overruled)
        best, count = best_notes(scope_lists, scopes, LISTED + spare)
        age = self.now.timestamp() / SECONDS_PER_STEP
        ranked = [
            Scored(item, score - age, "path" if scopes is not None and item.paths else "")
            for score, item in best
            if self._servable(item)
        ]
        return Shortlist(
            fixed=[
                Scored(i, why="rule" if i.is_rule else "pinned")
                for i in filter(self._servable, fixed)
            ],
            ranked=ranked[:LISTED],
            unlisted=count - len(best) + len(ranked[LISTED:]),
        )

    def _fitting(self, task: str, limit: int) -> list[Scored] | None:
        """The notes that bear on a task; None while the index is being built."""
        index, model = self.catalogue.part(NoteIndex).if_ready(), embedder_if_ready()
        if index is None:
            return None
        vector = model.embed(task) if model else None
        hits = index.for_task(task, vector, limit=limit, without=self._unfit())
        found = [
            Scored(item, hit.score + MERIT_BESIDE_FIT * item.merit, hit.why)
            for hit in hits
            if (item := self.catalogue.items.get(hit.key)) and self.applies(item)
        ]
        found = [scored for scored in found if self._servable(scored.item)]
        return sorted(found, key=lambda scored: -(scored.score or 0))

    def _unfit(self) -> set[int]:
        with self.catalogue.lock:
            unfit = self.hidden()
            for scope_list in self._scope_lists():
                unfit.update(item.note_pk for item in scope_list.handoffs | scope_list.search_only)
                if self.scopes is not None:
                    unfit.update(
                        item.note_pk for item in scope_list if item.paths not in self.scopes
                    )
            return unfit


def _precedence(item: Item) -> tuple[bool, bool, bool, datetime, int]:
    pulled = item.delivery != Delivery.SEARCH
    return item.is_rule, item.pinned, pulled, item.marks.confirmed_at, item.note_pk
