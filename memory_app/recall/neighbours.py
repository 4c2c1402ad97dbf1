"""The live notes and references that a statement may repeat or contradict."""

from dataclasses import dataclass

from django.utils import timezone

from memory_app.judging.compare import compare
from memory_app.notes.models import Content, Note, Reference, Verdict
from memory_app.recall.catalogue import Catalogue, catalogue_of
from memory_app.recall.indexes import Mirror, NoteIndex
from memory_app.recall.items import Item, with_revisions
from memory_app.recall.vectors import vector_for
from memory_app.search.index import Document
from memory_app.teams.models import Project
from memory_app.text.embeddings import Vector

LIMIT = 10
COMPARED = 15  # of notes, and again of references
_ORDER = {"contradiction": 0, "duplicate": 1}


@dataclass(frozen=True)
class Neighbour:
    note: Note | None
    reference: Reference | None
    statement: str
    label: str  # duplicate, contradiction or compatible
    sure: bool  # a duplicate that is safe to fold with no person looking
    similarity: float | None


def prepare(project: Project, statement: str) -> None:
    """Do the slow part of `neighbours` before a transaction takes its lock."""
    vector_for(statement)
    catalogue = catalogue_of(project)
    catalogue.part(NoteIndex).current()
    catalogue.part(_references).current()


def neighbours(project: Project, content: Content) -> list[Neighbour]:
    """Those in overlapping scope: contradictions first, then duplicates, then the nearest."""
    catalogue, vector = catalogue_of(project), vector_for(content.statement)
    stored = Verdict.objects.filter(project=project, first=content.fingerprint)
    verdicts = dict(stored.values_list("second", "label"))

    def judge(other: Content | Reference, similarity: float | None, note: Note | None) -> Neighbour:
        comparison = compare(content.statement, other.statement, similarity)
        label = verdicts.get(other.fingerprint, comparison.label)
        reference = other if isinstance(other, Reference) else None
        sure = comparison.sure and label == "duplicate"
        return Neighbour(note, reference, other.statement, label, sure, similarity)

    items = _near_notes(catalogue, content, vector)
    notes = Note.objects.select_related("revision", "project").in_bulk([i.note_pk for i in items])
    found = [judge(its, items[item], notes[item.note_pk]) for item, its in with_revisions(items)]
    references = _near_references(catalogue, content, vector)
    found += [judge(reference, near, None) for reference, near in references.items()]
    found.sort(key=lambda n: (_ORDER.get(n.label, 2), not n.sure, -(n.similarity or 0)))
    return found[:LIMIT]


def _near_notes(
    catalogue: Catalogue, content: Content, vector: Vector | None
) -> dict[Item, float | None]:
    index, now = catalogue.part(NoteIndex).current(), timezone.now()
    limit = 2 * COMPARED
    while True:  # look further only if the nearest turn out to be for other scopes
        near = index.neighbours(content.statement, vector, limit=limit)
        found: dict[Item, float | None] = {}
        for neighbour in near:
            item = catalogue.items.get(neighbour.key)
            if item and not item.is_handoff and not item.expired(now) and _overlaps(content, item):
                found[item] = neighbour.similarity
                if len(found) == COMPARED:
                    return found
        if len(near) < limit:
            return found
        limit *= 8


def _overlaps(content: Content, item: Item) -> bool:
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
