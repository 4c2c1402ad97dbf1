"""Queries that the ORM builds and compiles once, for the paths where a person or an agent waits.

Building a small query takes Django ten times as long as the database takes to answer it.
"""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

Row = TypeVar("Row")
Arguments = TypeVarTuple("Arguments")

MOST_SHAPES = 32  # of one query: each length of a list needs SQL of its own


class _Slot(NamedTuple):
    """Where a value goes: which argument it is, and which item if that is a list."""

    argument: int
    item: int


def prepared(
    build: "Callable[[*Arguments], QuerySet[Any, Row]]",
) -> Callable[[*Arguments], list[Row]]:
    """Turn a function that returns a queryset into one that returns its rows.

    The function is called with stand-ins for its numbers, strings, times and lists of those, so
    it may only hand them to lookups. It gets None, booleans and classes as they are, and may
    branch on them. It must read nothing else that changes, such as the clock. Rows are not cached.
    """

    @lru_cache(MOST_SHAPES)
    def compiled(*stand_ins: Any) -> tuple[Any, Any, str, tuple[Any, ...]]:
        queryset = build(*stand_ins)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def rows(*arguments: *Arguments) -> list[Row]:
        values: list[list[Any]] = [each if isinstance(each, list) else [each] for each in arguments]
        if not all(values):  # SQL has no empty list
            return list(build(*arguments))
        queryset, compiler, sql, slots = compiled(*map(_stand_in, range(len(values)), arguments))
        parameters = [
            _for_database(values[slot.argument][slot.item]) if isinstance(slot, _Slot) else slot
            for slot in slots
        ]
        # Threads share the originals. Django runs these copies and reads their rows as usual.
        queryset, compiler = queryset.all(), copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (sql, parameters)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return rows


def _stand_in(argument: int, value: object) -> object:
    if value is None or isinstance(value, bool | type):
        return value
    return _placeholders(argument, len(value) if isinstance(value, list) else 1)


@lru_cache(MOST_SHAPES)
def _placeholders(argument: int, count: int) -> RawSQL:
    return RawSQL(", ".join(["%s"] * count), [_Slot(argument, item) for item in range(count)])


def _for_database(value: object) -> object:
    operations = connections[DEFAULT_DB_ALIAS].ops
    return operations.adapt_datetimefield_value(value) if isinstance(value, datetime) else value
