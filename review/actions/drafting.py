"""The revision that a decision would publish, before anything is saved."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, cast

from django.core.exceptions import ValidationError
from django.utils import timezone

from memory_app.notes.candidates import HANDOFF_TOPIC
from memory_app.notes.content import Edits, copy_content, edit_content
from memory_app.notes.models import Candidate, Content, Delivery, Kind, Revision

LIFETIMES: dict[str, timedelta] = {
    Kind.WORKAROUND: timedelta(hours=24),
    Kind.HANDOFF: timedelta(days=7),
}
REVIEW_AFTER_DAYS = range(80, 101)  # staggered, so that a backfill does not fall due on one day


@dataclass(frozen=True)
class Answers:
    """A reviewer's explicit answers to the two flags that block a decision."""

    risk: Literal["", "confirm", "overrule"] = ""
    risk_reason: str = ""
    both_hold: str = ""  # why a flagged contradiction is none


NO_ANSWERS = Answers()


def draft_revision(base: Content | None, edits: Edits | None = None) -> Revision:
    """An unsaved revision: `base` with `edits`, validated, and with its end counted from now."""
    draft = copy_content(base, Revision()) if base else Revision()
    if isinstance(base, Revision):
        draft.delivery, draft.pinned, draft.unverified = base.delivery, base.pinned, base.unverified
    edit_content(draft, edits or {})
    if draft.kind == Kind.HANDOFF:
        draft.topic = HANDOFF_TOPIC
    if draft.delivery != Delivery.NOTE:
        draft.pinned = False
    _set_end(draft)
    return draft


def _set_end(draft: Revision) -> None:
    if draft.expired:
        raise ValidationError({"expires_at": "That time has passed. Clear it, or set a later one."})
    if not draft.expires_at and draft.kind in LIFETIMES:
        draft.expires_at = timezone.now() + LIFETIMES[draft.kind]
    if draft.expires_at:
        draft.review_on = None
    elif not draft.review_on:
        days = REVIEW_AFTER_DAYS[int(draft.fingerprint, 16) % len(REVIEW_AFTER_DAYS)]
        draft.review_on = timezone.localdate() + timedelta(days=days)


def renewed_end(revision: Revision) -> Edits:
    """The edits that restart a note's review clock, and its lifetime if that has run out."""
    return {"review_on": None, "expires_at": None if revision.expired else revision.expires_at}


def newer_in_note(candidate: Candidate) -> Edits:
    """What was changed in a note after a card copied it, in the fields that the card left alone."""
    copied, note = candidate.target, candidate.target_note
    changes_it = candidate.operation in (Candidate.Operation.UPDATE, Candidate.Operation.SUPERSEDE)
    if not (copied and note and changes_it) or note.revision_id == copied.pk:
        return {}
    names = (field.name for field in Content.editable_fields())
    untouched = (name for name in names if getattr(candidate, name) == getattr(copied, name))
    newer = {name: getattr(note.revision, name) for name in untouched}
    return cast(Edits, {k: value for k, value in newer.items() if value != getattr(copied, k)})


def says_the_same(a: Content, b: Content) -> bool:
    """The same words, to the same audience."""
    return (a.served_texts, a.link, a.scope_key) == (b.served_texts, b.link, b.scope_key)
