from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memory_app.teams.codeowners import MOST_BYTES, decode
from memory_app.teams.management.base import PlainCommand
from memory_app.teams.projects import project_named
from review.team.owners import remarks, set_owners


class Command(PlainCommand):
    help = "Replace a project's owners by path with those in a CODEOWNERS file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("path", type=Path)

    def handle(self, *args: Any, slug: str, path: Path, **options: Any) -> None:
        project = project_named(slug)
        try:
            with path.open("rb") as file:
                text = decode(file.read(MOST_BYTES + 1), str(path))
        except OSError as error:
            raise CommandError(f"Cannot read {path}: {error.strerror}.") from error
        if not text.strip():
            raise CommandError(f"{path} is empty.")
        reading = set_owners(project, text, actor=None)
        for line in reading.lines:
            names = ", ".join(member.user.username for member in line.members)
            self.stdout.write(f"{line.pattern}: {names or '(the leads)'}")
        for remark in remarks(reading):
            self.stderr.write(remark)
