"""The files, symbols, services and packages that notes mention."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q, QuerySet

from memory_app.batches import BATCH
from memory_app.notes.models import Note, Revision
from memory_app.recall.models import Entity, EntityCursor
from memory_app.side_writes import try_write
from memory_app.teams.models import Project
from memory_app.text.entities import entity_key, mentions

LONGEST = 300


def read_entities(project: Project) -> None:
    """Catch up with new revisions. They are made under the project's lock, so ids come in order."""
    cursor, _ = EntityCursor.objects.get_or_create(project=project)
    revisions = Revision.objects.filter(decision__project=project).order_by("pk")
    while batch := list(revisions.filter(pk__gt=cursor.position)[:BATCH]):
        found = [entity for revision in batch for entity in _entities(project, revision)]
        with transaction.atomic():
            unmoved = EntityCursor.objects.filter(project=project, position=cursor.position)
            if unmoved.update(position=batch[-1].pk):  # or else another process was first
                Entity.objects.bulk_create(found)
        cursor.refresh_from_db()


def _entities(project: Project, revision: Revision) -> Iterator[Entity]:
    for mention in mentions("\n".join(revision.served_texts)):
        key = mention.key[:LONGEST]
        yield Entity(
            project=project,
            revision=revision,
            kind=mention.kind,
            key=key,
            name=mention.text[:LONGEST],
            leaf=_leaf(key) if mention.kind == "file" else key,
        )


def _leaf(key: str) -> str:
    return key.rstrip("/").rpartition("/")[2]


def same_thing(a: str, b: str) -> bool:
    """A file may be named with or without its leading folders."""
    a, b = f"/{a.rstrip('/')}", f"/{b.rstrip('/')}"
    return a.endswith(b) or b.endswith(a)


def entities_of(note: Note) -> list[Entity]:
    try_write(lambda: read_entities(note.project))
    return list(Entity.objects.filter(revision=note.revision_id).order_by("kind", "key"))


def mentioning(project: Project, name: str) -> QuerySet[Note]:
    """The project's notes, of any status, that mention this thing in any of its spellings."""
    try_write(lambda: read_entities(project))
    key = entity_key(name)
    alike = Entity.objects.filter(Q(leaf=key) | Q(leaf=_leaf(key)), project=project)
    keys = [
        each for each in alike.values_list("key", flat=True).distinct() if same_thing(each, key)
    ]
    return project.notes.filter(revision__in=alike.filter(key__in=keys).values("revision"))
