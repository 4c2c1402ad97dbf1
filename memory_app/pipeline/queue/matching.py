"""What a candidate may repeat or contradict: cards, notes, the archive and references."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from django.db.models import Q, QuerySet

from memory_app.distill.drafts import Known
from memory_app.judging.compare import Label
from memory_app.notes.models import Candidate, Content, Kind, Note, Publication, Reference, Revision
from memory_app.notes.verdicts import Verdicts
from memory_app.recall import neighbours as live
from memory_app.recall.catalogue import Catalogue, catalogue_of
from memory_app.recall.indexes import NoteIndex, QueryIndex
from memory_app.recall.vectors import query_vector, vector_for
from memory_app.search.index import Document, Index
from memory_app.search.task_ranking import Quota
from memory_app.teams.models import Project

Status = Candidate.Status

FETCHED = 30
COMPARED = 8  # of cards, and again of archived notes
KNOWN_PENDING, KNOWN_REJECTED = 3, 2


@dataclass(frozen=True)
class Match:
    item: Candidate | Note | Reference
    statement: str
    label: Label


def prepare(project: Project, statement: str) -> None:
    """Do the slow part of `find_matches` before a transaction takes the project's lock."""
    live.prepare(project, statement)
    for index in (_cards, _archive):
        catalogue_of(project).part(index).current()


def find_matches(card: Candidate) -> list[Match]:
    """In overlapping scope: live notes and references, then other cards, then archived notes."""
    project = card.project
    verdicts = Verdicts.of(project, card)
    found = [
        Match(item, near.statement, near.label)
        for near in live.neighbours(project, card)
        if (item := near.note or near.reference)
    ]
    cards = _card_rows(project).exclude(pk=card.pk).select_related("note__revision")
    for other, similarity in _nearest(card, verdicts, _cards, cards):
        found.append(Match(other, other.statement, verdicts.label(card, other, similarity)))
    archived = _archive_rows(project).select_related("current_of")
    for old, similarity in _nearest(card, verdicts, _archive, archived):
        found.append(Match(old.current_of, old.statement, verdicts.label(card, old, similarity)))
    return found


def known_near(project: Project, branch: str, user_id: int, text: str) -> list[Known]:
    """For a model to read: the notes and cards nearest to something said in a session."""
    catalogue, vector = catalogue_of(project), query_vector(text)

    def near_keys(index: Index[int]) -> list[int]:
        # A turn may be a rule, which has neighbours, or a long request that mentions one.
        keys = [hit.key for hit in index.for_task(text, vector, [Quota(FETCHED)])]
        keys += [near.key for near in index.neighbours(text, vector, limit=FETCHED)]
        return list(dict.fromkeys(keys))

    reader = Candidate(branch=branch, developer_id=user_id)
    # As published here, which takes in shared notes and the organisation's rules.
    published = Publication.objects.live().filter(project=project).order_by("note")
    published = published.exclude(revision__kind=Kind.HANDOFF).select_related("note", "revision")
    keys = near_keys(catalogue.part(NoteIndex).current())
    by_note = {row.note_id: row for row in published.filter(note__in=keys)}
    near = [by_note[key] for key in keys if key in by_note]
    # A rewording may share nothing with its note, so others fill what room is left.
    others = published[:FETCHED] if len(near) < FETCHED else ()
    notes = [
        Known(row.note.public_id, row.revision.statement, paths=item.paths)
        for row in dict.fromkeys([*near, *others])
        if (item := catalogue.items.get(row.note_id))
        and reader.overlaps(row.revision)
        and not row.revision.expired
    ]
    shown = _card_rows(project).filter(status__in=[Status.PENDING, Status.REJECTED])
    found = shown.in_bulk(keys := near_keys(catalogue.part(_cards).current()))
    cards = [
        Known(
            card.public_id,
            card.statement,
            rejected=not card.is_pending,
            rejection_reason="" if card.is_pending else card.status_reason,
            pending=card.is_pending,
            paths=tuple(card.paths),
        )
        for card in filter(None, map(found.get, keys))
        if reader.overlaps(card)
    ]
    pending = [card for card in cards if card.pending][:KNOWN_PENDING]
    rejected = [card for card in cards if card.rejected][:KNOWN_REJECTED]
    return list(filter(None, chain.from_iterable(zip_longest(notes, pending, rejected))))


def _nearest(
    card: Candidate,
    verdicts: Verdicts,
    make_index: Callable[[Catalogue], QueryIndex],
    rows: QuerySet[Any],
) -> list[tuple[Any, float | None]]:
    index = catalogue_of(card.project).part(make_index).current()
    found = index.neighbours(card.statement, vector_for(card.statement), limit=FETCHED)
    similarity = {near.key: near.similarity for near in found}
    order = {pk: place for place, pk in enumerate(similarity)}
    # These are found even among thousands of near misses, or with no word in common.
    tied = [card.fingerprint, *verdicts.related_to(card)]
    known = rows.model.objects.filter(fingerprint__in=tied).values_list("pk", flat=True)
    nearest = sorted(
        rows.filter(pk__in=[*similarity, *known]),
        key=lambda row: (row.fingerprint not in tied, order.get(row.pk, 0)),
    )
    return [(row, similarity.get(row.pk)) for row in nearest if card.overlaps(row)][:COMPARED]


def _card_rows(project: Project) -> QuerySet[Candidate]:
    unworded = Q(kind=Kind.HANDOFF) | Q(fingerprint="") | Q(operation__in=Candidate.QUOTING)
    return Candidate.objects.filter(project=project).exclude(unworded)


def _archive_rows(project: Project) -> QuerySet[Revision]:
    out_of_service = set(Note.Status.values) - {Note.Status.ACTIVE}
    rows = Revision.objects.filter(
        current_of__project=project, current_of__status__in=out_of_service
    )
    return rows.exclude(kind=Kind.HANDOFF)


def _cards(catalogue: Catalogue) -> QueryIndex:
    return QueryIndex(_card_rows(catalogue.project), "fingerprint", _document)


def _archive(catalogue: Catalogue) -> QueryIndex:
    return QueryIndex(_archive_rows(catalogue.project), "fingerprint", _document)


def _document(content: Content) -> Document:
    return Document(content.statement)
