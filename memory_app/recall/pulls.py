"""Serving the memory file."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from memory_app.recall import receipts
from memory_app.recall.catalogue import (
    Catalogue,
    PastCatalogue,
    as_published,
    catalogue_of,
    version_at,
)
from memory_app.recall.composing import Held, PullOptions, compose, is_too_much, lean_start
from memory_app.recall.fitting import File, Room, Scored
from memory_app.recall.guards import Guards
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.items import Item
from memory_app.recall.lines import RESUMED
from memory_app.recall.models import Moment
from memory_app.recall.notices import notices_for
from memory_app.recall.receipts import Caller
from memory_app.recall.selection import Selector
from memory_app.recall.vectors import embedder
from memory_app.side_writes import try_write
from memory_app.teams.models import Membership
from memory_app.text.strings import estimate_tokens

__all__ = ["Held", "Memory", "PullOptions", "preview", "pull"]

LAST_PULL_PRECISION = timedelta(minutes=1)  # so that a busy agent costs no further write
FEWEST_BYTES = 200


@dataclass(frozen=True)
class Memory:
    file: File
    budget: int
    selector: Selector
    globs: list[str]
    full_file: File | None = None  # beside a lean start, for the hook's cache
    notices: str = ""

    @property
    def version(self) -> int:
        return self.selector.catalogue.version

    @property
    def text(self) -> str:
        return self.file.text

    @property
    def items(self) -> list[Item]:
        return [scored.item for scored in self.file.notes]

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    def as_json(self) -> dict[str, Any]:
        answer = _as_json(self.file)
        answer.update(version=self.version, globs=self.globs, notices=self.notices)
        answer["guards"] = self.selector.catalogue.part(Guards).stamp()
        # Only if some were sent: a hook must not keep asking for a rule that no answer can hold.
        if _has_rule_or_pin(self.file.cut) and _has_rule_or_pin(self.file.notes):
            answer["unfinished"] = True
        return answer | {"offline": _as_json(self.full_file)} if self.full_file else answer


def _has_rule_or_pin(notes: list[Scored]) -> bool:
    return any(scored.item.always_served for scored in notes)


def _as_json(file: File) -> dict[str, Any]:
    items = [scored.item for scored in file.notes]
    ends = [item.expires_at for item in items if item.expires_at]
    return {
        "text": file.text,
        "expires_at": min(ends).isoformat() if ends else None,
        "notes": [_described(item) for item in items],
        "left_out": file.left_out,
    }


def _described(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "revision": item.number,
        "statement": item.statement,
        "kind": item.kind,
        "topic": item.topic,
        "paths": item.paths,
        "rule": item.is_rule,
    }


def pull(member: Membership, caller: Caller, options: PullOptions) -> Memory:
    """Serve an agent: this leaves a receipt, and uses up any notices."""
    catalogue, at_start = _catalogue(member, options), options.moment == Moment.START
    receipts.take_back(member, caller.session, options.lost)
    notices = ""
    if not (options.as_of or options.for_repository or options.unconfirmed or caller.sub_agent):
        notices = notices_for(catalogue, member, caller, at_start=at_start, retell=options.retell)
    if notices and options.max_bytes:
        options = replace(
            options, max_bytes=max(options.max_bytes - len(notices.encode()), FEWEST_BYTES)
        )
    held = options.held or Held()
    if not options.held and options.moment not in (Moment.START, Moment.NOTICES):
        held = Held(receipts.sent_in_context(member, caller))
    memory = _memory(catalogue, member, caller, options, held)
    if at_start:  # a hook prints nothing for a resumed session that lacks no note
        leaves_receipt = bool(memory.file.notes) or options.start_header != RESUMED
    else:
        leaves_receipt = bool(memory.file.notes or memory.file.left_out)
    if leaves_receipt and not options.unconfirmed:
        receipts.record(member, caller, options.moment, memory.file, memory.selector)
        _note_pull(member)
    if not options.as_of:
        catalogue.part(NoteIndex).warm()  # the first prompt is about to need it
    return replace(memory, notices=notices) if notices else memory


def preview(member: Membership, caller: Caller, options: PullOptions) -> Memory:
    """What `pull` would give, leaving no trace."""
    catalogue = _catalogue(member, options)
    if options.prompts:
        catalogue.part(NoteIndex).current()
        embedder()
    return _memory(catalogue, member, caller, options, options.held or Held())


def published_file(member: Membership, version: int) -> Memory:
    """The file at the repository's root on the default branch, at the moment of its publication."""
    catalogue = as_published(member.project, version)
    makers = member.project.decisions.filter(version=version).order_by("pk")
    made_at = makers.values_list("at", flat=True).first() if version else member.project.created_at
    caller = Caller(branch=catalogue.settings.default_branch)
    return _memory(catalogue, member, caller, PullOptions(as_of=made_at), Held())


def _catalogue(member: Membership, options: PullOptions) -> Catalogue:
    version = version_at(member.project, options.as_of) if options.as_of else None
    return catalogue_of(member.project, version)


def _memory(
    catalogue: Catalogue, member: Membership, caller: Caller, options: PullOptions, held: Held
) -> Memory:
    now = options.as_of or timezone.now()
    # A caller that cannot ask again had its whole budget at the start, and gets more beside it.
    spent = held.spent if options.asks_again else 0
    settings = catalogue.settings if isinstance(catalogue, PastCatalogue) else member.project
    room = Room(options.budget or settings.budget, options.max_bytes, spent)
    if options.for_repository:
        selector = Selector(catalogue, now)
        return Memory(compose(selector, options, room), room.budget, selector, [])
    selector = Selector(
        catalogue, now, caller.branch, member.user_id, options.scope, held.revisions
    )
    file, full_file = compose(selector, options, room), None
    if options.moment == Moment.START and options.asks_again and is_too_much(file, held, room):
        file, full_file = lean_start(selector, options, room), file
    served = [scored.item for scored in file.notes]
    # A hook that says what it holds keeps its globs until something is published.
    wants_globs = (
        options.moment == Moment.START
        or options.globs_of not in (None, catalogue.version)
        or not (options.held or options.moment == Moment.NOTICES)
    )
    globs = selector.unsent_globs(served) if wants_globs else []
    return Memory(file, room.budget, selector, globs, full_file)


def _note_pull(member: Membership) -> None:
    now = timezone.now()
    if not member.last_pull_at or now - member.last_pull_at > LAST_PULL_PRECISION:
        try_write(lambda: Membership.objects.filter(pk=member.pk).update(last_pull_at=now))
