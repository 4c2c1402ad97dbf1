"""Fitting whole notes into a budget, which is measured on the final text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from memory_app.recall import lines
from memory_app.recall.items import Item, load_words

BYTES_PER_TOKEN = 4  # as `estimate_tokens` counts
MOST_NOTES = 20  # besides rules, pins and the handoff
CUT_KEPT = 5


class Scored(NamedTuple):
    item: Item
    score: float | None = None  # none for what is served whatever its score
    why: str = ""


@dataclass
class Shortlist:
    fixed: list[Scored] = field(default_factory=list)  # rules and pins
    handoff: list[Scored] = field(default_factory=list)  # at most one
    ranked: list[Scored] = field(default_factory=list)  # best first
    unlisted: int = 0  # how many more apply


@dataclass(frozen=True)
class File:
    text: str
    notes: list[Scored]
    cut: list[Scored] = field(default_factory=list)  # the first few of those left out
    left_out: int = 0
    header: str = ""
    footer: str = ""


def fit(
    slug: str,
    shortlist: Shortlist,
    budget: int,
    max_bytes: int | None = None,
    header: str = lines.HEADER,
) -> File:
    """Rules and pins may overrun the budget, but nothing overruns `max_bytes`."""
    listed = [*shortlist.fixed, *shortlist.handoff, *shortlist.ranked]
    load_words(scored.item for scored in listed)
    total = len(listed) + shortlist.unlisted
    room = min(budget * BYTES_PER_TOKEN, max_bytes or budget * BYTES_PER_TOKEN)

    def attempt(footer: str) -> tuple[list[Scored], int]:
        frame = _size(lines.memory_file(slug, [], footer, header))
        return _choose(shortlist, frame, room, max_bytes)

    footer = ""
    notes, size = attempt(footer) if not shortlist.unlisted else ([], 0)
    if len(notes) < total:
        notes, size = attempt(lines.left_out_footer(max(total, 2)))
        footer = lines.left_out_footer(total - len(notes))
    if notes and size > room:
        notes, _ = attempt(lines.over_budget_footer(budget, max(total, 2)))
        footer = lines.over_budget_footer(budget, total - len(notes))
    if not notes and size > room:
        header = ""
    chosen = {scored.item for scored in notes}
    cut = [scored for scored in listed if scored.item not in chosen][:CUT_KEPT]
    text = file_text(slug, (scored.item for scored in notes), footer, header)
    return File(text, notes, cut, total - len(notes), header, footer)


def file_text(slug: str, items: Iterable[Item], footer: str, header: str) -> str:
    return lines.memory_file(slug, [(item.section, item.line) for item in items], footer, header)


def _choose(
    shortlist: Shortlist, size: int, room: int, max_bytes: int | None
) -> tuple[list[Scored], int]:
    chosen: list[Scored] = []
    sections = set()
    groups = (shortlist.fixed, max_bytes), (shortlist.handoff, room), (shortlist.ranked, room)
    for group, limit in groups:
        most = len(chosen) + (MOST_NOTES if group is shortlist.ranked else len(group))
        for scored in group:
            item = scored.item
            cost = _size(item.line) + 1
            if item.section not in sections:
                cost += _size(f"\n\n## {item.section[1]}")
            if len(chosen) < most and (limit is None or size + cost <= limit):
                chosen.append(scored)
                sections.add(item.section)
                size += cost
    return chosen, size


def _size(text: str) -> int:
    return len(text.encode())
