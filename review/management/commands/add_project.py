from argparse import ArgumentParser
from typing import Any

from memory_app.teams.management.base import PlainCommand
from memory_app.teams.projects import add_remotes, find_project
from review.team.projects import start_project


class Command(PlainCommand):
    help = "Create a project, or add remotes to one that exists."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="letters, digits, hyphens and underscores")
        parser.add_argument(
            "--remote", action="append", default=[], metavar="URL", help="a git remote; repeatable"
        )

    def handle(self, *args: Any, slug: str, remote: list[str], **options: Any) -> None:
        if project := find_project(slug):
            add_remotes(project, remote)
            self.stdout.write(f"Project {project} already exists.")
        else:
            project = start_project(slug, remote)
            self.stdout.write(f"Created project {project}.")
        for known in project.remotes.all():
            self.stdout.write(f"Remote: {known}")
