"""`memory search`."""

from argparse import ArgumentParser, Namespace

from memory_app.client import server
from memory_app.client.errors import ClientError
from memory_app.client.outgoing import outgoing
from memory_app.client.projects import connection_for, current_repository
from memory_app.client.sessions.privacy import refuse_for_private_agent


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", help="words, a path or an error message")
    parser.add_argument("--limit", type=int, default=10, help="default: %(default)s")


def run(arguments: Namespace) -> int:
    query = {"q": outgoing(" ".join(arguments.words)), "limit": arguments.limit}
    if not query["q"]:
        raise ClientError("Give some words to search for.")
    repository = current_repository()
    refuse_for_private_agent(repository)
    answer = server.get(
        connection_for(repository), "search", {**query, "branch": repository.branch}
    )
    for item in answer["items"]:
        print(item["line"])
        if item.get("why"):
            print(f"  ({item['why']})")
    if not answer["items"]:
        others = ", ".join(answer.get("suggestions") or [])
        print("No note matches." + (f" Try: {others}." if others else ""))
    return 0
