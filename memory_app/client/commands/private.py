"""`memory private`."""

from argparse import ArgumentParser, Namespace

from memory_app.client.errors import ClientError, ServerRefused, Unreachable
from memory_app.client.home import Json
from memory_app.client.projects import connected, current_repository
from memory_app.client.sessions import privacy
from memory_app.client.sessions import state as sessions
from memory_app.client.sessions.uploads import erase
from memory_app.common.plurals import count


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", help="its id; default: the latest in this checkout")
    parser.add_argument("--status", action="store_true", help="only say whether it is private")


def run(arguments: Namespace) -> int:
    repository = current_repository()
    connection = connected(repository)
    state = sessions.find_session(repository, arguments.session)
    name = f"{state['agent']} session {state['id']}"
    if arguments.status:
        private = privacy.is_private(state["id"], state["transcript"])
        print(f"The {name} is {'private' if private else 'not private'}.")
        return 0
    try:
        answers = erase(connection, state)
    except (ServerRefused, Unreachable) as error:
        sessions.queue_upload(state)
        raise ClientError(
            f"{error} Nothing more of {name} will be sent. What was sent is still there, and "
            "will be erased when the server allows it."
        ) from None
    print(f"The {name} is private. {_confirmed(answers)}")
    return 0


def _confirmed(answers: list[Json]) -> str:
    if not all("erased" in answer for answer in answers):
        return "The server took the request, but is too old to say what it erased."
    events, quotes = (sum(answer[key] for answer in answers) for key in ("erased", "quotes_kept"))
    done = f"erased {count(events, 'event')}" if events else "holds none of its events"
    kept = f" Approved notes still hold {count(quotes, 'quote')} from it; ask a lead about those."
    return f"The server {done}.{kept * bool(quotes)}"
