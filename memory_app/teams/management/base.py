from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import OperationalError, ProgrammingError


class PlainCommand(BaseCommand):
    """Says in one line why it failed."""

    requires_system_checks = ()  # they import every view, which takes longer than the command

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (OperationalError, ProgrammingError) as error:
            raise CommandError(
                f"Cannot use the database: {str(error).splitlines()[0]}. If it is new or was "
                "upgraded, run `memory-app serve` or `memory-app migrate` first."
            ) from error
