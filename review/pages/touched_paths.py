"""The repository as far as the server knows it: the paths that recent sessions have touched."""

from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

from django.db.models import Q, QuerySet

from memory_app.capture.models import Event
from memory_app.recall.entities import same_thing
from memory_app.teams.models import Project
from memory_app.text.entities import Mention, mentions

RECENT_SESSIONS = 40
MOST_EVENTS = 300
MOST_SUGGESTIONS = 30
MOST_NAMES = 6
MOST_PLACES = 3


def suggestions(project: Project, typed: str = "") -> list[str]:
    """Folders, as globs, and files whose path holds the typed text. The most touched come first."""
    typed = typed.rstrip("*").lower()
    events = _events(project)
    if typed and typed.isascii():  # SQLite stores other characters escaped
        events = events.filter(paths__icontains=typed)
    counts: Counter[str] = Counter()
    for paths in events.values_list("paths", flat=True)[:MOST_EVENTS]:
        for path in filter(_in_repository, paths):
            folders = reversed(PurePosixPath(path).parents[:-1])
            counts.update([*(f"{folder}/**" for folder in folders), path])
    found = [glob for glob, _ in counts.most_common() if typed in glob.lower()]
    return [f'"{glob}"' if " " in glob else glob for glob in found[:MOST_SUGGESTIONS]]


def whereabouts(project: Project, text: str, sessions: Collection[int]) -> dict[str, list[str]]:
    """The paths of the files and symbols that the text names, in these sessions or recent ones."""
    named = [each for each in mentions(text) if each.kind in ("file", "symbol")][:MOST_NAMES]
    if not named:
        return {}
    wanted = Q()
    for each in named:
        is_file = each.kind == "file"
        wanted |= (
            Q(paths__icontains=each.key.strip("/")) if is_file else Q(text__contains=each.text)
        )
    events = _events(project, sessions).filter(wanted).values_list("paths", "text")[:MOST_EVENTS]
    found = {each.text: _places(each, list(events)) for each in named}
    return {name: places for name, places in found.items() if places and places != [name]}


def _places(named: Mention, events: Collection[tuple[list[str], str]]) -> list[str]:
    places: Counter[str] = Counter()
    for paths, text in events:
        inside = list(filter(_in_repository, paths))
        if named.kind == "file":
            places.update(path for path in inside if same_thing(path.lower(), named.key.lower()))
        elif len(paths) == 1 and named.text in text:  # of several files, any might hold it
            places.update(inside)
    return [path for path, _ in places.most_common(MOST_PLACES)]


def _events(project: Project, sessions: Collection[int] = ()) -> QuerySet[Event]:
    recent = project.sessions.order_by("-id").values("pk")[:RECENT_SESSIONS]
    events = Event.objects.filter(Q(session__in=recent) | Q(session__in=sessions))
    return events.exclude(paths=[]).order_by("-id")


def _in_repository(path: str) -> bool:
    return not path.startswith(("/", "~", "..")) and path[1:2] != ":"
