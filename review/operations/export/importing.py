"""Loading an export into an empty installation. It copies history, and decides nothing."""

from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction

from memory_app.recall.catalogue import reset_caches
from memory_app.teams.models import Project, User
from review.operations.export import schema
from review.operations.export.reading import Batch, batches_of, damaged, migrations_of
from review.operations.export.schema import Table

_UNFIT = (DataError, IntegrityError, ValidationError, ValueError, TypeError, OverflowError)


def import_from(path: Path) -> int:
    """Returns the number of rows. They load in one transaction."""
    migrations = migrations_of(path)
    _require_empty()
    tables = schema.tables_at(migrations)
    _check(path, tables)
    schema.migrate_to_latest()
    try:
        schema.migrate_back_to(migrations)
        rows = _load(path, tables)
    finally:
        schema.migrate_to_latest()
    reset_caches()
    return rows


def _require_empty() -> None:
    existing = connection.introspection.table_names()
    for table in (Project, User):
        if table._meta.db_table in existing and table._base_manager.exists():
            raise CommandError(
                "This installation has projects or users already, and import never merges. "
                "Point DATABASE_URL or MEMORY_HOME at an empty one."
            )


def _check(path: Path, tables: dict[str, Table]) -> None:
    """Read the whole file before the database is touched."""
    expected = {
        (label, frozenset(column.attname for column in table._meta.fields))
        for label, table in tables.items()
    }
    present = {(batch.table, frozenset(batch.columns)) for batch in batches_of(path)}
    if odd := sorted({label for label, _ in expected ^ present}):
        raise damaged(path, f"its migrations do not account for the table {odd[0]}")


def _load(path: Path, tables: dict[str, Table]) -> int:
    rows, place = 0, ""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            _require_empty()
            # A server that has merely started has made an invitation for its first admin.
            for table in tables.values():
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(table._meta.db_table)}")
            for batch in batches_of(path):
                place = f"a row of {batch.table}"
                _insert(tables[batch.table], batch)
                rows += len(batch.rows)
            place = "a reference between rows"
            connection.check_constraints()
            for statement in connection.ops.sequence_reset_sql(no_style(), [*tables.values()]):
                cursor.execute(statement)
    except _UNFIT as error:
        cause = str(error).partition("\n")[0]
        raise CommandError(f"Nothing was imported: {place} does not fit. {cause}") from error
    return rows


def _insert(table: Table, batch: Batch) -> None:
    """In plain SQL, because saving a model would put the present time in some columns."""
    by_name = {column.attname: column for column in table._meta.fields}
    columns, quote = [by_name[name] for name in batch.columns], connection.ops.quote_name
    names = ", ".join(quote(column.column) for column in columns)
    marks = ", ".join(["%s"] * len(columns))
    database = transaction.get_connection()  # `connection` is a proxy, and slow for every value
    rows = [
        [
            column.get_db_prep_save(None if value is None else column.to_python(value), database)
            for column, value in zip(columns, row, strict=True)
        ]
        for row in batch.rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES ({marks})", rows
        )
