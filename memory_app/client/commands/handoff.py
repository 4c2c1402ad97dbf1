"""`memory handoff`."""

from argparse import ArgumentParser, Namespace

from memory_app.client import server
from memory_app.client.errors import ClientError
from memory_app.client.projects import connected, current_repository
from memory_app.client.sessions import privacy
from memory_app.client.sessions import state as sessions
from memory_app.client.sessions.uploads import upload_job

_DISTILL_SECONDS = 180  # the server may be asking a model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", help="its id; default: the latest in this checkout")


def run(arguments: Namespace) -> int:
    repository = current_repository()
    connection = connected(repository)
    state = sessions.find_session(repository, arguments.session)
    if privacy.is_private(state["id"], state["transcript"]):
        raise ClientError("That session is private, so the server has nothing to distill.")
    upload_job(connection, state)
    body = {"agent": state["agent"], "session": state["id"]}
    handoff = server.post(connection, "handoffs", body, _DISTILL_SECONDS)
    print(handoff["statement"])
    print(f"Approve it, and your next session on this branch gets it: {handoff['url']}")
    return 0
