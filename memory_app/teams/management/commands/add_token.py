from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from memory_app.teams.management.base import PlainCommand
from memory_app.teams.models import Token
from memory_app.teams.projects import project_named
from memory_app.teams.tokens import create_token
from memory_app.teams.users import user_named

MOST_DAYS = 3650


class Command(PlainCommand):
    help = "Print a new token, which reaches the user's projects."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="user")
        parser.add_argument("--name", default="Command line", help="its name on the tokens page")
        parser.add_argument("--scope", choices=Token.Scope.values, default=Token.Scope.WRITE)
        parser.add_argument("--project", metavar="SLUG", help="reach only this project")
        parser.add_argument("--days", type=int, help="expire after this many (default: never)")

    def handle(
        self, *args: Any, username: str, name: str, scope: str, days: int | None, **options: Any
    ) -> None:
        user = user_named(username)
        project = None if options["project"] is None else project_named(options["project"])
        if project and not project.memberships.filter(user=user).exists():
            raise CommandError(f"{user.username} is not a member of {project}.")
        if days is not None and not 1 <= days <= MOST_DAYS:
            raise CommandError(f"--days must be between 1 and {MOST_DAYS}.")
        if not (name.isprintable() and 1 <= len(name) <= 100):
            raise CommandError("--name must be one line of 1 to 100 characters.")
        expiry = timezone.now() + timedelta(days=days) if days else None
        self.stdout.write(create_token(user, name, scope=scope, project=project, expires_at=expiry))
