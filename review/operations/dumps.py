"""Each database's own backup format. Writing takes a snapshot, and loading is one transaction."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError, call_command
from django.db import connection

Migrations = set[tuple[str, str]]

DEADLOCK = "40P01"
LOAD_ATTEMPTS = 5

_DROP_STATEMENTS = """
SELECT format('DROP TABLE %I CASCADE', tablename) FROM pg_tables WHERE schemaname = current_schema
UNION ALL
SELECT format('DROP ROUTINE IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc
WHERE pronamespace = current_schema::regnamespace
AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')  -- an extension's are not ours
"""


class SqliteDump:
    suffix = ".sqlite3"
    magic = b"SQLite format 3"

    def write(self, path: Path) -> None:
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # one file, with nothing beside it

    def migrations_in(self, path: Path) -> Migrations:
        try:
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as backup:
                (verdict,) = backup.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise sqlite3.DatabaseError(verdict)
                return set(backup.execute("SELECT app, name FROM django_migrations"))
        except sqlite3.DatabaseError as error:
            raise CommandError(f"{path} is damaged, or no backup of ours: {error}") from error

    def stage(self, path: Path, scratch: Path) -> Path:
        """A migrated copy, so that a running server never meets an earlier release's tables."""
        staged = shutil.copyfile(path, scratch / "backup.sqlite3")
        live = connection.settings_dict["NAME"]
        connection.close()
        connection.settings_dict["NAME"] = staged
        try:
            call_command("migrate", interactive=False, verbosity=0)
        finally:
            connection.close()
            connection.settings_dict["NAME"] = live
        return staged

    def load(self, staged: Path) -> None:
        connection.ensure_connection()
        with closing(sqlite3.connect(staged)) as backup:
            backup.backup(connection.connection)


class PostgresDump:
    suffix = ".pgdump"
    magic = b"PGDMP"

    def write(self, path: Path) -> None:
        _run_connected("pg_dump", "--format=custom", f"--file={path}")

    def migrations_in(self, path: Path) -> Migrations:
        rows = _read(path, "--data-only", "--table=django_migrations", "--file=-")
        return set(re.findall(r"^\d+\t(\w+)\t(\w+)\t", rows, re.MULTILINE))

    def stage(self, path: Path, scratch: Path) -> Path:
        script = scratch / "backup.sql"
        _read(path, "--clean", "--if-exists", "--no-owner", "--no-privileges", f"--file={script}")
        return script

    def load(self, staged: Path) -> None:
        # The script drops only what it knows, which leaves out what later versions added.
        with connection.cursor() as cursor:
            cursor.execute(_DROP_STATEMENTS)
            drops = [f"--command={statement}" for (statement,) in cursor.fetchall()]
        options = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        options += ["--set=VERBOSITY=verbose", *drops, f"--file={staged}"]
        for attempt in range(1, LOAD_ATTEMPTS + 1):
            try:
                _run_connected("psql", *options)
                break
            except CommandError as error:
                # A request that holds one table and wants another can deadlock with the drops.
                if DEADLOCK not in str(error) or attempt == LOAD_ATTEMPTS:
                    raise


def _read(path: Path, *options: str) -> str:
    try:
        return _run(["pg_restore", *options, str(path.resolve())])
    except CommandError as error:
        raise CommandError(f"Cannot read {path}: {error}") from error


def _run_connected(program: str, *options: str) -> None:
    # Django passes the password in the environment, where other users cannot read it.
    client = connection.client
    (_, *arguments), secrets = client.settings_to_cmd_args_env(connection.settings_dict, options)
    _run([program, "--no-password", *arguments], secrets)


def _run(command: list[str], variables: dict[str, str] | None = None) -> str:
    if not shutil.which(command[0]):
        raise CommandError(f"{command[0]} is not on PATH. Install PostgreSQL's client programs.")
    environment = {**os.environ, **(variables or {})}
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=environment
    )
    if result.returncode:
        raise CommandError(f"{command[0]} failed: {result.stderr.strip()[-2000:]}")
    return result.stdout
