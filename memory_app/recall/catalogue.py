"""Each process's copy of what a project has published.

Every use begins with one query that tells whether anything has changed, and then applies only
the changes. No process therefore serves what a committed decision has taken out.
"""

import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from django.db.models import Max

from memory_app.notes.models import Decision, Note, Publication, Revision
from memory_app.plain_sql import fetch
from memory_app.recall.conflicts import Clash, known_conflicts
from memory_app.recall.items import Item, Marks, read_items
from memory_app.recall.models import Reset
from memory_app.recall.past import marks_at, settings_at
from memory_app.recall.scope_lists import ScopeLists
from memory_app.teams.models import Project

T = TypeVar("T")

# What one process keeps in memory, over all projects.
MOST_PROJECTS = 64
MOST_NOTES = 150_000  # live ones, and what each `Counted` part holds
# Marks are found by their time, and one can commit a little after a later one.
MARK_OVERLAP = timedelta(seconds=2)


class Stamp(NamedTuple):
    version: int
    # The decision that made the version. A number alone could have been rolled back and reused.
    decision_id: str | None
    marked: object
    conflicts: str | None
    covered: str | None
    reset: str | None
    phrases: int | None = None  # the latest, of any project


_STAMP = """
SELECT p.version,
  (SELECT public_id FROM notes_decision WHERE project_id = p.id
   AND version = NULLIF(p.version, 0) ORDER BY id + 0 LIMIT 1),
  (SELECT MAX(marked_at) FROM notes_note WHERE project_id = p.id),
  (SELECT COUNT(*) || '-' || MAX(id) FROM recall_conflict WHERE project_id = p.id),
  (SELECT COUNT(*) || '-' || MAX(id) FROM recall_givenway WHERE project_id = p.id),
  (SELECT MAX(id) || '-' || MAX(at) FROM recall_reset),
  (SELECT MAX(id) FROM recall_phrases)
FROM teams_project p WHERE p.id = %s
"""


class Counted(ABC):
    """A part of a catalogue that can grow while the number of live notes does not."""

    @abstractmethod
    def size(self) -> int:
        """How many notes would take about as much memory. It must not wait for a lock."""


class Catalogue:
    """Hold `lock` to read `scope_lists` or to iterate. Never write to the database under it."""

    def __init__(self, project: Project, stamp: Stamp) -> None:
        self.project, self.stamp = project, stamp
        self.lock = threading.RLock()
        self.used_at = time.monotonic()
        self.items: dict[int, Item] = {}  # by note, expired ones too
        self.scope_lists = ScopeLists()
        self.expired: set[int] = set()
        self.unindexed: set[int] = set()  # notes that changed since the index last looked
        self.last_removal = stamp.version
        self.rivals: dict[int, set[int]] = {}  # known conflicts between notes
        self.overruled: set[int] = set()  # notes that contradict, or gave way to, a reference
        self._expiring: dict[int, Item] = {}
        self._unchanged_between: tuple[datetime | None, datetime | None] | None = None
        self._parts: dict[object, Any] = {}
        self._notes = Note.objects.filter(project=project)
        self._marked_at = self._notes.aggregate(last=Max("marked_at"))["last"]
        # Best first, so that each lands at the end of its lists.
        for item in sorted(self._first_items(), key=lambda item: -item.base_rank):
            self._add(item)
        self._read_conflicts(self._conflicts_at(stamp))

    def _first_items(self) -> Iterable[Item]:
        rows = Publication.objects.filter(project=self.project)
        return read_items(self.project, rows.at(self.version))

    def _conflicts_at(self, stamp: Stamp) -> list[Clash]:
        return known_conflicts(self.project) if stamp.conflicts or stamp.covered else []

    @property
    def version(self) -> int:
        return self.stamp.version

    def part(self, make: Callable[["Catalogue"], T]) -> T:
        """A further cache, made on first use, that is dropped along with this catalogue."""
        with self.lock:
            if make not in self._parts:
                self._parts[make] = make(self)
            part: T = self._parts[make]
            return part

    def size(self) -> int:
        parts = self._parts.copy().values()  # another thread may be adding one
        return len(self.items) + sum(part.size() for part in parts if isinstance(part, Counted))

    def set_clock(self, now: datetime) -> None:
        """Take what has expired by `now` off the scope lists. Usually there is nothing to do."""
        if self._unchanged_between:
            since, until = self._unchanged_between
            if (not since or since <= now) and (not until or now < until):
                return
        for item in self._expiring.values():
            if item.expired(now) != (item.note_pk in self.expired):
                (self.scope_lists.remove if item.expired(now) else self.scope_lists.add)(item)
                self.expired ^= {item.note_pk}
        ends = [item.expires_at for item in self._expiring.values() if item.expires_at]
        self._unchanged_between = (
            max((end for end in ends if end <= now), default=None),
            min((end for end in ends if end > now), default=None),
        )

    def can_advance_to(self, stamp: Stamp) -> bool:
        held = self.stamp
        if stamp.reset != held.reset or stamp.version < held.version:
            return False
        if held.decision_id in (None, stamp.decision_id):
            return True
        return Decision.objects.filter(public_id=held.decision_id).exists()

    def advance(self, stamp: Stamp) -> None:
        with self.lock:
            if stamp.version != self.version:
                self._read_publications(stamp.version)
            if stamp.marked != self.stamp.marked:
                self._read_marks()
            self._read_conflicts(self._conflicts_at(stamp))
            self.stamp = stamp

    def _read_publications(self, version: int) -> None:
        rows, span = Publication.objects.filter(project=self.project), (self.version + 1, version)
        ended = list(rows.filter(to_version__range=span).values_list("note", flat=True))
        begun = list(read_items(self.project, rows.filter(from_version__range=span).at(version)))
        for note_pk in (*ended, *(item.note_pk for item in begun)):
            self._remove(note_pk)
        for item in begun:
            self._add(item)
        if ended:
            self.last_removal = version

    def _read_marks(self) -> None:
        notes = self._notes.filter(marked_at__isnull=False)
        if self._marked_at:
            notes = notes.filter(marked_at__gte=self._marked_at - MARK_OVERLAP)
        for note_pk, marked_at, *values in notes.values_list("pk", "marked_at", *Marks._fields):
            self._marked_at = max(marked_at, self._marked_at or marked_at)
            item = self.items.get(note_pk)
            if item and item.marks != (marks := Marks(*values)):
                listed = note_pk not in self.expired
                if listed:
                    self.scope_lists.remove(item)
                item.marks = marks
                if listed:
                    self.scope_lists.add(item)

    def _read_conflicts(self, clashes: list[Clash]) -> None:
        rivals, overruled = defaultdict(set), set()
        revisions = Revision.objects.in_bulk({pk for clash in clashes for pk in clash if pk})
        for clash in clashes:
            one, other = (self._still_saying(revisions.get(pk)) for pk in clash)
            if one and other:
                rivals[one].add(other)
                rivals[other].add(one)
            elif one and clash[1] is None:
                overruled.add(one)
        self.rivals, self.overruled = dict(rivals), overruled

    def _still_saying(self, revision: Revision | None) -> int | None:
        """The note, if it is live with this statement and scope."""
        item = self.items.get(revision.note_id or 0) if revision else None
        if not (revision and item and item.fingerprint == revision.fingerprint):
            return None
        same_paths = item.shared_in or item.paths == tuple(revision.paths)
        return item.note_pk if same_paths and item.branch == revision.branch else None

    def _add(self, item: Item) -> None:
        self.items[item.note_pk] = item
        self.scope_lists.add(item)
        self.unindexed.add(item.note_pk)
        if item.expires_at:
            self._expiring[item.note_pk], self._unchanged_between = item, None

    def _remove(self, note_pk: int) -> None:
        if item := self.items.pop(note_pk, None):
            if note_pk not in self.expired:
                self.scope_lists.remove(item)
            self.expired.discard(note_pk)
            self._expiring.pop(note_pk, None)
            self.unindexed.add(note_pk)


class PastCatalogue(Catalogue):
    """A version as it was published: with the marks, conflicts and settings of that moment."""

    def __init__(self, project: Project, stamp: Stamp) -> None:
        self.settings = settings_at(project, stamp.version)
        super().__init__(project, stamp)

    def _first_items(self) -> Iterable[Item]:
        marks = marks_at(self.project, self.version)
        for item in super()._first_items():
            item.marks = marks.get(item.note_pk, item.marks)
            yield item

    def _conflicts_at(self, stamp: Stamp) -> list[Clash]:
        return [(revision, rival) for revision, rival in self.settings.conflicts]


_catalogues: dict[str, Catalogue] = {}
_updating = [threading.Lock() for _ in range(MOST_PROJECTS)]  # shared out among the projects


def catalogue_of(project: Project, version: int | None = None) -> Catalogue:
    """What is published now, or was at an earlier version."""
    stamp = _stamp(project)
    if version is not None and version < stamp.version:
        return as_published(project, version)
    catalogue = _catalogues.get(project.public_id)
    if catalogue and catalogue.stamp == stamp:
        catalogue.used_at = time.monotonic()
        return catalogue
    with _updating[project.pk % len(_updating)]:
        # Another thread may have gone further while this one waited.
        catalogue, stamp = _catalogues.get(project.public_id), _stamp(project)
        if catalogue is None or not catalogue.can_advance_to(stamp):
            catalogue = _catalogues[project.public_id] = Catalogue(project, stamp)
        elif catalogue.stamp != stamp:
            catalogue.advance(stamp)
        catalogue.used_at = time.monotonic()
        _drop_least_used()
        return catalogue


def as_published(project: Project, version: int) -> PastCatalogue:
    past = Stamp(version, None, None, None, None, _stamp(project).reset)
    return _past(project.public_id, project, past)


def _drop_least_used() -> None:
    """The latest project stays whatever its size. One that is dropped loads again on demand."""
    notes = 0
    latest_first = sorted(_catalogues.copy().items(), key=lambda pair: -pair[1].used_at)
    for place, (public_id, catalogue) in enumerate(latest_first):
        notes += catalogue.size()
        if place and (place >= MOST_PROJECTS or notes > MOST_NOTES):
            _catalogues.pop(public_id, None)


def version_at(project: Project, moment: datetime) -> int:
    decisions = project.decisions.filter(at__lte=moment)
    return decisions.aggregate(version=Max("version"))["version"] or 0


def reset_caches() -> None:
    """Make every process read everything afresh, once the current transaction commits."""
    Reset.objects.create()


def _stamp(project: Project) -> Stamp:
    return Stamp(*fetch(_STAMP, [project.pk])[0])


@lru_cache(maxsize=2)
def _past(public_id: str, project: Project, stamp: Stamp) -> PastCatalogue:
    return PastCatalogue(project, stamp)
