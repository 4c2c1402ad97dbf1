"""A published note as a process holds it: what filters and ranks it, and its words on demand."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from memory_app.batches import batches
from memory_app.notes.models import Delivery, Kind, Revision
from memory_app.notes.models.log import PublicationQuerySet
from memory_app.recall.lines import note_line, section
from memory_app.teams.models import Project

Scope = tuple[str, ...]  # path globs; none means the whole repository

# What marks add to a note's rank, or take from it. 1 is worth one level of confidence.
PER_DOUBLING_OF_PEOPLE = 0.7
PER_DOUBLING_OF_HELPED = 0.5
PER_DOUBLING_OF_FLAGGED = 1.5
DRIFT_PENALTY = 1.0
SECONDS_PER_STEP = 90 * 24 * 3600  # a note confirmed this much later gains 1


class Marks(NamedTuple):
    confirmed_at: datetime
    people: int = 0
    helped: int = 0
    flagged: int = 0
    drift: str = ""


@dataclass(slots=True, eq=False)
class Item:
    note_pk: int
    id: str
    revision_pk: int
    number: int
    kind: str
    delivery: str
    pinned: bool
    branch: str
    developer_pk: int | None
    expires_at: datetime | None
    confidence: int
    fingerprint: str
    topic: str
    paths: Scope
    shared_in: bool
    marks: Marks
    name: str = field(init=False)  # of this revision, as a receipt records it
    # These are there once `load_words` has run, or the note has been indexed.
    statement: str = ""
    section: tuple[int, str] = (0, "")
    size: int = 0  # the bytes that its line adds to a file
    line: str = ""

    def __post_init__(self) -> None:
        self.name = f"{self.id}.{self.number}"

    @property
    def area(self) -> str:
        return self.topic.partition("/")[0]

    @property
    def is_rule(self) -> bool:
        return self.delivery == Delivery.RULE

    @property
    def always_served(self) -> bool:
        return self.pinned or self.is_rule

    @property
    def is_handoff(self) -> bool:
        return self.kind == Kind.HANDOFF

    @property
    def is_ordinary(self) -> bool:
        """It competes with other notes for the budget."""
        return self.delivery == Delivery.NOTE and not self.pinned and not self.is_handoff

    @property
    def merit(self) -> float:
        marks = self.marks
        return (
            self.confidence
            + PER_DOUBLING_OF_PEOPLE * math.log2(max(marks.people, 1))
            + PER_DOUBLING_OF_HELPED * math.log2(1 + marks.helped)
            - PER_DOUBLING_OF_FLAGGED * math.log2(1 + marks.flagged)
            - DRIFT_PENALTY * bool(marks.drift)
        )

    @property
    def base_rank(self) -> float:
        """Linear in the time of confirmation, so the clock alone never reorders two notes."""
        return self.merit + self.marks.confirmed_at.timestamp() / SECONDS_PER_STEP

    def reaches(self, branch: str, developer_pk: int | None) -> bool:
        return self.branch in ("", branch) and self.developer_pk in (None, developer_pk)

    def expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def set_words(self, revision: Revision) -> None:
        line = note_line(self.id, revision, shared_in=self.shared_in and not self.paths)
        self.statement, self.section = revision.statement, section(revision)
        self.size = len(line.encode()) + 1
        # Set this field last: other threads read it to tell that loading has finished.
        self.line = line


_ITEM_COLUMNS = (
    "note",
    "note__public_id",
    "revision",
    "revision__number",
    "revision__kind",
    "revision__delivery",
    "revision__pinned",
    "revision__branch",
    "revision__developer",
    "revision__expires_at",
    "revision__confidence",
    "revision__fingerprint",
    "revision__topic",
)
_OTHER_COLUMNS = (
    "revision__paths",
    "note__project",
    "note__created_at",
    *(f"note__{name}" for name in Marks._fields),
)


def read_items(project: Project, rows: PublicationQuerySet) -> Iterator[Item]:
    organisation = Project.objects.filter(is_organisation=True).values_list("pk", flat=True)
    for row in rows.values_list(*_ITEM_COLUMNS, *_OTHER_COLUMNS):
        *fields, paths, home, created_at = row[: -len(Marks._fields)]
        if home == project.pk:
            fields += [tuple(paths), False, Marks(*row[-len(Marks._fields) :])]
        else:  # its marks belong to the other project, and so do the paths of a repository
            fields += [
                tuple(paths) if paths and home in organisation else (),
                True,
                Marks(created_at),
            ]
        yield Item(*fields)


def with_revisions(items: Iterable[Item]) -> Iterator[tuple[Item, Revision]]:
    for batch in batches(items):
        revisions = Revision.objects.in_bulk([item.revision_pk for item in batch])
        yield from ((item, revisions[item.revision_pk]) for item in batch)


def load_words(items: Iterable[Item]) -> None:
    for item, revision in with_revisions([item for item in items if not item.line]):
        item.set_words(revision)
