from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from review.operations.backups import back_up, default_folder


class Command(BaseCommand):
    help = "Copy the database to a file and print its path. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            help="a new file, or a folder (default: MEMORY_HOME/backups)",
        )

    def handle(self, *args: Any, path: Path | None, **options: Any) -> None:
        destination = path or default_folder()
        try:
            self.stdout.write(str(back_up(destination)))
        except OSError as error:
            raise CommandError(f"Cannot write {destination}: {error.strerror}.") from error
