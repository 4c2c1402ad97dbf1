"""Fitting whole notes into a budget, which is measured on the final text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from memory_app.recall import lines
from memory_app.recall.items import Item, load_words
from memory_app.recall.models import Reason

BYTES_PER_TOKEN = 4  # as `estimate_tokens` counts
CUT_KEPT = 5


class Scored(NamedTuple):
    item: Item
    reason: Reason
    score: float | None = None  # none for what is served whatever its score
    explain: Callable[[], str] = str
    held_back: bool = False  # it fits, but too loosely for what is left of the session's budget

    @property
    def match(self) -> str:
        """What it shares with a query or a task. These are the session's words, so never stored."""
        return self.explain()


@dataclass
class Shortlist:
    fixed: list[Scored] = field(default_factory=list)  # rules and pins
    handoff: list[Scored] = field(default_factory=list)  # at most one
    ranked: list[Scored] = field(default_factory=list)  # best first
    unlisted: int = 0  # how many more apply


class Room(NamedTuple):
    budget: int  # in tokens
    max_bytes: int | None = None  # a hard limit, even on rules
    spent: int = 0  # bytes of the budget that are no longer free

    @property
    def free(self) -> int:
        """In bytes."""
        left = max(self.budget * BYTES_PER_TOKEN - self.spent, 0)
        return min(left, self.max_bytes or left)


@dataclass(frozen=True)
class File:
    text: str
    notes: list[Scored]
    cut: list[Scored] = field(default_factory=list)  # the first few of those left out
    left_out: int = 0
    header: str = ""
    footer: str = ""


def fit(
    slug: str, shortlist: Shortlist, room: Room, header: str = lines.HEADER, footer: str = ""
) -> File:
    """Rules and pins may overrun the budget. With no `footer` given, it counts what is left out."""
    listed = [*shortlist.fixed, *shortlist.handoff, *shortlist.ranked]
    load_words([scored.item for scored in listed])
    total = len(listed) + shortlist.unlisted

    def attempt(footer: str) -> tuple[list[Scored], int]:
        return _choose(shortlist, _size(lines.memory_file(slug, [], footer, header)), room)

    notes, size = attempt(footer) if footer or not shortlist.unlisted else ([], 0)
    if len(notes) < total and not footer:
        notes, size = attempt(lines.left_out_footer(max(total, 2)))
        footer = lines.left_out_footer(total - len(notes))
    if notes and size > room.free:
        notes, _ = attempt(lines.over_budget_footer(room.budget, max(total, 2)))
        footer = lines.over_budget_footer(room.budget, total - len(notes))
    if not notes and size > room.free:
        header = ""
    chosen = {scored.item for scored in notes}
    cut = [scored for scored in listed if scored.item not in chosen][:CUT_KEPT]
    text = file_text(slug, [scored.item for scored in notes], footer, header)
    return File(text, notes, cut, total - len(notes), header, footer)


def file_text(slug: str, items: Iterable[Item], footer: str, header: str) -> str:
    return lines.memory_file(slug, [(item.section, item.line) for item in items], footer, header)


def _choose(shortlist: Shortlist, size: int, room: Room) -> tuple[list[Scored], int]:
    chosen: list[Scored] = []
    sections = set()
    optional = [*shortlist.handoff, *shortlist.ranked]
    for group, limit in (shortlist.fixed, room.max_bytes), (optional, room.free):
        for scored in group:
            item = scored.item
            cost = item.size
            if item.section not in sections:
                cost += _size(f"\n\n## {item.section[1]}")
            if limit is None or size + cost <= limit:
                chosen.append(scored)
                sections.add(item.section)
                size += cost
    return chosen, size


def _size(text: str) -> int:
    return len(text.encode())
