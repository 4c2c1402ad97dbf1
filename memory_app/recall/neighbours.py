"""The live notes and references that a statement may repeat or contradict."""

from dataclasses import dataclass
from typing import get_args

from django.utils import timezone

from memory_app.judging.compare import Label
from memory_app.notes.models import Content, Note, Reference, Revision
from memory_app.notes.verdicts import Verdicts
from memory_app.recall.catalogue import Catalogue, catalogue_of
from memory_app.recall.indexes import Mirror, NoteIndex
from memory_app.recall.items import Item, with_revisions
from memory_app.recall.vectors import vector_for
from memory_app.search.index import Document
from memory_app.teams.models import Project
from memory_app.text.embeddings import Vector

LIMIT = 10
COMPARED = 15  # of notes, and again of references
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


def neighbours(project: Project, content: Content) -> list[Neighbour]:
    """Those in overlapping scope: contradictions first, then duplicates, then the nearest."""
    catalogue, vector = catalogue_of(project), vector_for(content.statement)
    verdicts = Verdicts.of(project, content)

    def labelled(other: Content | Reference, near: float | None, note: Note | None) -> Neighbour:
        reference = other if isinstance(other, Reference) else None
        label = verdicts.label(content, other, near)
        return Neighbour(note, reference, other.statement, label, near)

    items = _near_notes(catalogue, content, vector)
    references = _near_references(catalogue, content, vector)
    if tied := verdicts.related_to(content):
        items = dict.fromkeys(_notes_saying(catalogue, content, tied)) | items
        lines = project.references.filter(fingerprint__in=tied)
        references = dict.fromkeys(r for r in lines if content.reaches(r.paths)) | references
    notes = Note.objects.select_related("revision", "project").in_bulk([i.note_pk for i in items])
    found = [labelled(its, items[item], notes[item.note_pk]) for item, its in with_revisions(items)]
    found += [labelled(reference, near, None) for reference, near in references.items()]
    found.sort(key=lambda near: (get_args(Label).index(near.label), -(near.similarity or 0)))
    return found[:LIMIT]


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
    near = index.neighbours(content.statement, vector, limit=8 * COMPARED)
    rows = Reference.objects.in_bulk([neighbour.key for neighbour in near])
    found = [(rows[n.key], n.similarity) for n in near if n.key in rows]
    return dict([pair for pair in found if content.reaches(pair[0].paths)][:COMPARED])


def _references(catalogue: Catalogue) -> Mirror:
    rows = Reference.objects.filter(project=catalogue.project)
    return Mirror(rows, "fingerprint", lambda reference: Document(reference.statement))
