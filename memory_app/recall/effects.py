"""What publishing a draft would do to the full file, as a caller that asks only once gets it."""

from collections.abc import Collection
from dataclasses import dataclass

from django.utils import timezone

from memory_app.notes.models import Delivery, Note, Revision
from memory_app.recall.catalogue import catalogue_of
from memory_app.recall.fitting import Room, Scored, Shortlist, fit
from memory_app.recall.items import Item, Marks, load_words
from memory_app.recall.models import Reason
from memory_app.recall.scope_lists import PATH_FIT, plain_start
from memory_app.recall.selection import Selector
from memory_app.teams.models import Project
from memory_app.text.strings import estimate_tokens

NEW_ID = "new"


@dataclass(frozen=True)
class Effect:
    added: list[str]
    removed: list[str]
    displaced: list[str]  # lines that no longer fit
    served: bool  # if not, a hooked session still gets it when it fits, unless it is search-only
    search_only: bool
    tokens: int
    budget: int


def effect_of(project: Project, draft: Revision, *, replacing: Collection[Note] = ()) -> Effect:
    """For a session in the draft's own scope."""
    catalogue, now = catalogue_of(project), timezone.now()
    folders = ["/".join(plain_start(glob)) for glob in draft.paths]
    branch = draft.branch or project.default_branch
    room = Room(project.budget)
    before = Selector(catalogue, now, branch, draft.developer_id, folders).at_start(room.free)
    gone = [item for note in replacing if (item := catalogue.items.get(note.pk))]
    new, search_only = _as_item(draft, Marks(now)), draft.delivery == Delivery.SEARCH
    if new.is_handoff and not (search_only or new.always_served):  # only the latest is sent
        gone += [scored.item for scored in before.handoff if scored.item not in gone]
    load_words(gone)
    after = _with(before, new, gone)
    old_file, new_file = (fit(project.slug, each, room) for each in (before, after))
    kept = {scored.item for scored in new_file.notes}
    return Effect(
        added=[new.line.replace(new.id, NEW_ID, 1)],
        removed=[item.line for item in gone],
        displaced=[s.item.line for s in old_file.notes if s.item not in {*kept, *gone}],
        served=new in kept,
        search_only=search_only,
        tokens=estimate_tokens(new_file.text),
        budget=project.budget,
    )


def _as_item(draft: Revision, marks: Marks) -> Item:
    item = Item(
        note_pk=0,
        id="n-00000000",
        revision_pk=0,
        number=1,
        kind=draft.kind,
        delivery=draft.delivery,
        pinned=draft.pinned,
        branch=draft.branch,
        developer_pk=draft.developer_id,
        expires_at=draft.expires_at,
        confidence=draft.confidence,
        fingerprint=draft.fingerprint,
        topic=draft.topic,
        paths=tuple(draft.paths),
        shared_in=False,
        marks=marks,
    )
    item.set_words(draft)
    return item


def _with(before: Shortlist, new: Item, gone: list[Item]) -> Shortlist:
    fixed, handoff, ranked = (
        [scored for scored in group if scored.item not in gone]
        for group in (before.fixed, before.handoff, before.ranked)
    )
    if new.always_served:
        fixed.append(Scored(new, Reason.RULE))
    elif new.delivery != Delivery.SEARCH and new.is_handoff:
        handoff = [Scored(new, Reason.HANDOFF)]
    elif new.delivery != Delivery.SEARCH:
        ranked.insert(0, Scored(new, Reason.STANDING, new.merit + PATH_FIT * bool(new.paths)))
        ranked.sort(key=lambda scored: -(scored.score or 0))
    return Shortlist(fixed, handoff, ranked, before.unlisted)
