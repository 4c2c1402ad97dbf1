"""What to send at each moment of a session, within one budget for the whole of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from memory_app.recall import lines, relevance
from memory_app.recall.fitting import BYTES_PER_TOKEN, File, Room, Scored, Shortlist, fit
from memory_app.recall.models import Moment, Reason
from memory_app.recall.selection import Selector

KEPT_FOR_ERRORS = 0.1  # of the budget, which prompts and paths may not use up
LOW_AFTER = 0.7  # of the budget; from here on, most of a new task's notes are held back
# The budget also limits the number of notes at a start: many short ones would fit its tokens,
# but they would bury the few that a task needs.
TOKENS_PER_NOTE = 50  # of a usual one, with its reason
NOTES_THAT_ALWAYS_FIT = 40


@dataclass(frozen=True)
class Held:
    """What an agent's context holds already."""

    revisions: frozenset[str] = frozenset()  # named as on a receipt
    spent: int = 0  # bytes


@dataclass(frozen=True)
class PullOptions:
    moment: str = Moment.START
    paths: Sequence[str] = ()  # notes for other paths are left out
    task: str = ""  # the prompt, or after a failed command its error
    budget: int | None = None  # the project's by default
    max_bytes: int | None = None
    as_of: datetime | None = None
    retell: bool = False  # repeat the withdrawals that this session was told of
    for_repository: bool = False  # the marked block, which is the same for everyone
    # The rest comes from hooks.
    asks_again: bool = False  # at every prompt, so the start need not hold all that might matter
    held: Held | None = None  # if the caller does not say, its receipts do
    globs_of: int | None = None  # the version at which the hook last got its globs
    earlier: Sequence[str] = ()  # the session's recent prompts, oldest first
    recent_paths: Sequence[str] = ()  # notes for these are preferred
    unconfirmed: bool = False  # the agent may not show this answer to its model
    lost: Sequence[str] = ()  # earlier requests whose answers never arrived

    @property
    def scope(self) -> Sequence[str]:
        """The paths beyond which no note is sent; none for the whole repository."""
        if self.moment == Moment.TOUCH:
            return list(dict.fromkeys([*self.recent_paths, *self.paths]))
        return self.paths

    @property
    def start_header(self) -> str:
        """A context that holds memory already, as on resuming, has had the whole header."""
        holds_memory = self.held and (self.held.revisions or self.held.spent)
        return lines.RESUMED if holds_memory else lines.HEADER

    @property
    def prompts(self) -> list[str]:
        return [prompt for prompt in (*self.earlier, self.task) if prompt]


def compose(selector: Selector, options: PullOptions, room: Room) -> File:
    slug = selector.catalogue.project.slug
    if options.moment == Moment.NOTICES:
        return File("", [])
    if options.for_repository:
        return fit(slug, selector.for_repository(room.free), room)
    if options.moment != Moment.START:
        return _follow_up(slug, selector, options, room)
    return _full_start(slug, selector, options, room)


def is_too_much(full_start: File, held: Held, room: Room) -> bool:
    """Whether a session that can ask again is better off with a lean start."""
    ordinary = sum(scored.item.is_ordinary for scored in full_start.notes)
    most = max(room.budget // TOKENS_PER_NOTE, NOTES_THAT_ALWAYS_FIT)
    return bool(full_start.left_out) or ordinary + len(held.revisions) > most


def lean_start(selector: Selector, options: PullOptions, room: Room) -> File:
    """For a memory beyond its budget: what every task needs, and a line on where the rest is."""
    ranked = relevance.for_any_task(selector)
    if options.prompts:  # a sub-agent's task, or the work that a compaction interrupted
        ranked += _for_prompt(selector, options, room)
    shortlist = _shortlist(selector.fixed(selector.scopes), ranked)
    shortlist.handoff = selector.handoff()
    more = selector.areas() - Counter(s.item.area for s in shortlist.ranked if s.item.is_ordinary)
    slug, footer = selector.catalogue.project.slug, lines.areas_footer(more)
    file = _fit_and_warn(slug, shortlist, room, options.start_header, footer)
    return replace(file, left_out=file.left_out + more.total())


def _full_start(slug: str, selector: Selector, options: PullOptions, room: Room) -> File:
    shortlist = selector.at_start(room.free)
    if options.task and not options.asks_again:
        fitting = relevance.for_task(selector, [options.task], options.paths, 1, asked=True)
        if fitting is not None:
            applying = len(shortlist.ranked) + shortlist.unlisted
            shortlist.ranked = [scored for scored in fitting if not scored.item.always_served]
            shortlist.unlisted = max(applying - len(shortlist.ranked), 0)
            return fit(slug, shortlist, room, options.start_header)
    file = fit(slug, shortlist, room, options.start_header)
    if file.left_out:
        return file
    notes = [s if s.score is None else Scored(s.item, Reason.ALL_FIT, s.score) for s in file.notes]
    return replace(file, notes=notes)


def _follow_up(slug: str, selector: Selector, options: PullOptions, room: Room) -> File:
    if options.moment == Moment.FAILURE:
        fixed, fitting = [], relevance.for_error(selector, options.task)
    elif options.moment == Moment.TOUCH:
        fixed = selector.fixed(selector.scopes_of(options.scope))
        fitting = relevance.for_paths(
            selector, options.prompts, options.paths, options.scope, _share(room)
        )
    else:
        # A rule that was approved since the session began does not wait for the next one.
        fixed = (
            selector.fixed({(), *selector.scopes_of(options.recent_paths)}) if options.held else []
        )
        fitting = _for_prompt(selector, options, room)
    header = lines.AFTER_FAILURE if options.moment == Moment.FAILURE else lines.FOLLOW_UP
    if options.asks_again:
        kept = 0 if options.moment == Moment.FAILURE else KEPT_FOR_ERRORS
        file = _fit_and_warn(slug, _shortlist(fixed, fitting), room, header, kept=kept)
    else:
        file = fit(slug, _shortlist(fixed, fitting), room, header)
    # These are few, and the receipt needs them all to tell a poor fit from a lack of room.
    unsent = {scored.item: scored for scored in [*fixed, *fitting]}
    for scored in file.notes:
        del unsent[scored.item]
    return replace(
        file if file.notes else File("", []), cut=[*unsent.values()], left_out=len(unsent)
    )


def _fit_and_warn(
    slug: str, shortlist: Shortlist, room: Room, header: str, footer: str = "", kept: float = 0
) -> File:
    """The file that brings the budget low says so, or the agent would go on waiting for notes.

    `kept` is a share of the budget that this file may not use.
    """
    whole = room.budget * BYTES_PER_TOKEN
    usable = room._replace(spent=room.spent + int(kept * whole))
    file = fit(slug, shortlist, usable, header, footer)
    if room.spent < LOW_AFTER * whole <= room.spent + len(file.text.strip().encode()):
        return fit(slug, shortlist, usable, header, f"{footer} {lines.RUNNING_LOW}".strip())
    return file


def _for_prompt(selector: Selector, options: PullOptions, room: Room) -> list[Scored]:
    if not options.prompts:
        return []
    return relevance.for_task(selector, options.prompts, options.recent_paths, _share(room)) or []


def _shortlist(fixed: list[Scored], ranked: list[Scored]) -> Shortlist:
    """Each note once, for the first of its reasons."""
    ranked = [scored for scored in ranked if not scored.held_back]
    firsts = {scored.item: scored for scored in reversed([*fixed, *ranked])}
    return Shortlist(fixed, ranked=[scored for scored in ranked if firsts[scored.item] is scored])


def _share(room: Room) -> float:
    """Of the budget, what is still free; never none, so that a receipt shows what was missed."""
    return max(1 - room.spent / (room.budget * BYTES_PER_TOKEN), 0.01)
