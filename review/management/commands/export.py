from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memory_app.teams.management.base import PlainCommand
from review.operations.export.writing import export_to


class Command(PlainCommand):
    help = "Write everything to a file that `import` reads on any database. The server may run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a new file, such as memory.jsonl.gz")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        try:
            self.stdout.write(f"Exported {export_to(path):,} rows to {path}.")
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from error
