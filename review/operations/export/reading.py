"""Reading an export, and refusing one that is foreign, damaged, cut short or too new."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memory_app.batches import BATCH
from review.operations.dumps import Migrations
from review.operations.export.schema import unknown_among
from review.operations.export.writing import FORMAT, VERSION

LONGEST_LINE = 64 * 2**20


@dataclass(frozen=True)
class Batch:
    table: str
    columns: list[str]
    rows: list[list[Any]]


def migrations_of(path: Path) -> Migrations:
    with path.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    header = next(_lines(path), None) if is_gzip else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise CommandError(
            f"{path} is not an export. Give the gzipped file that `export` wrote; "
            "for a backup, use `restore`."
        )
    newer = CommandError(f"A newer version of Team Memory made {path}. Upgrade first.")
    if not isinstance(header.get("version"), int | float):
        raise damaged(path, "its header has no version number")
    if header["version"] != VERSION:
        raise newer
    try:
        migrations = {(str(app), str(name)) for app, name in header["migrations"]}
    except (KeyError, TypeError, ValueError):
        raise damaged(path, "its header names no migrations") from None
    if unknown_among(migrations):
        raise newer
    return migrations


def batches_of(path: Path) -> Iterator[Batch]:
    """At least one for each table. Only reaching the end shows that the file is whole."""
    batch, rows, promised = None, 0, None
    lines = _lines(path)
    next(lines)
    for number, line in enumerate(lines, 2):
        match line:
            case list() if batch and len(line) == len(batch.columns):
                batch.rows.append(line)
                rows += 1
                if len(batch.rows) == BATCH:
                    yield batch
                    batch = Batch(batch.table, batch.columns, [])
            case {"table": str(table), "columns": list(columns)}:
                if batch:
                    yield batch
                batch = Batch(table, [str(column) for column in columns], [])
            case {"rows": int(count)}:
                promised = count
            case _:
                raise damaged(path, f"line {number:,} is neither a table nor one of its rows")
    if promised is None:
        raise damaged(path, "it is cut short")
    if promised != rows:
        raise damaged(path, f"it has {rows:,} of {promised:,} rows")
    if batch:
        yield batch


def damaged(path: Path, cause: str) -> CommandError:
    return CommandError(f"{path} is damaged: {cause}. Nothing was imported.")


def _lines(path: Path) -> Iterator[Any]:
    number = 0
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(LONGEST_LINE):
                number += 1
                if line.strip():
                    yield json.loads(line)
    except EOFError:
        raise damaged(path, "it is cut short") from None
    except json.JSONDecodeError as error:
        raise damaged(path, f"line {number:,} is not JSON ({error.msg})") from None
    except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError) as error:
        raise damaged(path, str(error)) from error
