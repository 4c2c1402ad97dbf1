"""Following links between notes: those that people set, supersession, and shared entities."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from sys import intern
from typing import NamedTuple

from django.db.models import Value

from memory_app.notes.models import Link
from memory_app.recall.catalogue import Catalogue, Counted, Stamp
from memory_app.recall.entities import read_entities, same_thing
from memory_app.recall.models import Entity
from memory_app.side_writes import try_write
from memory_app.teams.models import Project

HOPS = 2
# What is left of a score after one hop.
BY_LINK = 0.85
BY_ENTITY = 0.6
RARE = 6  # a thing that more notes mention than this links nothing in particular
COMMON = 50  # mentions of one name, in any folder or revision, past which none is looked at
MENTIONS_PER_NOTE = 10  # roughly how many take the memory of one indexed note


class Mention(NamedTuple):
    leaf: str
    key: str
    name: str
    revision: int
    note: int


@dataclass(frozen=True)
class Hop:
    start: int
    end: int
    how: str  # what the end is to the start
    weight: float


@dataclass(frozen=True)
class Reached:
    score: float
    seed: int
    route: tuple[str, ...]


class Graph(Counted):
    """Held in memory, and read again only after a decision or a mark: a search makes no query."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._lock = threading.Lock()
        self._read_at: Stamp | None = None
        self._links: dict[int, list[Hop]] = {}
        self._by_revision: dict[int, list[Mention]] = defaultdict(list)
        self._by_leaf: dict[str, list[Mention]] = defaultdict(list)
        self._last_entity = 0
        self._mentions = 0

    def size(self) -> int:
        return self._mentions // MENTIONS_PER_NOTE

    def reach(self, seeds: dict[int, float]) -> dict[int, Reached]:
        """The notes within two hops, by their best route. It may pass through former notes."""
        self._catch_up()
        best = {note: Reached(score, note, ()) for note, score in seeds.items()}
        edge = dict(best)
        for _ in range(HOPS):
            starts, edge = edge, {}
            steps = [step for note in starts for step in self._steps(note)]
            for step in sorted(steps, key=lambda s: (s.start, s.end, s.how)):
                start = starts[step.start]
                score = start.score * step.weight
                if step.end not in best or score > best[step.end].score:
                    reached = Reached(score, start.seed, (*start.route, step.how))
                    best[step.end] = edge[step.end] = reached
        return {note: reached for note, reached in best.items() if reached.route}

    def _catch_up(self) -> None:
        with self._lock:
            stamp, project = self._catalogue.stamp, self._catalogue.project
            if stamp == self._read_at:
                return
            caught_up = True
            if not self._read_at or stamp.version != self._read_at.version:
                # Storing what new notes mention is a write. A search does without it if need be.
                caught_up = try_write(lambda: read_entities(project))
                self._read_mentions(project)
            self._links, self._read_at = _links(project), stamp if caught_up else None

    def _read_mentions(self, project: Project) -> None:
        new = Entity.objects.filter(project=project, pk__gt=self._last_entity).order_by("pk")
        columns = ("pk", "leaf", "key", "name", "revision", "revision__note")
        for pk, leaf, key, name, revision, note in new.values_list(*columns).iterator():
            mention = Mention(intern(leaf), intern(key), intern(name), revision, note)
            self._by_revision[revision].append(mention)
            self._by_leaf[mention.leaf].append(mention)
            self._last_entity = pk
            self._mentions += 1

    def _steps(self, note: int) -> Iterator[Hop]:
        yield from self._links.get(note, ())
        item = self._catalogue.items.get(note)
        for mine in self._by_revision.get(item.revision_pk, ()) if item else ():
            if len(alike := self._by_leaf[mine.leaf]) > COMMON:
                continue
            others = {m.note for m in alike if self._is_live(m) and same_thing(mine.key, m.key)}
            if len(others := others - {note}) < RARE:
                for other in others:
                    yield Hop(note, other, f"also mentions {mine.name}", BY_ENTITY)

    def _is_live(self, mention: Mention) -> bool:
        item = self._catalogue.items.get(mention.note)
        return item is not None and item.revision_pk == mention.revision


# How a link's source stands to its target, and the target to its source.
_WORDING: dict[str, tuple[str, str]] = {
    Link.Relation.CAUSED_BY: ("caused by it", "its cause"),
    Link.Relation.DEPENDS_ON: ("depends on it", "what it depends on"),
    "supersedes": ("supersedes it", "superseded by it"),
}


def _links(project: Project) -> dict[int, list[Hop]]:
    chosen = Link.objects.filter(source__project=project, relation__in=_WORDING)
    superseded = project.notes.filter(successor__isnull=False)
    steps = defaultdict(list)
    for source, target, relation in (
        *chosen.values_list("source", "target", "relation"),
        *superseded.values_list("successor", "pk", Value("supersedes")),
    ):
        of_source, of_target = _WORDING[relation]
        steps[target].append(Hop(target, source, of_source, BY_LINK))
        steps[source].append(Hop(source, target, of_target, BY_LINK))
    return steps
