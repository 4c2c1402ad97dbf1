"""Why a note was not sent, for Preview and for receipts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils import timezone

from memory_app.notes.models import Delivery
from memory_app.recall import lines, receipts, relevance
from memory_app.recall.catalogue import catalogue_of
from memory_app.recall.items import Item
from memory_app.recall.models import Moment, Reason, Receipt
from memory_app.recall.selection import Selector

OVER_BUDGET = "The budget had no room left for it."
HELD_BACK = "It fitted, but too little of the session's budget was left."


@dataclass(frozen=True)
class Request:
    """One pull, as far as it explains what its answer lacked."""

    selector: Selector
    moment: str
    cut: Collection[str]  # revisions that did not fit the budget; of a start, the first few
    lean: bool  # a start that left the notes for later
    by_task: bool


class Absent(NamedTuple):
    item: Item
    cause: str


def absent(requests: Sequence[Request], sent: Collection[str]) -> list[Absent]:
    """Each published note that none of these requests brought, particular causes first."""
    selector = requests[0].selector
    with selector.catalogue.lock:
        items = [item for item in selector.catalogue.items.values() if item.name not in sent]
    cut = {
        name: OVER_BUDGET if request.moment == Moment.START else HELD_BACK
        for request in requests
        if not request.lean
        for name in request.cut
    }
    # The prompt could have brought any note, so it says the most about one that never came.
    telling = next((each for each in requests if each.moment == Moment.PROMPT), requests[0])
    particular, others = [], []
    for item in sorted(items, key=lambda item: -item.note_pk):
        if cause := _not_for_this_session(item, selector) or cut.get(item.name):
            particular.append(Absent(item, cause))
        else:
            others.append(Absent(item, _not_at_this_moment(item, telling)))
    return particular + others


def absent_from(receipt: Receipt) -> list[Absent]:
    catalogue = catalogue_of(receipt.project, receipt.version)
    held = receipts.sent_before(receipt)
    selector = Selector(catalogue, receipt.at, receipt.branch, receipt.user_id, sent=held)
    if receipt.globs is not None:
        with catalogue.lock:
            scopes = {item.paths for item in catalogue.items.values()}
        selector.scopes = set(filter(set(receipt.globs).issuperset, scopes))
    by_rank = {Reason.STANDING, Reason.PATH} & set(receipt.reasons.split())
    request = Request(
        selector,
        receipt.moment,
        cut=receipt.cut.split(),
        lean=lines.is_areas_footer(receipt.footer),
        by_task=bool(receipt.reasons or not receipt.cut) and not by_rank,
    )
    return absent([request], receipt.served.split())


def _not_for_this_session(item: Item, selector: Selector) -> str:
    if item.name in selector.sent:
        return "It had been sent already."
    if item.expires_at and item.expired(selector.now):
        return f"It expired on {timezone.localtime(item.expires_at):%Y-%m-%d at %H:%M}."
    if item.branch not in ("", selector.branch):
        return f"It is for another branch, {item.branch}."
    if not item.reaches(selector.branch, selector.developer_pk):
        return "It is for another developer only."
    if item.note_pk in selector.catalogue.overruled:
        return "A line of the repository's rule files says the same, or contradicts it."
    if item.delivery == Delivery.SEARCH and not item.always_served:
        return "It is search-only: agents find it by searching."
    if not selector.applies(item):
        return f"It is for other paths: {', '.join(item.paths)}."
    if rival := selector.outranked_by(item):
        return f"It contradicts {rival.id}, which is served in its place."
    return ""


def _not_at_this_moment(item: Item, request: Request) -> str:
    at_start = request.moment == Moment.START
    if at_start and item.always_served:
        return OVER_BUDGET
    if request.moment == Moment.SEARCH:
        return "It was not among the best matches for the search."
    if item.is_handoff:
        return "Only the latest handoff is sent, and only at the start."
    if request.lean:
        return (
            "Memory is beyond the budget of a start, so it waits for a task or path that it fits."
        )
    if at_start and not request.by_task:
        return OVER_BUDGET
    if request.moment == Moment.FAILURE:
        if item.kind not in relevance.ERROR_KINDS:
            return "An error brings only incidents, environment notes and rejected approaches."
        return "It did not fit the error well enough."
    if request.moment == Moment.TOUCH and not item.paths:
        return "Touching a file brings only notes about its path."
    return "It did not fit the task well enough, or other notes fitted better."
