"""The live notes and references that a statement may repeat or contradict."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

from django.utils import timezone

from memory_app.judging.compare import Label
from memory_app.notes.models import Content, Note, Reference, Revision
from memory_app.notes.verdicts import Verdicts
from memory_app.recall.catalogue import Catalogue, catalogue_of
from memory_app.recall.indexes import NoteIndex, QueryIndex
from memory_app.recall.items import Item, load_words
from memory_app.recall.vectors import vector_for
from memory_app.search.index import Document
from memory_app.teams.models import Project
from memory_app.text.embeddings import Vector

LIMIT = 10
COMPARED = 15  # of notes, and again of references
_ORDER: tuple[Label, ...] = get_args(Label)
RELATED = tuple(label for label in _ORDER if label != "compatible")
_BADGES = {
    "contradiction": "Contradiction",
    "duplicate": "Duplicate",
    "refines": "Refined by this",
    "differs": "May contradict",
    "similar": "Similar",
}


@dataclass(frozen=True)
class Neighbour:
    note: Note | None
    reference: Reference | None
    statement: str
    label: Label
    similarity: float | None

    @property
    def badge(self) -> str:
        return _BADGES.get(self.label, "")


def prepare(project: Project, statement: str) -> None:
    """Do the slow part of `neighbours` before a transaction takes its lock."""
    vector_for(statement)
    catalogue = catalogue_of(project)
    catalogue.part(NoteIndex).current()
    catalogue.part(_references).current()


def neighbours(
    project: Project, content: Content, labels: Collection[Label] = _ORDER, limit: int = LIMIT
) -> list[Neighbour]:
    """Those in overlapping scope: contradictions first, then duplicates, then the nearest."""
    catalogue, vector = catalogue_of(project), vector_for(content.statement)
    verdicts = Verdicts.of(project, content)
    items = _near_notes(catalogue, content, vector)
    references = _near_references(catalogue, content, vector)
    if tied := verdicts.related_to(content):
        items = dict.fromkeys(_notes_saying(catalogue, content, tied)) | items
        lines = project.references.filter(fingerprint__in=tied)
        references = dict.fromkeys(r for r in lines if content.reaches(r.paths)) | references
    load_words(items)
    near: list[tuple[Item | Reference, float | None]] = [*items.items(), *references.items()]
    labelled = [(other, verdicts.label(content, other, cosine), cosine) for other, cosine in near]
    labelled.sort(key=lambda each: (_ORDER.index(each[1]), -(each[2] or 0)))
    wanted = [each for each in labelled if each[1] in labels][:limit]
    # Reading a note costs more than comparing with it, so only those that are wanted are read.
    keys = [other.note_pk for other, _, _ in wanted if isinstance(other, Item)]
    notes = Note.objects.select_related("revision", "project").in_bulk(keys)
    return [
        Neighbour(notes[other.note_pk], None, other.statement, label, cosine)
        if isinstance(other, Item)
        else Neighbour(None, other, other.statement, label, cosine)
        for other, label, cosine in wanted
    ]


def _notes_saying(catalogue: Catalogue, content: Content, fingerprints: list[str]) -> list[Item]:
    notes = Revision.objects.filter(fingerprint__in=fingerprints).values_list("note", flat=True)
    items = filter(None, map(catalogue.items.get, notes))
    return [item for item in items if item.fingerprint in fingerprints and _meets(content, item)]


def _near_notes(
    catalogue: Catalogue, content: Content, vector: Vector | None
) -> dict[Item, float | None]:
    index = catalogue.part(NoteIndex).current()
    limit = 2 * COMPARED
    while True:  # look further only if the nearest turn out to be for other scopes
        near = index.neighbours(content.statement, vector, limit=limit)
        found: dict[Item, float | None] = {}
        for neighbour in near:
            item = catalogue.items.get(neighbour.key)
            if item and _meets(content, item):
                found[item] = neighbour.similarity
                if len(found) == COMPARED:
                    return found
        if len(near) < limit:
            return found
        limit *= 8


def _meets(content: Content, item: Item) -> bool:
    if item.is_handoff or item.expired(timezone.now()):
        return False
    branch, developer = content.branch or item.branch, content.developer_id or item.developer_pk
    return item.reaches(branch, developer) and content.reaches(list(item.paths))


def _near_references(
    catalogue: Catalogue, content: Content, vector: Vector | None
) -> dict[Reference, float | None]:
    index = catalogue.part(_references).current()
    if not index:
        return {}
    near = index.neighbours(content.statement, vector, limit=8 * COMPARED)
    rows = Reference.objects.in_bulk([neighbour.key for neighbour in near])
    found = [(rows[n.key], n.similarity) for n in near if n.key in rows]
    return dict([pair for pair in found if content.reaches(pair[0].paths)][:COMPARED])


def _references(catalogue: Catalogue) -> QueryIndex:
    rows = Reference.objects.filter(project=catalogue.project)
    return QueryIndex(rows, "fingerprint", lambda reference: Document(reference.statement))
