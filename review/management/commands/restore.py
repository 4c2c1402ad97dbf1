import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from review.operations.backups import check_backup, restore


class Command(BaseCommand):
    help = "Replace the database with a backup, after backing it up. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")
        parser.add_argument("--yes", "--no-input", action="store_true", help="do not ask")

    def handle(self, *args: Any, path: Path, yes: bool, **options: Any) -> None:
        try:
            check_backup(path)
            if not yes:
                confirm(path)
            previous = restore(path)
        except OSError as error:
            raise CommandError(f"Cannot restore {path}: {error.strerror}.") from error
        self.stdout.write(f"Restored {path}.")
        if previous:
            self.stdout.write(f"What it replaced is in {previous}.")


def confirm(path: Path) -> None:
    """A script has nobody to ask, and loses nothing: what is replaced is backed up first."""
    question = f"Replace every project, note and account with those in {path}? [y/N] "
    if sys.stdin.isatty() and input(question).strip().lower() not in ("y", "yes"):
        raise CommandError("Nothing was changed.")
