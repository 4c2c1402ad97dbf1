"""These run on whichever database the suite uses. tests/loop restores under a running server."""

import sqlite3
from contextlib import closing
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from memory_app.teams.models import Project
from review.operations.backups import AUTOMATIC_BACKUPS_KEPT, back_up_before


@pytest.fixture(autouse=True)
def home(transactional_db, settings, tmp_path):
    settings.MEMORY_HOME = tmp_path


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue().strip()


def slugs():
    return list(Project.objects.values_list("slug", flat=True))


def test_restoring_returns_to_the_backup_and_can_be_taken_back(project, tmp_path):
    backup = Path(run("backup"))
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.stat().st_mode & 0o077 == 0
    Project.objects.create(slug="later")

    run("restore", backup)
    assert slugs() == ["shop"]

    (replaced,) = tmp_path.glob("backups/before-restore-*")
    run("restore", replaced)
    assert slugs() == ["later", "shop"]


def test_only_the_latest_automatic_backups_are_kept_and_the_oldest_restores(project, tmp_path):
    by_hand = Path(run("backup"))
    oldest, *_ = [back_up_before("restore") for _ in range(AUTOMATIC_BACKUPS_KEPT)]
    Project.objects.create(slug="later")
    run("restore", oldest)
    assert slugs() == ["shop"]
    assert len(list(tmp_path.glob("backups/before-*"))) == AUTOMATIC_BACKUPS_KEPT
    assert by_hand.exists()


def test_a_backup_never_overwrites_a_file(tmp_path):
    (tmp_path / "precious").write_text("keep")
    with pytest.raises(CommandError, match="exists already"):
        run("backup", tmp_path / "precious")
    assert (tmp_path / "precious").read_text() == "keep"


def test_missing_paths_are_named(tmp_path):
    with pytest.raises(CommandError, match=r"Cannot write .*absent.*No such file"):
        run("backup", tmp_path / "absent/backup")
    with pytest.raises(CommandError, match=r"Cannot restore .*absent.*No such file"):
        run("restore", tmp_path / "absent")


@pytest.mark.parametrize(
    "spoil",
    [lambda _: b"", lambda _: b"some notes", lambda whole: whole[: len(whole) // 2]],
    ids=["empty", "text", "cut short"],
)
def test_a_bad_file_changes_nothing(project, spoil):
    backup = Path(run("backup"))
    backup.write_bytes(spoil(backup.read_bytes()))
    Project.objects.create(slug="later")
    with pytest.raises(CommandError, match=backup.name):
        run("restore", backup)
    assert slugs() == ["later", "shop"]


def test_another_programs_database_is_refused(project, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE django_migrations (app, name)")
    with pytest.raises(CommandError, match=r"is not a .*backup"):
        run("restore", tmp_path / "other")


def test_a_backup_from_a_newer_version_is_refused():
    recorder = MigrationRecorder(connection)
    recorder.record_applied("notes", "9999_future")
    backup = run("backup")
    recorder.record_unapplied("notes", "9999_future")
    with pytest.raises(CommandError, match="Upgrade first"):
        run("restore", backup)


def test_a_person_is_asked_first(project, monkeypatch):
    backup = run("backup")
    Project.objects.create(slug="later")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: "")
    with pytest.raises(CommandError, match="Nothing was changed"):
        run("restore", backup)
    run("restore", backup, "--yes")
    assert slugs() == ["shop"]


@pytest.mark.services
def test_an_older_backup_is_migrated_when_restored(either_product):
    either_product.run("migrate", "teams")
    backup = either_product.run("backup")
    either_product.run("migrate")
    either_product.run("restore", backup)
    assert either_product.attempt("migrate", "--check").returncode == 0
