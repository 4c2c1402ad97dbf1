from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from memory_app.teams.models import Membership
from memory_app.teams.projects import project_named
from memory_app.teams.users import user_named


class PlainCommand(BaseCommand):
    """Says in one line why it failed."""

    requires_system_checks = ()  # they import every view, which takes longer than the command

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error


def proposer_named(slug: str, username: str) -> Membership:
    member = project_named(slug).memberships.filter(user=user_named(username)).first()
    if member is None or not member.can_propose:
        raise CommandError(f"{username} is no lead or developer of {slug}.")
    return member
