"""The guards that a project has published, as laptops fetch them."""

import hashlib
from datetime import datetime
from typing import Any

from django.utils import timezone

from memory_app.notes.models import Publication
from memory_app.recall.catalogue import Catalogue, Stamp
from memory_app.recall.items import Item, load_words
from memory_app.recall.models import Conflict
from memory_app.recall.selection import Selector


class Guards:
    """A part of the catalogue, which catches up by reading only what was published since."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._read_at: Stamp | None = None
        self._published: dict[Item, dict[str, Any]] = {}
        self._guards: dict[Item, dict[str, Any]] = {}  # those of them that are in force
        self._stamp = ""

    def stamp(self) -> str:
        """It changes whenever a note with a guard does, and is empty while there is none."""
        self._catch_up()
        return self._stamp

    def described(self, developer_pk: int | None, now: datetime) -> list[dict[str, Any]]:
        """Those of every branch, since one laptop's worktrees share a copy."""
        self._catch_up()
        guards = self._guards
        items = [i for i in guards if i.developer_pk in (None, developer_pk) and not i.expired(now)]
        load_words(items)
        return [
            {
                "id": item.id,
                "revision": item.number,
                "statement": item.statement,
                "line": item.line,
                "guard": guards[item],
                "paths": item.paths,
                "branch": item.branch,
                "expires": item.expires_at.timestamp() if item.expires_at else None,
            }
            for item in items
        ]

    def _catch_up(self) -> None:
        catalogue = self._catalogue
        with catalogue.lock:
            if self._read_at == catalogue.stamp:
                return
            # Version 0 may already hold the organisation's rules.
            if (since := self._read_at.version if self._read_at else -1) != catalogue.version:
                self._read_published(since)
            self._guards = {i: guard for i, guard in self._published.items() if not self._lost(i)}
            # With the patterns, because a purge changes them without a new revision.
            listed = repr(sorted((i.name, i.fingerprint, g) for i, g in self._guards.items()))
            self._stamp = hashlib.sha256(listed.encode()).hexdigest()[:16] if self._guards else ""
            self._read_at = catalogue.stamp

    def _read_published(self, since: int) -> None:
        catalogue, live = self._catalogue, self._catalogue.items
        rows = Publication.objects.filter(project=catalogue.project, from_version__gt=since)
        guarded = rows.at(catalogue.version).exclude(revision__guard={})
        added = guarded.values_list("note", "revision__guard")
        kept = {i: guard for i, guard in self._published.items() if live.get(i.note_pk) is i}
        self._published = kept | {live[pk]: guard for pk, guard in added if pk in live}

    def _lost(self, item: Item) -> bool:
        """Agents are told the other side of a contradiction, so this side must not refuse them.

        A note that a rule file only repeats is not served either, but its guard still holds.
        """
        catalogue = self._catalogue
        if item.note_pk in catalogue.overruled:
            conflicts = Conflict.objects.filter(project=catalogue.project, other=None)
            if conflicts.filter(revision__note=item.note_pk).exists():
                return True
        selector = Selector(catalogue, timezone.now(), item.branch, item.developer_pk)
        return selector.outranked_by(item) is not None
