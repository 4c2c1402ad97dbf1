"""Serving the memory file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from memory_app.recall import lines, receipts
from memory_app.recall.catalogue import Catalogue, catalogue_of, version_at
from memory_app.recall.fitting import File, Scored, fit
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.items import Item
from memory_app.recall.models import Moment
from memory_app.recall.notices import notices_for
from memory_app.recall.receipts import Caller
from memory_app.recall.selection import Selector
from memory_app.recall.vectors import embedder
from memory_app.teams.models import Membership
from memory_app.text.strings import estimate_tokens

LAST_PULL_PRECISION = timedelta(minutes=1)  # so that a busy agent costs no further write
NOTHING = File("", [])


@dataclass(frozen=True)
class Ask:
    moment: str = Moment.START
    paths: Sequence[str] = ()
    task: str = ""
    budget: int | None = None  # the project's by default
    max_bytes: int | None = None
    as_of: datetime | None = None
    retell: bool = False  # repeat the withdrawals that this session was told of
    for_repository: bool = False  # the marked block, which is the same for everyone


@dataclass(frozen=True)
class Memory:
    file: File
    version: int
    budget: int
    globs: list[str]
    notices: str = ""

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
        ends = [item.expires_at for item in self.items if item.expires_at]
        return {
            "text": self.text,
            "version": self.version,
            "expires_at": min(ends).isoformat() if ends else None,
            "notes": [_described(scored) for scored in self.file.notes],
            "left_out": self.file.left_out,
            "globs": self.globs,
            "notices": self.notices,
        }


def _described(scored: Scored) -> dict[str, Any]:
    item = scored.item
    return {
        "id": item.id,
        "revision": item.number,
        "statement": item.statement,
        "kind": item.kind,
        "topic": item.topic,
        "paths": item.paths,
        "rule": item.is_rule,
    }


def pull(member: Membership, caller: Caller, ask: Ask) -> Memory:
    """Serve an agent: this leaves a receipt, and uses up any notices."""
    catalogue = _catalogue(member, ask)
    follows = ask.moment in (Moment.PROMPT, Moment.TOUCH)
    sent = receipts.sent_in_context(member, caller.session) if follows else ()
    memory = _compose(catalogue, member, caller, ask, sent)
    if ask.moment == Moment.START or memory.file.notes:
        receipts.record(member, caller, ask.moment, memory.version, memory.file)
        _note_pull(member)
    if ask.as_of or ask.for_repository:
        return memory
    catalogue.part(NoteIndex).warm()  # the first prompt is about to need it
    notices = notices_for(
        catalogue, member, caller, at_start=ask.moment == Moment.START, retell=ask.retell
    )
    return Memory(memory.file, memory.version, memory.budget, memory.globs, notices)


def preview(
    member: Membership,
    caller: Caller,
    ask: Ask,
    version: int | None = None,
    sent: Collection[str] = (),
) -> Memory:
    """What `pull` would give a session that has had the notes `sent`, leaving no trace."""
    project = member.project
    catalogue = _catalogue(member, ask) if version is None else catalogue_of(project, version)
    if ask.task:
        catalogue.part(NoteIndex).current()
        embedder()
    return _compose(catalogue, member, caller, ask, sent)


def _catalogue(member: Membership, ask: Ask) -> Catalogue:
    version = version_at(member.project, ask.as_of) if ask.as_of else None
    return catalogue_of(member.project, version)


def _compose(
    catalogue: Catalogue, member: Membership, caller: Caller, ask: Ask, sent: Collection[str]
) -> Memory:
    project, now, version = member.project, ask.as_of or timezone.now(), catalogue.version
    budget = ask.budget or project.budget
    if ask.moment == Moment.NOTICES:
        return Memory(NOTHING, version, budget, [])
    if ask.for_repository:
        shortlist = Selector(catalogue, now).for_repository()
        return Memory(fit(project.slug, shortlist, budget, ask.max_bytes), version, budget, [])
    selector = Selector(catalogue, now, caller.branch, member.user_id, ask.paths, sent)
    if ask.moment == Moment.START:
        file = fit(project.slug, selector.at_start(ask.task), budget, ask.max_bytes)
    else:
        by_task = ask.moment == Moment.PROMPT
        shortlist = selector.for_prompt(ask.task) if by_task else selector.for_touch()
        file = fit(project.slug, shortlist, budget, ask.max_bytes, lines.FOLLOW_UP)
        file = file if file.notes else NOTHING
    return Memory(file, version, budget, selector.unsent_globs([s.item for s in file.notes]))


def _note_pull(member: Membership) -> None:
    now = timezone.now()
    if not member.last_pull_at or now - member.last_pull_at > LAST_PULL_PRECISION:
        Membership.objects.filter(pk=member.pk).update(last_pull_at=now)
