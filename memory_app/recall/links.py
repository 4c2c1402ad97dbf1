"""Following links between notes: those that people set, supersession, and shared entities."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from memory_app.notes.models import Link
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.entities import read_entities, same_thing
from memory_app.recall.queries import fetch

HOPS = 2
# What is left of a score after one hop.
BY_LINK = 0.85
BY_ENTITY = 0.6
RARE = 6  # a thing that more notes mention than this links nothing in particular


@dataclass(frozen=True)
class Step:
    start: int
    end: int
    how: str  # what the end is to the start
    weight: float


@dataclass(frozen=True)
class Reached:
    score: float
    seed: int
    route: tuple[str, ...]


class Graph:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._entities_read_at: int | None = None

    def reach(self, seeds: dict[int, float]) -> dict[int, Reached]:
        """The notes within two hops, by their best route. It may pass through former notes."""
        if self._entities_read_at != (version := self._catalogue.version):
            read_entities(self._catalogue.project)
            self._entities_read_at = version
        best = {note: Reached(score, note, ()) for note, score in seeds.items()}
        edge = dict(best)
        for _ in range(HOPS):
            starts, edge = edge, {}
            for step in sorted(self._steps(starts), key=lambda s: (s.start, s.end, s.how)):
                start = starts[step.start]
                score = start.score * step.weight
                if step.end not in best or score > best[step.end].score:
                    reached = Reached(score, start.seed, (*start.route, step.how))
                    best[step.end] = edge[step.end] = reached
        return {note: reached for note, reached in best.items() if reached.route}

    def _steps(self, notes: Collection[int]) -> list[Step]:
        return [*_links(notes), *self._shared_entities(notes)] if notes else []

    def _shared_entities(self, notes: Collection[int]) -> Iterator[Step]:
        items = self._catalogue.items
        by_revision = {item.revision_pk: pk for pk in notes if (item := items.get(pk))}
        if not by_revision:
            return
        sharing = defaultdict(set)
        for revision, key, name, other_key, other in fetch(
            _SHARED.format(revisions=", ".join(["%s"] * len(by_revision))),
            [*by_revision, self._catalogue.project.pk],
        ):
            if other in items and other != by_revision[revision] and same_thing(key, other_key):
                sharing[by_revision[revision], name].add(other)
        for (note, name), others in sharing.items():
            if len(others) < RARE:
                for other in others:
                    yield Step(note, other, f"also mentions {name}", BY_ENTITY)


_SHARED = """
SELECT mine.revision_id, mine.key, mine.name, theirs.key, note.id
FROM recall_entity mine
JOIN recall_entity theirs ON theirs.project_id = mine.project_id AND theirs.leaf = mine.leaf
JOIN notes_note note ON note.revision_id = theirs.revision_id
WHERE mine.revision_id IN ({revisions}) AND mine.project_id + 0 = %s AND NOT EXISTS (
  SELECT 1 FROM recall_entity WHERE project_id = mine.project_id AND leaf = mine.leaf
  LIMIT 1 OFFSET 50
)
"""
_LINKS = """
SELECT source_id, target_id, relation FROM notes_link WHERE source_id IN ({notes})
UNION SELECT source_id, target_id, relation FROM notes_link WHERE target_id IN ({notes})
UNION SELECT successor_id, id, 'supersedes' FROM notes_note WHERE successor_id IN ({notes})
UNION SELECT successor_id, id, 'supersedes' FROM notes_note WHERE id IN ({notes})
"""
# How a link's source stands to its target, and the target to its source.
_WORDING: dict[str, tuple[str, str]] = {
    Link.Relation.CAUSED_BY: ("caused by it", "its cause"),
    Link.Relation.DEPENDS_ON: ("depends on it", "what it depends on"),
    "supersedes": ("supersedes it", "superseded by it"),
}


def _links(notes: Collection[int]) -> Iterator[Step]:
    sql = _LINKS.format(notes=", ".join(["%s"] * len(notes)))
    for source, target, relation in fetch(sql, [*notes] * 4):
        if source and relation in _WORDING:
            of_source, of_target = _WORDING[relation]
            if target in notes:
                yield Step(target, source, of_source, BY_LINK)
            if source in notes:
                yield Step(source, target, of_target, BY_LINK)
