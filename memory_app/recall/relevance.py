"""The notes that bear on what a session is doing: its task, its paths, or a command's error.

Notes that the context already holds are ranked too, and dropped only afterwards. Asking again
about the same work therefore brings nothing, and not the next best few.
"""

import math
from collections.abc import Collection, Iterable, Sequence

from memory_app.notes.models import Kind
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.fitting import Scored
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.items import Item, Scope
from memory_app.recall.models import Phrases, Reason
from memory_app.recall.selection import Selector
from memory_app.recall.vectors import embedder_if_ready
from memory_app.search.index import Hit, Quota
from memory_app.search.queries import is_short
from memory_app.text.embeddings import Vector

# How many notes one request may bring while the whole budget is free.
MOST_FOR_TASK = 15
MOST_FOR_PATHS = 8
MOST_FOR_ERROR = 3
MOST_FOR_ANY_TASK = 2
# The least fit that is worth sending. A path is evidence too, so less will do there.
TASK_FLOOR = 0.2
PATH_FLOOR = 0.1
FEW_IN_SCOPE = 3  # so few notes about a path are all meant for whoever works there
MERIT_BESIDE_FIT = 0.004  # merit decides only between notes that fit about equally
ERROR_KINDS = (Kind.INCIDENT, Kind.ENVIRONMENT, Kind.REJECTED)


def for_task(
    selector: Selector, prompts: Sequence[str], scopes: Collection[Scope], share: float
) -> list[Scored] | None:
    """For the latest prompt, in these scopes. None while the index is being built.

    `share` is how much of the session's budget is still free. Each task takes less than the one
    before, so that a long session's later tasks still get their best notes.
    """
    quotas = [Quota(math.ceil(MOST_FOR_TASK * share), TASK_FLOOR)]
    if nearby := selector.ordinary_notes(scopes):
        quotas.append(_path_quota(nearby, share))
    return _fitting(selector, _current_work(prompts), quotas, Reason.TASK)


def for_paths(selector: Selector, prompts: Sequence[str], share: float) -> list[Scored]:
    """The scoped notes that fit the work, when the selector's paths are first touched."""
    scopes = (selector.scopes or set()) - {()}
    nearby = selector.ordinary_notes(scopes)
    quota, found = _path_quota(nearby, share), None
    if len(nearby) > FEW_IN_SCOPE and prompts:
        found = _fitting(selector, _current_work(prompts), [quota], Reason.PATH)
    if found is None:
        best = sorted(nearby, key=lambda item: -item.standing)[: max(quota.limit, FEW_IN_SCOPE)]
        found = [Scored(item, Reason.PATH, item.merit) for item in best if selector.servable(item)]
    return found


def for_error(selector: Selector, error: str) -> list[Scored]:
    catalogue = selector.catalogue
    index = catalogue.part(NoteIndex).if_ready()
    with catalogue.lock:
        among = [pk for pk, item in catalogue.items.items() if item.kind in ERROR_KINDS]
    if index is None or not among:
        return []
    hidden = selector.hidden_from_tasks()
    hits = index.for_error(error, _vector(error), among, limit=MOST_FOR_ERROR, without=hidden)
    return _scored(selector, hits, Reason.ERROR)


def for_any_task(selector: Selector) -> list[Scored]:
    """Those that a model marked so, or else those that several people had to say."""
    catalogue = selector.catalogue
    items = catalogue.part(AnyTaskNotes).current()
    if not items:
        items = [item for item in selector.ordinary_notes([()]) if item.marks.people > 1]
    items = [item for item in items if selector.applies(item) and selector.stands(item)]
    best = sorted(items, key=lambda item: (-item.merit, item.note_pk))[:MOST_FOR_ANY_TASK]
    return [Scored(item, Reason.ANY_TASK, item.merit) for item in best if selector.servable(item)]


class AnyTaskNotes:
    """Read again only when the model has written more phrases."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._read_at: object = None
        self._marked: list[tuple[int, str]] = []

    def current(self) -> list[Item]:
        catalogue = self._catalogue
        if self._read_at != (stamp := (catalogue.stamp.phrases, catalogue.version)) and stamp[0]:
            rows = Phrases.objects.filter(note__project=catalogue.project, any_task=True)
            self._marked, self._read_at = list(rows.values_list("note", "fingerprint")), stamp
        return [
            item
            for note_pk, fingerprint in self._marked
            if (item := catalogue.items.get(note_pk))
            and item.fingerprint == fingerprint
            and item.is_ordinary
            and not item.paths
        ]


def _current_work(prompts: Sequence[str]) -> list[str]:
    """The latest prompt, and if that is short ("yes, go on"), the task that it continues."""
    *earlier, latest = prompts
    if not earlier or not is_short(latest):
        return [latest]
    return [latest, next((p for p in reversed(earlier) if not is_short(p)), earlier[0])]


def _path_quota(nearby: list[Item], share: float) -> Quota[int]:
    return Quota(math.ceil(MOST_FOR_PATHS * share), PATH_FLOOR, [item.note_pk for item in nearby])


def _fitting(
    selector: Selector, texts: list[str], quotas: list[Quota[int]], reason: Reason
) -> list[Scored] | None:
    index = selector.catalogue.part(NoteIndex).if_ready()
    if index is None:
        return None
    hidden = selector.hidden_from_tasks()
    if selector.scopes is not None and reason == Reason.TASK:
        with selector.catalogue.lock:
            items = selector.catalogue.items
            hidden.update(pk for pk, item in items.items() if item.paths not in selector.scopes)
    hits = (index.for_task(text, _vector(text), quotas, without=hidden) for text in texts)
    return _scored(selector, [hit for some in hits for hit in some], reason)


def _vector(text: str) -> Vector | None:
    model = embedder_if_ready()
    return model.embed(text) if model else None


def _scored(selector: Selector, hits: Iterable[Hit[int]], reason: Reason) -> list[Scored]:
    found = {
        item: Scored(item, reason, hit.score + MERIT_BESIDE_FIT * item.merit, hit.why)
        for hit in sorted(hits, key=lambda hit: hit.score)
        if (item := selector.catalogue.items.get(hit.key)) and selector.servable(item)
    }
    return sorted(found.values(), key=lambda scored: (-(scored.score or 0), scored.item.note_pk))
