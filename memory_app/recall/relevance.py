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
from memory_app.recall.items import Item
from memory_app.recall.models import Phrases, Reason
from memory_app.recall.selection import Selector
from memory_app.recall.vectors import embedder_if_ready
from memory_app.search.index import ClearFit, ClearFits, Hit, Quota
from memory_app.search.queries import length
from memory_app.text.embeddings import Vector

# How many notes one request may bring while the whole budget is free.
MOST_FOR_TASK = 20
MOST_FOR_PATHS = 13
MOST_FOR_ERROR = 3
MOST_FOR_ANY_TASK = 2
LOOKED_AT = 20  # how many of the best notes are checked for ones that several people said
# The least fit that is worth sending. A path is evidence too, so less will do there.
TASK_FLOOR = 0.055
SHARE_OF_BEST = 0.1
PATH_FLOOR = 0.02
PATH_LEEWAY = 0.2
# Taken off a scoped note's score at a prompt, since touching its paths will bring it anyway.
SCOPED_CAN_WAIT = 0.08
FLOOR_RISE = 0.6  # by the time that the budget is used up; slowly at first
# Nearly every text shares a word with some note, but two seldom fit by chance. A greeting must not
# pass for a task, and a caller that names a task wants an answer.
CLEAR_FIT = ClearFits(ClearFit(0.38, 0.32), with_phrases=ClearFit(0.55, 0.425))
CLEAR_FIT_IF_SHORT = ClearFits(ClearFit(0.56, 0.5), with_phrases=ClearFit(0.61, 0.58))
CLEAR_FIT_IF_ASKED = ClearFits(ClearFit(0.2, 0.14), with_phrases=ClearFit(0.25, 0.2))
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
    before, and the rest of its notes are marked as held back.
    """
    less = 0 if asked else SCOPED_CAN_WAIT
    anywhere: Quota[int] = Quota(
        MOST_FOR_TASK, TASK_FLOOR, share_of_best=SHARE_OF_BEST, scoped_less=less
    )
    latest, *continued = _current_work(prompts)
    with_paths = [anywhere]
    if (asked or continued) and (nearby := selector.ordinary_notes(selector.scopes_of(paths))):
        with_paths.append(_path_quota(nearby, paths))
    # The paths belong to the work so far. Their words would bring notes for a new task or "hello".
    searches = [(latest, with_paths if asked else [anywhere])]
    searches += [(text, with_paths if length(text) > SHORT else [anywhere]) for text in continued]
    return _fitting(selector, searches, Reason.TASK, share, asked=asked)


def for_paths(
    selector: Selector,
    prompts: Sequence[str],
    new: Sequence[str],
    paths: Sequence[str],
    share: float,
) -> list[Scored]:
    """The scoped notes that fit the work, when it reaches the `new` ones of its paths."""
    quota = _path_quota(selector.ordinary_notes(selector.scopes_of(paths)), paths)
    reached = selector.ordinary_notes(selector.scopes_of(new))
    found = None
    if prompts:
        searches = [(text, [quota]) for text in _current_work(prompts)]
        found = _fitting(selector, searches, Reason.PATH, share)
    if found is None or len(reached) <= FEW_IN_SCOPE:
        limit, _ = _ration(quota, share)
        best = sorted(reached, key=lambda item: -item.base_rank)[: max(limit, FEW_IN_SCOPE)]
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
    # A prompt of middling length may be a task or chatter, so the last long one counts as well.
    tasks = [[each for each in earlier if length(each) > words] for words in (SHORT, MAY_CONTINUE)]
    continued = [found[-1] for found in tasks if found] or [max(earlier, key=length)]
    return [latest, *dict.fromkeys(continued)]


def _path_quota(nearby: list[Item], paths: Sequence[str]) -> Quota[int]:
    return Quota(MOST_FOR_PATHS, PATH_FLOOR, {item.note_pk for item in nearby}, paths, PATH_LEEWAY)


def _ration(quota: Quota[int], share: float) -> tuple[int, float]:
    """The quota's limit and floor while only `share` of the budget is free."""
    if quota.among is not None:
        share = min(2.5 * share, 1)  # the task's own prompt has just had its part of the budget
    return math.ceil(quota.limit * share), quota.floor + FLOOR_RISE * (1 - share) ** 2


def _afforded(hits: list[Hit[int]], quota: Quota[int], share: float) -> list[int]:
    limit, floor = _ration(quota, share)
    own = [hit for hit in hits if quota.among is None or hit.key in quota.among]
    return [hit.key for hit in own[:limit] if hit.score > floor]


def _fitting(
    selector: Selector,
    searches: list[tuple[str, list[Quota[int]]]],
    reason: Reason,
    share: float,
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
    hits: list[Hit[int]] = []
    afforded: set[int] = set()
    for text, quotas in searches:
        unasked = CLEAR_FIT_IF_SHORT if length(text) <= SHORT else CLEAR_FIT
        fits = CLEAR_FIT_IF_ASKED if asked else unasked
        found = index.for_task(text, _vector(text), quotas, clear_fits=fits, without=hidden)
        hits += found
        if share < 1:
            afforded.update(key for quota in quotas for key in _afforded(found, quota, share))
    held_back = {hit.key for hit in hits} - afforded if share < 1 else ()
    return _scored(selector, hits, reason, held_back)


def _vector(text: str) -> Vector | None:
    model = embedder_if_ready()
    return model.embed(text) if model else None


def _scored(
    selector: Selector, hits: Iterable[Hit[int]], reason: Reason, held_back: Collection[int] = ()
) -> list[Scored]:
    found = {
        item: Scored(
            item,
            reason,
            hit.score + MERIT_BESIDE_FIT * item.merit,
            hit.explain,
            hit.key in held_back,
        )
        for hit in sorted(hits, key=lambda hit: hit.score)
        if (item := selector.catalogue.items.get(hit.key)) and selector.servable(item)
    }
    return sorted(found.values(), key=lambda scored: (-(scored.score or 0), scored.item.note_pk))
