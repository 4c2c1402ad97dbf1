"""Guards for the before-tool hook, and its reports of the calls that they refused."""

from typing import Annotated

from django.db import transaction
from django.utils import timezone
from ninja import Path, Query, Router
from pydantic import BaseModel, Field

from memory_app.api.auth import ApiRequest, reader, writer
from memory_app.api.recall import Text, Time
from memory_app.common.guards import GUARD_LISTS
from memory_app.notes.marks import mark
from memory_app.notes.models import Firing, Publication
from memory_app.recall.catalogue import catalogue_of
from memory_app.recall.guards import Guards
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership

router = Router(tags=["guards"])


class GuardedNote(BaseModel):
    id: str
    revision: int
    statement: str
    line: str = Field(description="The note as the memory file has it, which is the reason given.")
    guard: dict[str, list[str] | bool]
    paths: list[str] = Field(description="The note's scope, which limits where text is refused.")
    branch: str
    expires: float | None = Field(description="In seconds since 1970.")


class GuardsOut(BaseModel):
    stamp: str = Field(description="A JSON pull carries the same, as `guards`.")
    notes: list[GuardedNote] | None = Field(description="Null if the stamp equals `unless`.")


class FiringIn(BaseModel):
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$", description="Random. A repeat updates.")]
    note: Text = Field(max_length=20)
    revision: int = Field(ge=0, le=10**6)
    pattern: Text = Field(max_length=300)
    overridden: bool
    at: Time


class FiringsIn(BaseModel):
    agent: Text = Field(max_length=50)
    firings: list[FiringIn] = Field(max_length=500)


def guarded_notes(member: Membership) -> list[GuardedNote]:
    guards = catalogue_of(member.project).part(Guards)
    return [GuardedNote(**note) for note in guards.described(member.user_id, timezone.now())]


@router.get("guards", response=GuardsOut, summary="The notes that carry a guard")
def guards(request: ApiRequest, slug: Path[str], unless: Query[str] = "") -> GuardsOut:
    member = reader(request.auth, slug)
    stamp = catalogue_of(member.project).part(Guards).stamp()
    return GuardsOut(stamp=stamp, notes=None if unless == stamp != "" else guarded_notes(member))


@router.post("guards/firings", response={204: None}, summary="Report refused tool calls")
def report_firings(request: ApiRequest, slug: Path[str], body: FiringsIn) -> None:
    """One that names no pattern of a guard that this project has published is ignored."""
    member, now = writer(request.auth, slug), timezone.now()
    published = Publication.objects.filter(
        project=member.project, note__public_id__in={firing.note for firing in body.firings}
    ).select_related("note", "revision")
    known = {
        (row.note.public_id, row.revision.number, pattern): row
        for row in published
        for name in GUARD_LISTS
        for pattern in row.revision.guard.get(name, ())
    }
    firings = {
        sent.key: Firing(
            project=member.project,
            note=row.note,
            revision=row.revision,
            user=member.user,
            agent=body.agent,
            at=min(sent.at, now),
            **sent.model_dump(include={"key", "pattern", "overridden"}),
        )
        for sent in body.firings
        if (row := known.get((sent.note, sent.revision, sent.pattern)))
    }
    with transaction.atomic():
        lock_projects({firing.note.project_id for firing in firings.values()})
        Firing.objects.bulk_create(
            firings.values(),
            update_conflicts=True,
            unique_fields=["user", "key"],
            update_fields=["overridden"],
        )
        for note in {firing.note for firing in firings.values() if firing.overridden}:
            mark(note)  # so that grooming looks at it again
