"""Previewing a purge, carrying it out, and saying what it could not reach."""

import secrets
from collections import Counter
from dataclasses import dataclass

from django.conf import settings
from django.db import OperationalError, connection, transaction

from memory_app.batches import batches
from memory_app.common.plurals import count
from memory_app.recall.catalogue import reset_caches
from memory_app.recall.maintenance import forget
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, TeamChange, User
from review.operations.models import Purge
from review.operations.purge import derived
from review.operations.purge.leak import Leak
from review.operations.purge.places import kept_names, places, project_of
from review.operations.purge.rows import Found, find, rewrite

PASSES = 3


@dataclass(frozen=True)
class PurgeResult:
    record: Purge
    unfinished: list[str]  # each is a reason to run it again


@dataclass(frozen=True)
class PurgePreview:
    counts: dict[str, int]  # of rows, by table
    places: dict[str, list[str]]
    kept_names: list[str]


def preview(leak: Leak) -> PurgePreview:
    found = find(leak)
    return PurgePreview(_counts(found), places(found), kept_names(leak))


def purge(leak: Leak, actor: User, *, by_command: bool = False) -> PurgeResult:
    """Call it outside a transaction. With no row to rewrite, it still clears what lingers."""
    record = Purge.objects.create(actor=actor, by_command=by_command)
    unfinished = []
    # Workers and uploads go on meanwhile, so look again until nothing is left.
    for _ in range(PASSES):
        if not (found := find(leak)):
            break
        _erase(leak, found, record)
    else:
        unfinished.append("New copies kept arriving.")
    derived.end_browser_sessions(leak)
    forget()
    if connection.vendor == "sqlite" and not _rewrite_sqlite_files():
        unfinished.append("SQLite was too busy, or its disk too full, to clear its files.")
    return PurgeResult(record, unfinished)


def out_of_reach() -> list[str]:
    backups = settings.MEMORY_HOME / "backups"
    kept = len(list(backups.glob("*")))
    places = [
        f"Backups and exports. {backups} holds {count(kept, 'file')}.",
        "Laptops: agents' transcripts, cached memory files, and running sessions.",
        "Repositories, sent digests, and any language model that distilled it.",
        "Logs that you collect, and the server's memory until it restarts.",
    ]
    if connection.vendor == "postgresql":
        places.append(
            "PostgreSQL's dead rows and statistics, until you run VACUUM (FULL, ANALYZE); "
            "its write-ahead log, and archives of that."
        )
    return places


@transaction.atomic
def _erase(leak: Leak, found: Found, record: Purge) -> None:
    lock_projects(Project.objects.values_list("pk", flat=True))
    salt = secrets.token_hex()
    per_project: Counter[int | None] = Counter()
    for table, keys in found.items():
        for batch in batches(keys):
            for row in table._base_manager.select_for_update(no_key=True).filter(pk__in=batch):
                rewrite(leak, row)
                derived.rederive(leak, row, salt)
                per_project[project_of(row)] += 1
    record.rows = dict(Counter(record.rows) + Counter(_counts(found)))
    record.save()
    TeamChange.objects.bulk_create(
        TeamChange(
            project_id=project,
            actor=None if record.by_command else record.actor,
            text=f"Purged a leaked string from {count(rows, 'row')} of this project.",
        )
        for project, rows in per_project.items()
        if project
    )
    reset_caches()  # so that the very next pull is without it


def _counts(found: Found) -> dict[str, int]:
    return {table._meta.db_table: len(keys) for table, keys in found.items()}


def _rewrite_sqlite_files() -> bool:
    """Old text stays in free pages and in the write-ahead log until both are written afresh."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            busy, _, _ = cursor.fetchone()
    except OperationalError:
        return False
    return not busy
