"""`memory propose`."""

from argparse import ArgumentParser, Namespace

from memory_app.client import server
from memory_app.client.errors import ClientError
from memory_app.client.outgoing import outgoing
from memory_app.client.projects import connection_for, current_repository
from memory_app.client.sessions.privacy import refuse_for_private_agent
from memory_app.common.globs import clean_glob

_OUTCOMES = {
    "created": "Proposed as {id}, which awaits review:",
    "repeats_card": "Added to {id}, which says the same and awaits review:",
    "repeats_note": "Note {note} already says this:",
    "held_back": "Not queued: this repeats {id}, which is {status}. {status_reason}",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("statement", nargs="+", help="one thing that agents should know")
    parser.add_argument(
        "--kind",
        default="fact",
        help="invariant, decision, fact (default), environment, rejected, incident, commitment "
        "or workaround",
    )
    parser.add_argument("--reason", default="", help="why it holds")
    parser.add_argument("--topic", help="such as testing/redis-needed")
    parser.add_argument("--path", action="append", default=[], metavar="GLOB", help="repeatable")
    parser.add_argument("--branch", help="serve it only on this branch")


def run(arguments: Namespace) -> int:
    try:
        paths = [clean_glob(path) for path in arguments.path]
    except ValueError as error:
        raise ClientError(str(error)) from None
    fields = {
        "statement": outgoing(" ".join(arguments.statement)),
        "kind": arguments.kind,
        "reason": outgoing(arguments.reason),
        "topic": arguments.topic,
        "paths": paths,
        "branch": arguments.branch,
    }
    if not fields["statement"]:
        raise ClientError("The statement is empty.")
    body = {name: value for name, value in fields.items() if value}
    repository = current_repository()
    refuse_for_private_agent(repository)
    candidate = server.post(connection_for(repository), "candidates", body)
    print(_OUTCOMES[candidate["outcome"]].format(**candidate).strip(), candidate["url"])
    return 0
