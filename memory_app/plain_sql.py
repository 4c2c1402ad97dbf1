"""Plain SQL, for the few statements that every request runs.

Building them through the ORM would take longer than running them, and so would PostgreSQL's
planning them afresh each time.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connections


def fetch(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with _cursor() as cursor:
        cursor.execute(sql, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows


def execute(sql: str, parameters: Sequence[Any]) -> None:
    with _cursor() as cursor:
        cursor.execute(sql, parameters)


def _cursor() -> Any:
    database: Any = connections["default"]
    cursor = database.cursor()
    if database.vendor == "postgresql":
        # Django's cursor writes the values into the statement, which psycopg then cannot prepare.
        cursor.cursor = database.Database.Cursor(database.connection)
    return cursor
