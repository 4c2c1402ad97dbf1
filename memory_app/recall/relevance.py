"""The notes that bear on what a session is doing: its task, its paths, or a command's error.

Notes that the context already holds are ranked too, and dropped only afterwards. Asking again
about the same work therefore brings nothing, and not the next best few.
"""

import math
from collections.abc import Iterable, Sequence

from memory_app.notes.models import Kind
from memory_app.recall.catalogue import Catalogue
from memory_app.recall.fitting import Scored
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.items import Item
from memory_app.recall.models import Phrases, Reason
from memory_app.recall.selection import Selector
from memory_app.recall.vectors import embedder_if_ready
from memory_app.search.index import Hit, Quota
from memory_app.search.queries import length
from memory_app.text.embeddings import Vector

# How many notes one request may bring while the whole budget is free.
MOST_FOR_TASK = 20
MOST_FOR_PATHS = 13
MOST_FOR_ERROR = 3
MOST_FOR_ANY_TASK = 2
LOOKED_AT = 20  # of the notes in best standing, for those that several people said
# The least fit that is worth sending. A path is evidence too, so less will do there.
TASK_FLOOR = 0.03
SHARE_OF_BEST = 0.1
PATH_FLOOR = 0.02
PATH_LEEWAY = 0.2
SCOPED_CAN_WAIT = 0.08  # a prompt counts this against a scoped note, which a touch will bring
FLOOR_RISE = 0.3  # by the time that the budget is used up
# Nearly every text shares a word with some note, so the floors count only once two notes fit
# clearly. A greeting must not pass for a task, and a caller that names a task wants an answer.
CLEAR_FIT = 0.38
CLEAR_FIT_IF_SHORT = 0.56
CLEAR_FIT_IF_ASKED = 0.2
SHORT = 3.5  # words, not counting stop words
MAY_CONTINUE = 6  # a prompt of so few may only carry on the one before
FEW_IN_SCOPE = 3  # so few notes about a path are all meant for whoever works there
MERIT_BESIDE_FIT = 0.004  # merit decides only between notes that fit about equally
ERROR_KINDS = (Kind.INCIDENT, Kind.ENVIRONMENT, Kind.REJECTED)


def for_task(
    selector: Selector,
    prompts: Sequence[str],
    paths: Sequence[str],
    share: float,
    *,
    asked: bool = False,
) -> list[Scored] | None:
    """For the latest prompt, and these paths. None while the index is being built.

    `share` is how much of the session's budget is still free. Each task takes less than the one
    before, so that a long session's later tasks still get their best notes.
    """
    limit, floor = math.ceil(MOST_FOR_TASK * share), TASK_FLOOR + FLOOR_RISE * (1 - share)
    less = 0 if asked else SCOPED_CAN_WAIT
    quotas: list[Quota[int]] = [Quota(limit, floor, share_of_best=SHARE_OF_BEST, scoped_less=less)]
    if nearby := selector.ordinary_notes(selector.scopes_of(paths)):
        quotas.append(_path_quota(nearby, paths, share))
    return _fitting(selector, _current_work(prompts), quotas, Reason.TASK, asked=asked)


def for_paths(
    selector: Selector,
    prompts: Sequence[str],
    new: Sequence[str],
    paths: Sequence[str],
    share: float,
) -> list[Scored]:
    """The scoped notes that fit the work, when it reaches the `new` ones of its paths."""
    quota = _path_quota(selector.ordinary_notes(selector.scopes_of(paths)), paths, share)
    reached = selector.ordinary_notes(selector.scopes_of(new))
    found = _fitting(selector, _current_work(prompts), [quota], Reason.PATH) if prompts else None
    if found is None or len(reached) <= FEW_IN_SCOPE:
        best = sorted(reached, key=lambda item: -item.base_rank)[: max(quota.limit, FEW_IN_SCOPE)]
        whole = [Scored(item, Reason.PATH, item.merit) for item in best if selector.servable(item)]
        return [*(found or ()), *whole]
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
        items = [item for item in selector.best_unscoped(LOOKED_AT) if item.marks.people > 1]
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
    if not earlier or length(latest) > MAY_CONTINUE:
        return [latest]
    tasks = [prompt for prompt in earlier if length(prompt) > MAY_CONTINUE]
    return [latest, tasks[-1] if tasks else max(earlier, key=length)]


def _path_quota(nearby: list[Item], paths: Sequence[str], share: float) -> Quota[int]:
    share = min(2.5 * share, 1)  # the task's own prompt has just had its part of the budget
    limit, floor = math.ceil(MOST_FOR_PATHS * share), PATH_FLOOR + FLOOR_RISE * (1 - share)
    return Quota(limit, floor, [item.note_pk for item in nearby], paths, PATH_LEEWAY)


def _fitting(
    selector: Selector,
    texts: list[str],
    quotas: list[Quota[int]],
    reason: Reason,
    *,
    asked: bool = False,
) -> list[Scored] | None:
    index = selector.catalogue.part(NoteIndex).if_ready()
    if index is None:
        return None
    hidden = selector.hidden_from_tasks()
    if selector.scopes is not None and reason == Reason.TASK:
        with selector.catalogue.lock:
            items = selector.catalogue.items
            hidden.update(pk for pk, item in items.items() if item.paths not in selector.scopes)
    hits = []
    for text in texts:
        short = not asked and length(text) <= SHORT
        clear_fit = CLEAR_FIT_IF_ASKED if asked else CLEAR_FIT_IF_SHORT if short else CLEAR_FIT
        # The words of the session's paths must not answer a greeting, so it has one quota.
        own = quotas[:1] if short else quotas
        hits += index.for_task(text, _vector(text), own, clear_fit=clear_fit, without=hidden)
    return _scored(selector, hits, reason)


def _vector(text: str) -> Vector | None:
    model = embedder_if_ready()
    return model.embed(text) if model else None


def _scored(selector: Selector, hits: Iterable[Hit[int]], reason: Reason) -> list[Scored]:
    found = {
        item: Scored(item, reason, hit.score + MERIT_BESIDE_FIT * item.merit, hit.explain)
        for hit in sorted(hits, key=lambda hit: hit.score)
        if (item := selector.catalogue.items.get(hit.key)) and selector.servable(item)
    }
    return sorted(found.values(), key=lambda scored: (-(scored.score or 0), scored.item.note_pk))
