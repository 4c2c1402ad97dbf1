"""Writing an export: gzipped JSON Lines, as docs/data.md describes them."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from importlib.metadata import version
from pathlib import Path

from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from memory_app.batches import BATCH
from review.operations.backups import new_private_file
from review.operations.export.schema import require_migrations, tables_at, unknown_among

FORMAT = "team-memory-export"
VERSION = 1  # of the file's layout; changes to the models do not raise it


def export_to(path: Path) -> int:
    """Returns the number of rows."""
    rows = 0
    with (
        new_private_file(path) as draft,
        gzip.open(draft, "wt", compresslevel=3, encoding="utf-8") as file,
        _snapshot(),
    ):
        for line in _lines():
            rows += isinstance(line, tuple)
            file.write(json.dumps(line, default=_as_text, separators=(",", ":")) + "\n")
        file.write(json.dumps({"rows": rows}) + "\n")
    return rows


def _lines() -> Iterator[object]:
    migrations = require_migrations()
    if unknown_among(migrations):
        raise CommandError("A newer version of Team Memory migrated this database. Upgrade first.")
    yield {
        "format": FORMAT,
        "version": VERSION,
        "release": version("memory-app"),
        "at": timezone.now(),
        "migrations": sorted(migrations),
    }
    for label, table in tables_at(migrations).items():
        columns = [column.attname for column in table._meta.fields]
        yield {"table": label, "columns": columns}
        yield from table._base_manager.order_by("pk").values_list(*columns).iterator(BATCH)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as of one moment. `atomic` would take SQLite's write lock and stop the server."""
    mode = "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _as_text(value: object) -> str:
    """In the spelling that the column's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)
