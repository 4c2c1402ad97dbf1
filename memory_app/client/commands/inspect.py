"""`memory inspect`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_app.client import sessions
from memory_app.transcripts.events import NotATranscript
from memory_app.transcripts.payloads import payload
from memory_app.transcripts.reading import read_path, transcript_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="or a folder of them")


def run(arguments: Namespace) -> int:
    status = 0
    for path in transcript_files(arguments.paths):
        try:
            _print_sessions(path)
        except (NotATranscript, FileNotFoundError, PermissionError) as error:
            print(f"memory: {error}", file=sys.stderr)
            status = 1
    return status


def _print_sessions(path: Path) -> None:
    for session in read_path(path):
        if session.private or sessions.is_private(session.id):
            print(f"Session {session.id} is private, so none of it is uploaded.", file=sys.stderr)
        else:
            json.dump(payload(session), sys.stdout)
            print()
