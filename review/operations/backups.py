"""Copying the database to a file and back, while the server runs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from memory_app.recall.catalogue import reset_caches
from review.operations.dumps import PostgresDump, SqliteDump
from review.operations.export.schema import (
    applied_migrations,
    migrate_to_latest,
    require_migrations,
    unknown_among,
)

AUTOMATIC_BACKUPS_KEPT = 5


def _format() -> SqliteDump | PostgresDump:
    return SqliteDump() if connection.vendor == "sqlite" else PostgresDump()


def default_folder() -> Path:
    folder = settings.MEMORY_HOME / "backups"
    folder.mkdir(exist_ok=True)
    return folder


def back_up(destination: Path, name: str = "memory") -> Path:
    """Write to a new file, or to one with a dated name in a folder. It appears whole or not."""
    require_migrations()
    if destination.is_dir():
        destination /= f"{name}-{timezone.now():%Y%m%d-%H%M%S-%f}{_format().suffix}"
    with new_private_file(destination) as draft:
        _format().write(draft)
    return destination


@contextmanager
def new_private_file(destination: Path) -> Iterator[Path]:
    """A draft to write to, which takes the destination's name once it is whole."""
    if destination.exists():
        raise CommandError(f"{destination} exists already. Choose another name.")
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".backup-") as scratch:
        draft = Path(scratch, "draft")
        draft.touch(mode=0o600)
        yield draft
        draft.rename(destination)


def back_up_before(occasion: str) -> Path | None:
    """An automatic backup, unless the database is empty. Only the latest few are kept."""
    if not applied_migrations():
        return None
    backup = back_up(default_folder(), f"before-{occasion}")
    for old in sorted(default_folder().glob(f"before-{occasion}-*"))[:-AUTOMATIC_BACKUPS_KEPT]:
        old.unlink()
    return backup


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def check_backup(path: Path) -> None:
    """Refuse a file that this version cannot restore into this database."""
    dump = _format()
    with path.open("rb") as file:
        if file.read(len(dump.magic)) != dump.magic:
            raise CommandError(
                f"{path} is not a {connection.display_name} backup. "
                "To move between databases, use export and import."
            )
    applied = dump.migrations_in(path)
    if ("teams", "0001_initial") not in applied:
        raise CommandError(f"{path} is not a backup of Team Memory.")
    if unknown_among(applied):
        raise CommandError(f"A newer version of Team Memory made {path}. Upgrade first.")


def restore(path: Path) -> Path | None:
    """Replace everything with a checked backup. Returns a backup of what was there."""
    with tempfile.TemporaryDirectory(dir=default_folder(), prefix=".restore-") as scratch:
        # The backup to restore may be the very one that the next automatic backup pushes out.
        staged = _format().stage(path, Path(scratch))
        previous = back_up_before("restore")
        _format().load(staged)
    migrate_to_latest()
    reset_caches()
    return previous
