"""Storing review threads, commits and documents as a session, so that one pipeline reads both.

A source becomes a tool event with its title and context, then a human event for each post.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from memory_app.batches import BATCH, batches
from memory_app.capture.intake import store
from memory_app.capture.models import Event
from memory_app.teams.locks import lock_uploads
from memory_app.teams.models import Membership, Project
from memory_app.transcripts import events as transcript
from memory_app.transcripts.cleaning import clean_name
from memory_app.transcripts.records import digest


@dataclass(frozen=True)
class SourcePost:
    id: str
    author: str
    text: str
    at: datetime | None
    link: str


@dataclass(frozen=True)
class Source:
    id: str
    title: str
    context: str
    paths: list[str]
    posts: list[SourcePost]
    replaces: list[str]


def unseen_among(project: Project, ids: Sequence[str]) -> list[str]:
    """An erased event keeps its origin, so that what retention removed is not read twice."""
    events = Event.objects.filter(project=project).exclude(origin="")
    seen = {
        origin
        for batch in batches(ids)
        for origin in events.filter(origin__in=batch).values_list("origin", flat=True)
    }
    return [name for name in ids if name not in seen]


@transaction.atomic
def store_sources(member: Membership, kind: str, sources: Sequence[Source]) -> int:
    """Returns how many were new. No worker sees the session before it has its bylines."""
    lock_uploads(member.project_id)
    unseen = set(unseen_among(member.project, [source.id for source in sources]))
    new = [source for source in sources if source.id in unseen]
    if not new:
        return 0
    events = [event for source in new for event in _events(kind, source)]
    name = digest(" ".join(source.id for source in new))
    upload = transcript.Session(kind, name, ended=True, events=events)
    session = store(member, upload, backfill=True, source=kind).session
    bylines = {post.id: _byline(source, post) for source in new for post in source.posts}
    posts = list(session.events.filter(role=Event.Role.HUMAN).only("external_id"))
    for event in posts:
        event.byline = bylines[event.external_id]
    Event.objects.bulk_update(posts, ["byline"], BATCH)
    return len(new)


def _events(kind: str, source: Source) -> Iterator[transcript.Event]:
    about = f"{source.title}\n{source.context}".strip()
    paths = tuple(source.paths)
    yield transcript.Event(source.id, "tool", about, origin=source.id, tool=kind, paths=paths)
    for post in source.posts:
        at = post.at.isoformat() if post.at else None
        yield transcript.Event(post.id, "human", post.text, at, origin=post.id)


def _byline(source: Source, post: SourcePost) -> dict[str, object]:
    fields = {
        "author": clean_name(post.author, 100),
        "link": clean_name(post.link, 500),
        "replaces": [clean_name(path, 500) for path in source.replaces],
    }
    return {name: value for name, value in fields.items() if value}
