from argparse import ArgumentParser
from typing import Any

from memory_app.notes.models import Note
from memory_app.notes.models.notes import not_expired
from memory_app.teams.management.base import PlainCommand
from memory_app.teams.projects import project_named
from review.memory.export import FORMATS


class Command(PlainCommand):
    help = "Print a project's notes as Markdown or CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--format", choices=FORMATS, default="markdown")
        parser.add_argument("--archive", action="store_true", help="with the archive too")

    def handle(self, *args: Any, slug: str, archive: bool, **options: Any) -> None:
        project = project_named(slug)
        notes = project.notes.all()
        if not archive:
            notes = notes.filter(not_expired(), status=Note.Status.ACTIVE)
        self.stdout.write(FORMATS[options["format"]].write(project, notes))
