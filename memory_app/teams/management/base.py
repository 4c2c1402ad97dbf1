from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError


class PlainCommand(BaseCommand):
    """Says in one line why it failed."""

    requires_system_checks = ()  # they import every view, which takes longer than the command

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
