"""One question that covers rule files, earlier sessions and the agents' own memories."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from memory_app.client import server
from memory_app.client.checking.output import printable
from memory_app.client.errors import ClientError, ServerRefused
from memory_app.client.home import Json
from memory_app.client.importing.memories import TextFile, find_memories
from memory_app.client.sessions.backfilling import Backfill
from memory_app.client.sessions.folders import Folders
from memory_app.client.settings import Connection
from memory_app.client.terminal import ask
from memory_app.common.plurals import count
from memory_app.common.repository import Repository
from memory_app.common.rule_paths import is_team_rule_file
from memory_app.transcripts.private_text import without_private
from memory_app.transcripts.redaction import redact

_SECONDS = 120  # the server compares each adopted note with all the others
_NAMES_SHOWN = 3


class ImportOption(NamedTuple):
    description: str
    take: Callable[[], int]  # returns an exit status


def show_steps(connection: Connection, project: Json, repository: Repository) -> list[ImportOption]:
    """List what there is to bring in. Nothing leaves the laptop until a step is taken."""
    steps = list(_steps(connection, project, repository))
    if steps:
        print(f"\nThis machine can give {project['slug']} a start:")
        for number, step in enumerate(steps, 1):
            print(printable(f"  {number}. {step.description}"))
        print("Secrets and <private> text are removed first. Nothing is served until approved.")
    return steps


def choose(steps: list[ImportOption]) -> list[ImportOption]:
    some = ", or numbers such as 1 2" * (len(steps) > 1)
    try:
        answer = ask(f"Go ahead? [y/N{some}] ", "").lower()
    except ClientError:
        return []
    if answer in ("y", "yes"):
        return steps
    numbers = re.split(r"[\s,]+", answer)
    return [step for number, step in enumerate(steps, 1) if str(number) in numbers]


def _steps(connection: Connection, project: Json, repository: Repository) -> Iterator[ImportOption]:
    backfill = Backfill(repository)
    # Later, `memory check` keeps them up to date, from the default branch and not from any laptop.
    if not project.get("has_rule_files") and (files := _rule_files(backfill.folders)):
        yield ImportOption(
            f"Read {count(len(files), 'rule file')}, so that no card repeats them: "
            f"{_some([file.name for file in files])}.",
            partial(_send, connection, files, "Read {rules} from rule files."),
        )
    if memories := find_memories(backfill.folders):
        yield ImportOption(
            f"Propose your agents' own memories, {count(len(memories), 'file')} in "
            f"{_some([str(memory.path.parent) for memory in memories])}.",
            partial(_send, connection, memories, "Proposed {cards} from your agents' memories."),
        )
    if backfill.prompts:
        passed = f" and {len(backfill.passed_over):,} passed over" * bool(backfill.passed_over)
        yield ImportOption(
            f"Upload {backfill.summary()}. `memory backfill --dry-run` lists them{passed}.",
            partial(backfill.upload, connection),
        )


def _rule_files(folders: Folders) -> list[TextFile]:
    root = folders.repository.root
    names = folders.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    return [
        TextFile(root / name, name, (root / name).read_text("utf-8-sig", errors="replace"))
        for name in sorted(set(filter(is_team_rule_file, names)))
        # Many a CLAUDE.md is a link to AGENTS.md, and the same rules.
        if (root / name).is_file() and not (root / name).is_symlink()
    ]


def _send(connection: Connection, files: list[TextFile], done: str) -> int:
    answers: list[Json] = []
    refusals: list[str] = []
    for file in files:
        if "\ufffd" in file.text:
            refusals.append(f"{file.path}, which is not UTF-8 text.")
            continue
        body = {"path": file.name, "text": redact(without_private(file.text))}
        try:
            answers.append(server.post(connection, "rule-files", body, _SECONDS))
            refusals += answers[-1]["refusals"]
        except ServerRefused as refusal:
            refusals.append(f"{file.path}: {refusal}")
    rules, cards = (sum(answer[key] for answer in answers) for key in ("references", "candidates"))
    print(done.format(rules=count(rules, "rule"), cards=count(cards, "card")))
    for cause in refusals:
        print(printable(f"Skipped {cause}"), file=sys.stderr)
    return 1 if refusals else 0


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
    return ", ".join(names[:_NAMES_SHOWN]) + more
