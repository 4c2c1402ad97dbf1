"""`memory private`."""

from argparse import ArgumentParser, Namespace

from memory_app.client.errors import ClientError, Unreachable
from memory_app.client.projects import connected, current_repository
from memory_app.client.sessions import state as sessions
from memory_app.client.sessions.uploads import erase


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", help="its id; default: the latest in this checkout")


def run(arguments: Namespace) -> int:
    repository = current_repository()
    connection = connected(repository)
    state = sessions.find_session(repository, arguments.session)
    name = f"{state['agent']} session {state['id']}"
    try:
        erase(connection, state["agent"], state["id"])
    except Unreachable as error:
        sessions.queue_upload(state)
        raise ClientError(
            f"{error} Nothing more of {name} will be sent, and what was sent will be erased "
            "when the server is back."
        ) from None
    print(f"The {name} is private. What had been uploaded is erased.")
    return 0
