"""The tables as they were after a given set of migrations.

An export names its migrations. Any later release can therefore rebuild that schema, load the rows
and migrate them like those of an upgraded server. For this, released migrations stay, reversible.
"""

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from review.operations.dumps import Migrations

Table = type[Model]

# What each installation makes for itself. Every other table is carried, whenever it was added.
_LOCAL_APPS = {"auth", "contenttypes", "sessions"}
_LOCAL_TABLES = {
    "operations.heartbeat",
    "pipeline.modelchoice",
    "pages.submission",
    "recall.reset",
    "teams.attempt",
}


def applied_migrations() -> Migrations:
    return set(MigrationLoader(connection).applied_migrations)


def require_migrations() -> Migrations:
    if migrations := applied_migrations():
        return migrations
    raise CommandError("The database is empty. Are MEMORY_HOME and DATABASE_URL the server's?")


def unknown_among(migrations: Migrations) -> Migrations:
    loader = MigrationLoader(None)
    replaced = {key for squashed in loader.replacements.values() for key in squashed.replaces}
    return migrations - replaced - set(loader.disk_migrations)


def tables_at(migrations: Migrations) -> dict[str, Table]:
    """By label, the tables that an export carries."""
    loader = MigrationLoader(None)
    state = loader.project_state(sorted(_nodes(loader, migrations)))
    tables = state.apps.get_models(include_auto_created=True)
    return {table._meta.label_lower: table for table in tables if _is_carried(table)}


def migrate_to_latest() -> None:
    call_command("migrate", interactive=False, verbosity=0)


def migrate_back_to(migrations: Migrations) -> None:
    """From the latest schema."""
    executor = MigrationExecutor(connection)
    kept = _nodes(executor.loader, migrations)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    later = [step for step, _ in everything if (step.app_label, step.name) not in kept]
    if later:
        executor.migrate([], plan=[(step, True) for step in reversed(later)])


def _nodes(loader: MigrationLoader, migrations: Migrations) -> Migrations:
    squashed = {key for key, new in loader.replacements.items() if migrations >= {*new.replaces}}
    return (migrations | squashed) & set(loader.graph.nodes)


def _is_carried(table: Table) -> bool:
    related = [column.related_model for column in table._meta.fields if column.related_model]
    apps = {each._meta.app_label for each in (table, *related)}  # type: ignore[union-attr]
    return not apps & _LOCAL_APPS and table._meta.label_lower not in _LOCAL_TABLES
