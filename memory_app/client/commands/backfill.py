"""`memory backfill`."""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_app.client.projects import connected, current_repository
from memory_app.client.sessions.backfilling import Backfill
from memory_app.client.terminal import ask
from memory_app.common.plurals import count


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="only these; default: all that are found",
    )
    parser.add_argument("--dry-run", action="store_true", help="only show the preview")
    parser.add_argument("-y", "--yes", action="store_true", help="upload without asking")


def run(arguments: Namespace) -> int:
    repository = current_repository()
    connection = connected(repository)
    backfill = Backfill(repository, arguments.paths)
    for (path, agent, _), prompts in backfill.prompts.items():
        day = time.strftime("%Y-%m-%d", time.localtime(path.stat().st_mtime))
        print(f"{day}  {agent:11}  {count(prompts, 'prompt'):>11}  {path}")
    for line in backfill.passed_over:
        print(f"Passed over: {line}")
    if not backfill.prompts:
        none = "No other" if backfill.passed_over else "No earlier"
        print(f"{none} sessions of {repository.key} were found on this machine.")
        return 0
    print(f"{backfill.summary()}.")
    print("Secrets and <private> text are removed first; `memory inspect FILE` shows the result.")
    if arguments.dry_run:
        return 0
    question = f"Upload them to {connection.project} at {connection.url}? [y/N] "
    if arguments.yes or ask(question, "Nothing was uploaded. Pass --yes.").lower() in ("y", "yes"):
        return backfill.upload(connection)
    print("Nothing was uploaded.")
    return 0
