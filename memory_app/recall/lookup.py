"""Search for people: notes, the archive, candidates, and the transcripts that they may see."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Q, QuerySet

from memory_app.notes.models import Candidate, Content, Kind, Note, Publication
from memory_app.recall.catalogue import Catalogue, catalogue_of
from memory_app.recall.indexes import NoteIndex, QueryIndex, document_of
from memory_app.recall.search import former_notes, hits_by_id
from memory_app.recall.transcripts import TranscriptHit, find_passages, readable_events
from memory_app.recall.vectors import query_vector
from memory_app.search.index import Hit
from memory_app.teams.models import Membership

M = TypeVar("M", Note, Candidate)

LIMIT = 10


@dataclass(frozen=True)
class SearchHit(Generic[M]):
    row: M
    content: Content
    why: str


@dataclass(frozen=True)
class Lookup:
    notes: list[SearchHit[Note]]
    archive: list[SearchHit[Note]]
    candidates: list[SearchHit[Candidate]]
    passages: list[TranscriptHit]
    suggestions: list[str]

    @property
    def count(self) -> int:
        return len(self.notes) + len(self.archive) + len(self.candidates) + len(self.passages)


def look_up(member: Membership, query: str) -> Lookup:
    catalogue, vector = catalogue_of(member.project), query_vector(query)
    live, notes = (
        catalogue.part(NoteIndex).current(),
        Note.objects.select_related("revision", "project"),
    )
    # A handoff is its author's business until they approve it.
    candidates = member.project.candidates.filter(~Q(kind=Kind.HANDOFF) | Q(author=member.user))
    active, former, proposed = (
        index.search(query, vector, limit=LIMIT)
        for index in (live, catalogue.part(former_notes).current(), catalogue.part(_open).current())
    )
    named = hits_by_id(query)
    active = [hit for hit in named if hit.key in live] + active
    former = [hit for hit in named if hit.key in catalogue.part(former_notes).current()] + former
    return Lookup(
        notes=_as_published(member, active),
        archive=_matches(notes, former),
        candidates=_matches(candidates, proposed),
        passages=find_passages(readable_events(member), query, LIMIT),
        suggestions=[] if active else live.suggestions(query),
    )


def _as_published(member: Membership, hits: list[Hit[int]]) -> list[SearchHit[Note]]:
    """Another project's note may have been reworded there, in words not meant for this one."""
    rows = Publication.objects.live().filter(project=member.project, note__in=[h.key for h in hits])
    found = {row.note_id: row for row in rows.select_related("note__project", "revision")}
    return [
        SearchHit(row.note, row.revision, hit.why)
        for hit in hits
        if (row := found.pop(hit.key, None))
    ]


def _matches(rows: QuerySet[M], hits: list[Hit[int]]) -> list[SearchHit[M]]:
    found = rows.in_bulk([hit.key for hit in hits])
    return [
        SearchHit(row, row.revision if isinstance(row, Note) else row, hit.why)
        for hit in hits
        if (row := found.pop(hit.key, None))
    ]


def _open(catalogue: Catalogue) -> QueryIndex:
    """Candidates that did not become part of a note."""
    rows = Candidate.objects.filter(project=catalogue.project, note=None)
    return QueryIndex(rows, "version", document_of)
