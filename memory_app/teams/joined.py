"""Reading one row with its parent, for the two lookups that every API request makes.

Building such a query through the ORM takes several times as long as running it.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db import connection, models

from memory_app.plain_sql import fetch

M = TypeVar("M", bound=models.Model)


class Joined(Generic[M]):
    """`where` is SQL that calls the model's table `own`, and that of its foreign key `parent`."""

    def __init__(self, model: type[M], key: str, parent: type[models.Model], where: str) -> None:
        self._model, self._key, self._parent = model, key, parent
        columns = [f'own."{field.column}"' for field in model._meta.concrete_fields]
        columns += [f'parent."{field.column}"' for field in parent._meta.concrete_fields]
        self._sql = (
            f"SELECT {', '.join(columns)} FROM {model._meta.db_table} own"
            f" JOIN {parent._meta.db_table} parent ON parent.id = own.{key}_id WHERE {where}"
        )

    def first(self, parameters: Sequence[Any]) -> M | None:
        rows = fetch(self._sql, parameters)
        if not rows:
            return None
        values = iter(rows[0])
        found = _instance(self._model, values)
        setattr(found, self._key, _instance(self._parent, values))
        return found


def _instance(model: type[M], values: Iterator[Any]) -> M:
    database, converted = connection.ops.connection, []
    for (column, converters), value in zip(_columns(model, database), values, strict=False):
        for convert in converters:
            value = convert(value, column, database)
        converted.append(value)
    return model.from_db(database.alias, (), converted)  # it needs no names when none is deferred


@lru_cache(maxsize=64)
def _columns(model: type[models.Model], database: Any) -> list[tuple[Any, list[Any]]]:
    columns = (field.cached_col for field in model._meta.concrete_fields)
    return [(c, database.ops.get_db_converters(c) + c.get_db_converters(database)) for c in columns]
