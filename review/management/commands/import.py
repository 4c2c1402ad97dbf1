from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memory_app.teams.management.base import PlainCommand
from review.operations.export.importing import import_from


class Command(PlainCommand):
    help = "Load an export into an empty installation. It may come from an earlier version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `export` wrote")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        try:
            self.stdout.write(f"Imported {import_from(path):,} rows from {path}.")
        except OSError as error:
            raise CommandError(f"Cannot read {path}: {error.strerror}.") from error
