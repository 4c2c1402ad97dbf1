"""`memory inspect`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.sessions.privacy import stays_out
from memory_app.common.plurals import count
from memory_app.transcripts.events import NotATranscript, Session
from memory_app.transcripts.payloads import payload
from memory_app.transcripts.reading import read_path, transcript_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="or a folder of them")


def run(arguments: Namespace) -> int:
    paths = list(transcript_files(arguments.paths))
    if not paths:
        raise ClientError(f"There is no transcript in {', '.join(map(str, arguments.paths))}.")
    status = 0
    for path in paths:
        try:
            _print_sessions(path)
        except (NotATranscript, FileNotFoundError, PermissionError) as error:
            print(f"memory: {error}", file=sys.stderr)
            status = 1
    return status


def _print_sessions(path: Path) -> None:
    by_session = groupby(read_path(path), lambda session: (session.id, stays_out(session, path)))
    for (session_id, private), parts in by_session:
        if private:
            print(f"Session {session_id} is private, so none of it is uploaded.", file=sys.stderr)
        else:
            _print_joined(_payloads(parts, path))


def _payloads(parts: Iterator[Session], path: Path) -> Iterator[Json]:
    for part in parts:
        if part.skipped:
            skipped = count(part.skipped, "damaged or unknown record")
            print(f"Skipped {skipped} in {path}.", file=sys.stderr)
        yield payload(part)


def _print_joined(bodies: Iterator[Json]) -> None:
    """One line for a session, even one so large that it is read in parts."""
    separator, rest = "", {}
    sys.stdout.write('{"events": [')
    for rest in bodies:
        for event in rest.pop("events"):
            sys.stdout.write(separator + json.dumps(event))
            separator = ", "
    print("], " + json.dumps(rest).removeprefix("{"))
