"""Search for agents: active notes and, on request and labelled, history and past sessions."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.utils import timezone

from memory_app.notes.models import Note
from memory_app.recall import receipts
from memory_app.recall.catalogue import Catalogue, catalogue_of, version_at
from memory_app.recall.entities import mentioning
from memory_app.recall.fitting import File, Scored
from memory_app.recall.indexes import NoteIndex, QueryIndex, document_of
from memory_app.recall.items import Item, load_words
from memory_app.recall.lines import note_line
from memory_app.recall.links import Graph
from memory_app.recall.models import Moment, Reason
from memory_app.recall.receipts import Caller
from memory_app.recall.selection import Selector
from memory_app.recall.transcripts import find_passages, readable_events
from memory_app.recall.vectors import query_vector
from memory_app.search.index import Hit
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line

NOTE_ID = re.compile(r"\bn-[0-9a-z]{8}\b")
MOST_IDS = 50
SEEDS = 3
MOST_LINKED = 3
MOST_DIGESTS = 3
PASSAGES_PER_DIGEST = 2


@dataclass(frozen=True)
class Found:
    id: str
    statement: str
    line: str  # as an agent reads it, with any label
    why: str
    status: str = "active"  # or superseded, archived, expired; "unreviewed" for a session
    kind: str = ""
    topic: str = ""


@dataclass(frozen=True)
class Results:
    items: list[Found]
    suggestions: list[str]  # other words, when nothing was found

    def as_json(self) -> dict[str, Any]:
        return {"items": [vars(found) for found in self.items], "suggestions": self.suggestions}


def search(
    member: Membership,
    caller: Caller,
    query: str,
    *,
    limit: int = 10,
    entity: str = "",
    as_of: datetime | None = None,
    history: bool = False,
    sessions: bool = False,
) -> Results:
    project = member.project
    catalogue = catalogue_of(project, version_at(project, as_of) if as_of else None)
    selector = Selector(catalogue, as_of or timezone.now(), caller.branch, member.user_id)
    index, hidden = catalogue.part(NoteIndex).current(), selector.hidden()
    only = set(mentioning(project, entity).values_list("pk", flat=True)) if entity else None
    hits = index.search(query, query_vector(query), limit=limit, only=only, without=hidden)
    named = [
        h for h in hits_by_id(query) if h.key not in hidden and (only is None or h.key in only)
    ]
    notes = _scored(catalogue, [*named, *hits])
    if only is None:
        notes = _with_linked(selector, notes, hidden)
    notes = _one_side(selector, notes)[:limit]
    _record(member, caller, selector, notes)
    found = [_found(scored.item, scored.match) for scored in notes]
    if history:
        found += _history(selector, query, limit)
    if sessions:
        found += _digests(member, query)
    return Results(found, [] if found else index.suggestions(query, only=only, without=hidden))


def fetch_notes(member: Membership, caller: Caller, ids: Sequence[str]) -> list[Item]:
    """Those of these notes that the caller may be served now, in the order asked for."""
    catalogue = catalogue_of(member.project)
    selector = Selector(catalogue, timezone.now(), caller.branch, member.user_id)
    pks = dict(Note.objects.filter(public_id__in=map(one_line, ids)).values_list("public_id", "pk"))
    items = (catalogue.items.get(pks.get(note_id, 0)) for note_id in dict.fromkeys(ids))
    notes = [Scored(item, Reason.ASKED) for item in items if item and selector.applies(item)]
    notes = _one_side(selector, [s for s in notes if s.item.note_pk not in catalogue.overruled])
    _record(member, caller, selector, notes)
    return [scored.item for scored in notes]


def _found(item: Item, why: str) -> Found:
    return Found(item.id, item.statement, item.line, why, kind=item.kind, topic=item.topic)


def _record(member: Membership, caller: Caller, selector: Selector, notes: list[Scored]) -> None:
    load_words(scored.item for scored in notes)
    if notes:
        receipts.record(member, caller, Moment.SEARCH, File("", notes), selector)


def hits_by_id(query: str) -> list[Hit[int]]:
    """The notes whose ids were pasted, of any project and status: filter them."""
    ids = NOTE_ID.findall(query.lower())[:MOST_IDS]
    named = Note.objects.filter(public_id__in=ids).order_by("pk") if ids else ()
    return [Hit(note.pk, 1, lambda: "its id") for note in named]


def _scored(catalogue: Catalogue, hits: list[Hit[int]]) -> list[Scored]:
    best = {hit.key: hit for hit in reversed(hits)}
    return [
        Scored(item, Reason.ASKED, hit.score, hit.explain)
        for hit in hits
        if best[hit.key] is hit and (item := catalogue.items.get(hit.key))
    ]


def _with_linked(selector: Selector, notes: list[Scored], hidden: Collection[int]) -> list[Scored]:
    """A few notes that the best hits lead to, each placed by what is left of that hit's score."""
    catalogue = selector.catalogue
    direct = {scored.item.note_pk: scored for scored in notes}
    seeds = {scored.item.note_pk: scored.score or 0 for scored in notes[:SEEDS]}
    linked = [
        Scored(
            item,
            Reason.ASKED,
            way.score,
            partial(str, f"linked to {direct[way.seed].item.id}: {', then '.join(way.route)}"),
        )
        for pk, way in catalogue.part(Graph).reach(seeds).items()
        if (item := catalogue.items.get(pk))
        and pk not in hidden
        and selector.applies(item)
        and (pk not in direct or way.score > (direct[pk].score or 0))
    ]
    linked.sort(key=lambda scored: (-(scored.score or 0), scored.item.note_pk))
    for scored in linked[:MOST_LINKED]:
        hit = direct.get(scored.item.note_pk)
        why = f"{hit.match}; {scored.match}" if hit else scored.match
        direct[scored.item.note_pk] = scored._replace(explain=partial(str, why))
    return sorted(direct.values(), key=lambda scored: -(scored.score or 0))


def _one_side(selector: Selector, notes: list[Scored]) -> list[Scored]:
    """Where a note has lost a known conflict, the note that won takes its place."""
    kept: dict[Item, Scored] = {}
    for scored in notes:
        loser, item = scored.item, scored.item
        while winner := selector.outranked_by(item):
            item = winner
        if item is not loser:
            why = f"contradicts {loser.id}, which matched"
            scored = scored._replace(item=item, explain=partial(str, why))
        if item.note_pk not in selector.catalogue.overruled:
            kept.setdefault(item, scored)
    return list(kept.values())


def former_notes(catalogue: Catalogue) -> QueryIndex:
    statuses = [status for status in Note.Status.values if status != Note.Status.ACTIVE]
    rows = Note.objects.filter(project=catalogue.project, status__in=statuses)
    return QueryIndex(rows.select_related("revision"), "version", lambda n: document_of(n.revision))


def _history(selector: Selector, query: str, limit: int) -> list[Found]:
    catalogue, vector = selector.catalogue, query_vector(query)
    with catalogue.lock:
        catalogue.set_clock(selector.now)
        expired = {pk for pk in catalogue.expired if not catalogue.items[pk].shared_in}
    former = catalogue.part(former_notes).current()
    hits = [hit for hit in hits_by_id(query) if hit.key in former or hit.key in expired]
    hits += former.search(query, vector, limit=2 * limit)
    hits += catalogue.part(NoteIndex).current().search(query, vector, limit=limit, only=expired)
    notes = (
        Note.objects.exclude(status=Note.Status.SUSPENDED)
        .filter(revision__branch__in=["", selector.branch], created_at__lte=selector.now)
        .select_related("revision", "successor")
        .in_bulk([hit.key for hit in hits if hit.key in expired or hit.key not in catalogue.items])
    )
    return [
        _former(note, hit.why)
        for hit in sorted(hits, key=lambda hit: -hit.score)
        if (note := notes.pop(hit.key, None))
        and note.revision.developer_id in (None, selector.developer_pk)
    ][:limit]


def _former(note: Note, why: str) -> Found:
    status = "expired" if note.is_active else note.status
    label = f"History, not current ({status}{f' by {note.successor}' if note.successor else ''}):"
    revision = note.revision
    line = note_line(note.public_id, revision).replace("] ", f"] {label} ", 1)
    return Found(
        note.public_id, revision.statement, line, why, status, revision.kind, revision.topic
    )


def _digests(member: Membership, query: str) -> list[Found]:
    """What the developer and their agent said. Anyone may have written a tool's output."""
    said_in_turns = readable_events(member, own_only=True).exclude(role="tool")
    by_session = defaultdict(list)
    for passage in find_passages(said_in_turns, query, 50):
        by_session[passage.event.session].append(passage)
    digests = []
    for session, passages in list(by_session.items())[:MOST_DIGESTS]:
        shown = passages[:PASSAGES_PER_DIGEST][::-1]
        said = one_line(" ".join(f'{p.event.role}: "{p.text}"' for p in shown))
        when = shown[0].event.at or session.created_at
        line = f"- [{session.public_id}] Unreviewed, from your session of {when:%Y-%m-%d}: {said}"
        digests.append(
            Found(session.public_id, said, line, "words in the transcript", "unreviewed")
        )
    return digests
