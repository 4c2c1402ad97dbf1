from argparse import ArgumentParser
from typing import Any

from memory_app.teams.bots import create_bot, new_bot_token
from memory_app.teams.management.base import PlainCommand
from memory_app.teams.projects import project_named


class Command(PlainCommand):
    help = "Add a bot to a project, for a cloud agent or CI. Prints its token alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("name")
        parser.add_argument("--read-only", action="store_true", help="it uploads nothing")

    def handle(self, *args: Any, slug: str, name: str, read_only: bool, **options: Any) -> None:
        bot = create_bot(project_named(slug), name, actor=None, read_only=read_only)
        self.stdout.write(new_bot_token(bot, actor=None))
