"""What every reader gives: a source, as `POST sources` takes it, with its secrets removed."""

from collections.abc import Iterator, Sequence

from memory_app.client.home import Json
from memory_app.client.outgoing import outgoing
from memory_app.transcripts.records import digest

MOST_PATHS = 10
MOST_POSTS = 50
_MOST_SOURCES = 40  # in one upload, which is one session and may add as many cards
_MOST_CHARACTERS = 40_000  # likewise, so that a model reads it in one call


def post(key: str, author: str, text: str, at: str | None, link: str) -> Json:
    """One person's words: a comment, a commit message or a document. `key` never changes."""
    return {
        "id": digest(key),
        "author": outgoing(author)[:100],
        "text": outgoing(text),
        "at": at,
        "link": link[:500],
    }


def source(title: str, posts: Sequence[Json], context: str = "", paths: Sequence[str] = ()) -> Json:
    """`context` is nobody's words, such as the lines that a review thread is about."""
    kept = posts[:MOST_POSTS]
    return {
        "id": digest(" ".join(each["id"] for each in kept) + " source"),
        "title": outgoing(title)[:300],
        "context": outgoing(context),
        "paths": [path[:500] for path in paths[:MOST_PATHS]],
        "posts": kept,
    }


def characters(each: Json) -> int:
    texts = [each["title"], each["context"], *each["paths"], *(p["text"] for p in each["posts"])]
    return sum(map(len, texts))


def batches(sources: list[Json]) -> Iterator[list[Json]]:
    batch: list[Json] = []
    for each in sources:
        size = sum(map(characters, [*batch, each]))
        if batch and (len(batch) == _MOST_SOURCES or size > _MOST_CHARACTERS):
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch
