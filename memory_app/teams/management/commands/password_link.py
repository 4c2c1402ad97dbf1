from argparse import ArgumentParser
from typing import Any

from memory_app.public_urls import public_url
from memory_app.teams.management.base import PlainCommand
from memory_app.teams.users import new_password_link, user_named


class Command(PlainCommand):
    help = "Print a one-time link at which the user sets a new password. Earlier ones end."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="user")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        self.stdout.write(public_url(new_password_link(user_named(username))))
