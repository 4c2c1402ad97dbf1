"""A full-text index of events, which the database itself keeps in step."""

from collections.abc import Callable

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

_ADD = """INSERT INTO recall_event_words (rowid, text, command)
    VALUES (new.id, new.text, new.command);"""
_REMOVE = """INSERT INTO recall_event_words (recall_event_words, rowid, text, command)
    VALUES ('delete', old.id, old.text, old.command);"""

# On SQLite, a later migration that rebuilds capture_event drops these triggers with the table.
CREATE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE recall_event_words USING fts5(
            text, command, content='capture_event', content_rowid='id',
            tokenize='unicode61 remove_diacritics 2', detail=none, columnsize=0)""",
        f"CREATE TRIGGER recall_event_added AFTER INSERT ON capture_event BEGIN {_ADD} END",
        f"CREATE TRIGGER recall_event_removed AFTER DELETE ON capture_event BEGIN {_REMOVE} END",
        f"""CREATE TRIGGER recall_event_changed AFTER UPDATE OF text, command ON capture_event
            BEGIN {_REMOVE} {_ADD} END""",
        "INSERT INTO recall_event_words (recall_event_words) VALUES ('rebuild')",
    ],
    "postgresql": [
        # Latin letters only, as on SQLite. translate() would take most of an upload's time.
        r"""CREATE FUNCTION recall_unaccented(text) RETURNS text LANGUAGE sql IMMUTABLE
            RETURN normalize(
                regexp_replace(normalize($1, NFD), '([A-Za-z])[\u0300-\u036f]+', '\1', 'g'))""",
        # Without punctuation, a path or an address is several words, as it is to SQLite.
        """CREATE FUNCTION recall_words(text) RETURNS tsvector LANGUAGE sql IMMUTABLE
            RETURN to_tsvector(
                'simple', regexp_replace(recall_unaccented($1), '[[:punct:]]+', ' ', 'g'))""",
        """CREATE INDEX recall_event_words ON capture_event
            USING gin (recall_words(text || ' ' || command)) WHERE NOT erased""",
    ],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER recall_event_added",
        "DROP TRIGGER recall_event_removed",
        "DROP TRIGGER recall_event_changed",
        "DROP TABLE recall_event_words",
    ],
    "postgresql": ["DROP FUNCTION recall_words, recall_unaccented CASCADE"],
}


def running(
    statements: dict[str, list[str]],
) -> Callable[[StateApps, BaseDatabaseSchemaEditor], None]:
    def run(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
        for statement in statements[schema_editor.connection.vendor]:
            schema_editor.execute(statement, params=None)

    return run


class Migration(migrations.Migration):
    dependencies = [("recall", "0001_initial"), ("capture", "0001_initial")]
    operations = [migrations.RunPython(running(CREATE), running(DROP))]
