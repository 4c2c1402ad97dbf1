"""`memory learn`: propose notes from what the repository's reviews, history and documents say."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import date
from pathlib import Path

from memory_app.client import server
from memory_app.client.checking.output import printable
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.learning.commits import commit_messages
from memory_app.client.learning.documents import Documents, documents
from memory_app.client.learning.reviews import review_threads
from memory_app.client.learning.sources import batches, characters
from memory_app.client.projects import connection_for, current_repository
from memory_app.client.settings import Connection
from memory_app.client.terminal import ask, progress
from memory_app.common.plurals import count

_NOUNS = {"reviews": "review thread", "history": "commit", "docs": "document"}
_MOST_PREVIEWED = 5000  # in one request
_SECONDS = 120


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="SOURCE")
    reviews = kinds.add_parser("reviews", help="review threads of merged pull or merge requests")
    reviews.add_argument("--forge", choices=["github", "gitlab"], help="by default, by the remote")
    reviews.add_argument("--api-url", metavar="URL", help="the address of the forge's REST API")
    history = kinds.add_parser("history", help="commit messages that give a reason, and reverts")
    docs = kinds.add_parser("docs", help="decision records and incident reports")
    docs.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    for each, limit, what in ((reviews, 200, "requests"), (history, 500, "commits")):
        each.add_argument(
            "--limit", type=_positive, default=limit, metavar="N", help=f"{what} (%(default)s)"
        )
        each.add_argument("--since", type=_day, default=None, metavar="YYYY-MM-DD")
        each.add_argument(
            "--ignore", action="append", default=[], metavar="NAME", help="a bot's account"
        )
    for each in (reviews, history, docs):
        each.add_argument("--dry-run", action="store_true", help="only show the preview")
        each.add_argument("-y", "--yes", action="store_true", help="upload without asking")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-01-31") from None


def run(arguments: Namespace) -> int:
    """The status is 1 if something could not be read, even though the rest was uploaded."""
    repository, kind = current_repository(), arguments.kind
    connection = connection_for(repository)
    about = server.post(connection, "sources/preview", {"sizes": {}})
    if kind != "docs" and not about["has_model"]:
        raise ClientError(
            f"Reading {_NOUNS[kind]}s needs a language model, and the server has none for the "
            f"team's material. An admin can choose one at {about['model_url']}"
        )
    ended: list[Json] = []
    if kind == "reviews":
        sources, whole = review_threads(repository, arguments)
    elif kind == "history":
        sources, whole = commit_messages(repository, about["default_branch"], arguments), True
    else:
        found = documents(repository, arguments.paths, has_model=about["has_model"])
        sources, ended, whole = found.sources, found.ended, found.whole
        _explain(found, about)
    new = _preview(connection, kind, sources, about)
    if (new or ended) and not arguments.dry_run and _agreed(connection, arguments):
        _upload(connection, kind, new, ended)
        print(f"The first review fills up as they are read: {about['review_url']}")
    return 0 if whole else 1


def _explain(found: Documents, about: Json) -> None:
    for reason in found.passed_over:
        print(printable(f"Passed over: {reason}."))
    if found.need_a_model:
        print(
            f"Passed over {count(found.need_a_model, 'document')}: all but an accepted decision "
            f"record needs a language model. An admin can choose one at {about['model_url']}"
        )


def _preview(connection: Connection, kind: str, sources: list[Json], about: Json) -> list[Json]:
    """Only digests and lengths are sent. The server says which it has not seen."""
    by_id = {each["id"]: each for each in sources}
    sizes = [(name, characters(each)) for name, each in by_id.items()]
    answers = [
        server.post(
            connection, "sources/preview", {"sizes": dict(sizes[at : at + _MOST_PREVIEWED])}
        )
        for at in range(0, len(sizes), _MOST_PREVIEWED)
    ]
    new = [by_id[name] for answer in answers for name in answer["new"]]
    for each in new[-10:]:
        first = each["posts"][0]
        opening = first["link"] if kind == "docs" else " ".join(first["text"].split())[:70]
        print(printable(f"  {each['title']}: {opening}"))
    if len(new) > 10:
        print(f"  and {len(new) - 10:,} more")
    print(f"{count(len(new), f'new {_NOUNS[kind]}')}; {len(by_id) - len(new):,} read before.")
    if new and about["has_model"]:
        tokens = sum(answer["tokens"] for answer in answers)
        print(f"Reading them will take about {tokens:,} tokens, under the server's daily cap.")
    elif new:
        print("Reading them will take 0 tokens, as no language model is set.")
    return new


def _agreed(connection: Connection, arguments: Namespace) -> bool:
    question = f"Upload to {connection.project} at {connection.url}, without secrets? [y/N] "
    if arguments.yes or ask(question, "Nothing was uploaded. Pass --yes.").lower() in ("y", "yes"):
        return True
    print("Nothing was uploaded.")
    return False


def _upload(connection: Connection, kind: str, sources: list[Json], ended: list[Json]) -> None:
    """The server keeps each source once, so an interrupted run is simply run again."""
    for batch in progress(list(batches(sources)), "Uploading"):
        server.post(connection, "sources", {"kind": kind, "sources": batch}, _SECONDS)
    print(f"Uploaded {count(len(sources), _NOUNS[kind])}.")
    if ended:
        answer = server.post(connection, "sources/ended", {"records": ended}, _SECONDS)
        for url in answer["proposed"]:
            print(f"A note's record no longer holds. Proposed to retire it: {url}")
