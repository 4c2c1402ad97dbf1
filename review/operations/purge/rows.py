"""Finding and rewriting rows. Columns come from the models, so a new one is covered unasked."""

from typing import Any

from django.apps import apps
from django.db import IntegrityError, models, transaction

from memory_app.teams.models import Project, Remote, User
from memory_app.transcripts.redaction import REDACTED
from review.operations.purge.leak import SLUG_MARK, Leak

Table = type[models.Model]
Column = models.Field[Any, Any]
Found = dict[Table, list[Any]]  # primary keys

# Django's own catalogues, and browser sessions, whose text is encoded.
_OTHER_APPS = {"auth", "contenttypes", "sessions"}
_DIGESTS = {"password", "fingerprint", "scope_key"}
_SLUGS = {"topic", "area"}
# Clients find their project, and people their account, by these. A purge leaves them alone.
NAMES: dict[Table, str] = {Project: "slug", Remote: "address", User: "username"}


def text_columns(table: Table) -> list[Column]:
    """All but our own vocabulary, ids, digests and the names that things are found by."""
    return [
        column
        for column in table._meta.fields
        if isinstance(column, models.CharField | models.TextField | models.JSONField)
        and column.editable
        and column.name != NAMES.get(table)
        and not (column.choices or column.primary_key or column.name in _DIGESTS)
    ]


def find(leak: Leak) -> Found:
    """This reads every row, since the two databases fold case differently. It takes no lock."""
    tables = [table for table in apps.get_models() if table._meta.app_label not in _OTHER_APPS]
    return {table: keys for table in tables if (keys := _holding(leak, table))}


def _holding(leak: Leak, table: Table) -> list[Any]:
    names = [column.name for column in text_columns(table)]
    if not names:
        return []
    rows = table._base_manager.order_by("pk").values_list("pk", *names).iterator()
    return [pk for pk, *values in rows if any(leak.erase(v) != v for v in values if v)]


def rewrite(leak: Leak, row: models.Model) -> None:
    """Erase the string from the row, in the database and in this instance."""
    try:
        with transaction.atomic():
            changes = _store(row, _changes(leak, row, ""))
    except IntegrityError:  # the mark has made it the twin of another row
        changes = _store(row, _changes(leak, row, f"-{row.pk}"))
    for name, value in changes.items():
        setattr(row, name, value)


def _store(row: models.Model, changes: dict[str, Any]) -> dict[str, Any]:
    type(row)._base_manager.filter(pk=row.pk).update(**changes)
    return changes


def _changes(leak: Leak, row: models.Model, suffix: str) -> dict[str, Any]:
    changes = {}
    for column in text_columns(type(row)):
        plain = column.name in _SLUGS or isinstance(column, models.SlugField | models.URLField)
        value = getattr(row, column.name)
        erased = leak.erase(value, (SLUG_MARK if plain else REDACTED) + suffix)
        if erased != value:
            # The mark may be longer than the string.
            changes[column.name] = erased[: column.max_length] if column.max_length else erased
    return changes
