import sys
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction

from memory_app.public_urls import public_url
from memory_app.teams.management.base import PlainCommand
from memory_app.teams.members import admit
from memory_app.teams.models import Role, User
from memory_app.teams.projects import project_named
from memory_app.teams.users import create_user, find_user, password_link
from review.team.members import change_role


class Command(PlainCommand):
    help = "Give a user a role in a project. A new user gets a link at which to set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("username", metavar="user")
        parser.add_argument("--role", choices=Role.values, required=True)
        parser.add_argument(
            "--password-stdin", action="store_true", help="set the password from standard input"
        )

    def handle(self, *args: Any, slug: str, username: str, role: str, **options: Any) -> None:
        project = project_named(slug)
        password = read_password() if options["password_stdin"] else None
        with transaction.atomic():
            user = find_user(username) or create_user(username)
            change_role(admit(project, user, role, actor=None), role, actor=None)
        if password:
            self.set_password(user, password)
        self.stdout.write(f"{user.username} is a {role} of {project}.")
        if not (user.has_password or user.last_login):
            self.stdout.write("They set a password at this one-time link:")
            self.stdout.write(public_url(password_link(user)))

    def set_password(self, user: User, password: str) -> None:
        try:
            validate_password(password, user)
        except ValidationError as weak:
            self.stderr.write(f"Warning: {' '.join(weak.messages)}")
        user.set_password(password)
        user.save(update_fields=["password"])


def read_password() -> str:
    password = sys.stdin.readline().rstrip("\r\n")
    if not password:
        raise CommandError("--password-stdin found no password on standard input.")
    return password
