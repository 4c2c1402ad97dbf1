import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.core.management import CommandError

from memory_app.common.plurals import count
from memory_app.teams.management.base import PlainCommand
from memory_app.teams.users import user_named
from review.operations.purge.leak import Leak
from review.operations.purge.places import kept_names
from review.operations.purge.purging import out_of_reach, preview, purge


class Command(PlainCommand):
    help = (
        "Erase a leaked string from every project. It is read from standard input or a prompt, "
        "and so stays out of the shell's history and the list of processes."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True, help="whom to record as having done it")
        parser.add_argument("--dry-run", action="store_true", help="only count the rows")

    def handle(self, *args: Any, user: str, dry_run: bool, **options: Any) -> None:
        actor, asks = user_named(user), sys.stdin.isatty()
        leak = Leak(getpass("The leaked string: ") if asks else _piped())
        for name in kept_names(leak):
            self.stdout.write(f"It is kept in the name of {name}.")
        if dry_run or asks:
            found = preview(leak)
            self.show("Found in", found.counts)
            for project, lines in found.places.items():
                self.stdout.write("\n  ".join([f"{project}:", *lines]))
        if dry_run:
            return
        if asks and input("Purge it for good? [y/N] ").strip().lower() not in ("y", "yes"):
            raise CommandError("Nothing was changed.")
        outcome = purge(leak, actor, by_command=True)
        self.show("Purged", outcome.record.rows)
        self.stdout.write("\n  ".join(["A purge cannot reach:", *out_of_reach()]))
        if outcome.unfinished:
            raise CommandError(" ".join([*outcome.unfinished, "Purge the string again."]))

    def show(self, verb: str, counts: dict[str, int]) -> None:
        self.stdout.write(f"{verb} {count(sum(counts.values()), 'row')}.")
        for table, rows in counts.items():
            self.stdout.write(f"  {rows:>7,}  {table}")


def _piped() -> str:
    try:
        return sys.stdin.read()
    except UnicodeDecodeError:
        raise CommandError("That is not UTF-8 text.") from None
