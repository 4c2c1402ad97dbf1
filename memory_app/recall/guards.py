"""The guards that a project has published, as laptops fetch them."""

import hashlib
from datetime import datetime
from typing import Any

from memory_app.notes.models import Publication
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.items import Item, load_words


class Guards:
    """A part of the catalogue, which catches up by reading only what was published since."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._version = -1  # version 0 may already hold the organisation's rules
        self._guards: dict[Item, dict[str, Any]] = {}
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
            if self._version == catalogue.version:
                return
            rows = Publication.objects.filter(
                project=catalogue.project, from_version__gt=self._version
            ).at(catalogue.version)
            added = rows.exclude(revision__guard={}).values_list("note", "revision__guard")
            live = catalogue.items
            kept = {i: guard for i, guard in self._guards.items() if live.get(i.note_pk) is i}
            self._guards = kept | {live[pk]: guard for pk, guard in added if pk in live}
            # With the patterns, because a purge changes them without a new revision.
            listed = repr(sorted((i.name, i.fingerprint, g) for i, g in self._guards.items()))
            self._stamp = hashlib.sha256(listed.encode()).hexdigest()[:16] if self._guards else ""
            self._version = catalogue.version
