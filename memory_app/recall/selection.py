"""Which notes may be served to a caller, and their order when no task is known."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from memory_app.notes.precedence import Precedence, precedence
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.fitting import Scored, Shortlist
from memory_app.recall.items import SECONDS_PER_STEP, Item, Scope, load_words
from memory_app.recall.models import Reason
from memory_app.recall.scope_lists import MOST_GLOBS, ScopeList, best_notes

# Bytes of a note's line.
USUAL_LINE = 150
SHORTEST_LINE = 30
SPARE = 5  # notes beyond those that fill the room, in case long ones do not fit


class Selector:
    """The catalogue as one developer sees it, on one branch, in some paths, at one time.

    `sent` names the revisions that their agent's context holds already.
    """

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
        # With no path, work may go anywhere in the repository.
        self.scopes: set[Scope] | None = {(), *self.scopes_of(paths)} if paths else None

    def scopes_of(self, paths: Sequence[str]) -> frozenset[Scope]:
        with self.catalogue.lock:
            self.catalogue.set_clock(self.now)
            return self.catalogue.scope_lists.scopes.touched_by(paths)

    def at_start(self, room: int) -> Shortlist:
        """Rules, pins, the handoff, and enough of the best notes to fill `room` bytes."""
        ranked, unlisted = self.by_rank(self.scopes, room)
        return Shortlist(self.fixed(self.scopes), self.handoff(), ranked, unlisted)

    def for_repository(self, room: int) -> Shortlist:
        """Marks are ignored, so that only a decision puts a committed block out of date."""
        with self.catalogue.lock:
            items = [place[2] for scope_list in self._scope_lists() for place in scope_list.ranked]
            items = list(filter(self.servable, items))
        items.sort(key=lambda item: (-item.confidence, -item.revision_pk))
        fixed = [scored for scored in self.fixed(None) if not scored.item.is_handoff]
        ranked = [Scored(item, Reason.STANDING) for item in items[: room // SHORTEST_LINE]]
        return Shortlist(fixed, [], ranked, len(items) - len(ranked))

    def fixed(self, scopes: Collection[Scope] | None) -> list[Scored]:
        """The rules and pins of these scopes, or of all."""
        with self.catalogue.lock:
            items = [item for scope_list in self._scope_lists() for item in scope_list.fixed]
        items.sort(key=lambda item: (not item.is_rule, item.note_pk))
        return [
            Scored(item, Reason.RULE if item.is_rule else Reason.PINNED)
            for item in items
            if (scopes is None or item.paths in scopes) and self.servable(item)
        ]

    def handoff(self) -> list[Scored]:
        with self.catalogue.lock:
            items = [item for scope_list in self._scope_lists() for item in scope_list.handoffs]
        latest = sorted(filter(self.stands, items), key=lambda item: item.revision_pk)[-1:]
        return [Scored(item, Reason.HANDOFF) for item in latest if item.name not in self.sent]

    def by_rank(self, scopes: Collection[Scope] | None, room: int) -> tuple[list[Scored], int]:
        """The best ordinary notes, enough to fill `room` bytes, and how many more there are."""
        listed, age = room // USUAL_LINE + SPARE, self.now.timestamp() / SECONDS_PER_STEP
        scoped, unscoped = Reason.PATH if scopes else Reason.STANDING, Reason.STANDING
        while True:
            with self.catalogue.lock:
                best, count = best_notes(self._scope_lists(), scopes, listed)
            ranked = [
                Scored(item, scoped if item.paths else unscoped, score - age)
                for score, item in best
                if self.servable(item)
            ]
            load_words([scored.item for scored in ranked])
            if count == len(best) or sum([scored.item.size for scored in ranked]) > room:
                return ranked, count - len(best)
            listed *= 2

    def ordinary_notes(self, scopes: Iterable[Scope]) -> list[Item]:
        with self.catalogue.lock:
            lists = [s.by_scope.get(scope, ()) for s in self._scope_lists() for scope in scopes]
            return [place[2] for places in lists for place in places]

    def best_unscoped(self, limit: int) -> list[Item]:
        with self.catalogue.lock:
            return [item for _, item in best_notes(self._scope_lists(), [()], limit)[0]]

    def areas(self) -> Counter[str]:
        """How many ordinary notes each area holds, whatever their paths."""
        with self.catalogue.lock:
            return sum((scope_list.areas for scope_list in self._scope_lists()), Counter())

    def unsent_globs(self, served: Sequence[Item]) -> list[str]:
        """Where a first touch would bring further notes; for a large memory, the best of them."""
        done = Counter([item.paths for item in served if item.paths and not item.always_served])
        scopes: list[Scope] = []
        with self.catalogue.lock:
            scope_lists = self._scope_lists()
            for scope_list in scope_lists:
                unserved = scope_list.fixed.difference(served)
                scopes += sorted(item.paths for item in unserved if item.name not in self.sent)
            spent = {
                scope
                for scope, count in done.items()
                if count >= sum(len(each.by_scope.get(scope, ())) for each in scope_lists)
            }
            for scope_list in scope_lists:
                scopes += [scope for scope in scope_list.best_scopes() if scope not in spent]
        return list(dict.fromkeys([glob for scope in scopes for glob in scope]))[:MOST_GLOBS]

    def hidden(self) -> set[int]:
        """The notes that a search must not even rank."""
        with self.catalogue.lock:
            self.catalogue.set_clock(self.now)
            closed = self.catalogue.scope_lists.closed_to(self.branch, self.developer_pk)
            elsewhere = (scope_list.note_pks for scope_list in closed)
            return self.catalogue.expired.union(self.catalogue.overruled, *elsewhere)

    def hidden_from_tasks(self) -> set[int]:
        with self.catalogue.lock:
            hidden = self.hidden()
            for scope_list in self._scope_lists():
                hidden.update(item.note_pk for item in scope_list.handoffs | scope_list.search_only)
            return hidden

    def applies(self, item: Item) -> bool:
        in_scope = self.scopes is None or item.paths in self.scopes
        reaches = item.reaches(self.branch, self.developer_pk)
        return in_scope and reaches and not item.expired(self.now)

    def outranked_by(self, item: Item) -> Item | None:
        """The other side of a known conflict, if that is the one to serve."""
        for rival_pk in sorted(self.catalogue.rivals.get(item.note_pk, ())):
            rival = self.catalogue.items.get(rival_pk)
            if rival and rival.name in self.sent:
                return rival
            if rival and self.applies(rival) and _precedence(rival) > _precedence(item):
                return rival
        return None

    def stands(self, item: Item) -> bool:
        """It is within the paths, and neither a rule file nor another note overrules it."""
        return (
            item.note_pk not in self.catalogue.overruled
            and (self.scopes is None or item.paths in self.scopes)
            and not (item.note_pk in self.catalogue.rivals and self.outranked_by(item))
        )

    def servable(self, item: Item) -> bool:
        return item.name not in self.sent and self.stands(item)

    def _scope_lists(self) -> list[ScopeList]:
        self.catalogue.set_clock(self.now)
        return self.catalogue.scope_lists.open_to(self.branch, self.developer_pk)


def _precedence(item: Item) -> Precedence:
    return precedence(item.delivery, item.pinned, item.marks.confirmed_at, item.note_pk)
