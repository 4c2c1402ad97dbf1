"""`memory backfill`."""

import sys
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memory_app.client.errors import ServerRefused
from memory_app.client.home import Json
from memory_app.client.projects import connected, current_repository
from memory_app.client.sessions import discovery, privacy
from memory_app.client.sessions.uploads import upload_session
from memory_app.client.settings import Connection
from memory_app.client.terminal import ask, count
from memory_app.common.repository import Repository
from memory_app.transcripts.events import NotATranscript, Session
from memory_app.transcripts.reading import read_path

_STILL_RUNNING = 1800  # seconds: a transcript newer than this may belong to an open session


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only show the preview")
    parser.add_argument("-y", "--yes", action="store_true", help="upload without asking")


def run(arguments: Namespace) -> int:
    repository = current_repository()
    connection = connected(repository)
    paths = _preview(repository)
    if not paths:
        print(f"No earlier sessions of {repository.key} were found on this machine.")
        return 0
    print("Secrets and <private> text are removed first; `memory inspect FILE` shows the result.")
    if arguments.dry_run:
        return 0
    question = f"Upload them to {connection.project} at {connection.url}? [y/N] "
    if arguments.yes or ask(question, "Nothing was uploaded. Pass --yes.").lower() in ("y", "yes"):
        return _upload(connection, repository, paths)
    print("Nothing was uploaded.")
    return 0


def _preview(repository: Repository) -> list[Path]:
    """List what would be sent. Sessions are read again to upload, so that memory stays small."""
    paths = []
    totals: Counter[str] = Counter()
    for path in discovery.find_transcripts(repository):
        prompts: Counter[tuple[str, str]] = Counter()  # a huge session comes in several parts
        for session in _sessions(path, repository):
            prompts[session.agent, session.id] += sum(e.role == "human" for e in session.events)
        for (agent, _), number in prompts.items():
            day = time.strftime("%Y-%m-%d", time.localtime(path.stat().st_mtime))
            print(f"{day}  {agent:11}  {count(number, 'prompt'):>11}  {path}")
            totals[agent] += 1
        paths += [path] if prompts else []
    if totals:
        agents = ", ".join(f"{number} {agent}" for agent, number in totals.most_common())
        print(f"{count(totals.total(), 'session')}: {agents}.")
    return paths


def _sessions(path: Path, repository: Repository) -> Iterator[Session]:
    try:
        for session in read_path(path):
            wanted = session.events and not privacy.stays_out(session, path)
            if wanted and discovery.belongs(session, repository):
                session.ended = time.time() - path.stat().st_mtime > _STILL_RUNNING
                yield session
    except (NotATranscript, OSError) as error:
        print(f"Skipped: {error}", file=sys.stderr)


def _upload(connection: Connection, repository: Repository, paths: list[Path]) -> int:
    answers: list[Json] = []
    refused = 0
    for number, path in enumerate(paths, 1):
        print(f"[{number}/{len(paths)}] {path.name}", flush=True)
        for session in _sessions(path, repository):
            try:
                answers += upload_session(connection, session, backfill=True)
            except ServerRefused as error:
                if error.no_access:
                    raise
                refused += 1
                print(f"Not uploaded: {path}: {error}", file=sys.stderr)
    stored, repeated = (sum(a.get(key, 0) for a in answers) for key in ("stored", "repeated"))
    print(f"Uploaded {count(stored, 'new event')}; the server already had {repeated:,}.")
    if answers and (review := answers[-1].get("review_url")):
        print(f"The first review fills up as they are distilled: {review}")
        if sys.stdout.isatty() and review.startswith(("http://", "https://")):
            webbrowser.open(review)
    return 1 if refused else 0
