"""`memory-app`: every manage.py command, spelt with hyphens or underscores."""

import errno
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError, ProgrammingError, connection

from memory_app.common.streams import use_utf8
from memory_app.environment import ignore_other_projects


def main() -> None:
    use_utf8()
    try:
        ignore_other_projects()
        run(sys.argv[1:])
    except (ImproperlyConfigured, OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(explain(error))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        sys.exit(str(error))


def run(arguments: list[str]) -> None:
    match arguments:
        case [] | ["help" | "--help" | "-h"]:
            print(overview())
        case ["version" | "--version"]:
            print(version("memory-app"))
        case ["help", name] if not name.startswith("-"):
            run([name, "--help"])
        case [name, *rest]:
            command = name if name.startswith("-") else name.replace("-", "_")
            execute_from_command_line(["memory-app", command, *rest])


def overview() -> str:
    django.setup()
    ours = [
        f"  {name.replace('_', '-'):<17}{load_command_class(app, name).help.partition('. ')[0]}"
        for name, app in sorted(get_commands().items())
        if app.startswith(("memory_app", "review"))
    ]
    return "\n".join(
        [
            "Usage: memory-app COMMAND [--help]\n",
            *(line.removesuffix(".") for line in ours),
            "\nDjango's own commands work too, such as `migrate`. `help --commands` lists all.",
        ]
    )


def explain(error: Exception) -> str:
    if isinstance(error, ImproperlyConfigured):
        return str(error)
    cause = str(error).partition("\n")[0]
    # SQLite's words for a missing table or column, and PostgreSQL's codes.
    state = getattr(error.__cause__, "sqlstate", None)
    outdated = cause.startswith("no such") or state in ("42P01", "42703")
    advice = "\nRun `memory-app migrate` or `memory-app serve` first." if outdated else ""
    return f"Cannot use the database {connection.settings_dict['NAME']}: {cause}{advice}"
