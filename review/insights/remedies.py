"""The one thing to do about a note or a rule-file line that people still have to repeat."""

from dataclasses import dataclass, replace

from django.urls import reverse

from memory_app.notes.candidates import rule_file_left_to
from memory_app.notes.models import Candidate, Note
from memory_app.pipeline.models import RepeatedCorrection
from review.grooming.models import Finding

Cause = RepeatedCorrection.Cause

ADD_A_GUARD = "Add a guard"
_EDITS = {
    Cause.EXPIRED: "Extend it",
    Cause.OTHER_BRANCH: "Mend its scope",
    Cause.OTHER_DEVELOPER: "Mend its scope",
    Cause.OTHER_PATHS: "Mend its scope",
    Cause.SEARCH_ONLY: "Serve it",
}


@dataclass(frozen=True)
class Remedy:
    label: str
    url: str
    about: Note | Candidate | None = None  # if it is a decision, posted to `url`
    then: str = ""  # the page that follows the decision
    reason: str = ""  # for the log


def decision(label: str, verb: str, about: Note | Candidate, reason: str = "") -> Remedy:
    return Remedy(label, f"{about.get_absolute_url()}{verb}/", about, reason=reason)


def for_note(note: Note, latest: RepeatedCorrection, dispute: Finding | None) -> Remedy:
    """By the cause of its latest repeat, unless the note has been changed since."""
    here, cause = note.get_absolute_url(), Cause(latest.cause)
    if dispute:
        return Remedy("Settle its contradiction", dispute.get_absolute_url())
    if cause == Cause.NOT_CONNECTED:
        return Remedy("Connect the agent", reverse("connect", args=[note.project.slug]))
    if latest.revision_id != note.revision_id:
        return Remedy("See what changed since", here)
    if cause == Cause.IGNORED:
        label = "Tighten its guard" if note.revision.guard else ADD_A_GUARD
        return Remedy(label, _guard_form("note-route", note))
    if cause in _EDITS:
        return Remedy(_EDITS[cause], f"{here}?open=edit")
    if cause == Cause.NOT_CHOSEN and not note.revision.always_served:
        return decision("Pin it", "pin", note)
    return Remedy("Open the note", here)


def for_rule_file(card: Candidate, latest: RepeatedCorrection) -> Remedy:
    """The card never joined the queue, so it is brought there first."""
    here = card.get_absolute_url()
    if latest.cause == Cause.NOT_LOADED:
        remedy = Remedy("Make it a note", here)
    else:
        remedy = Remedy(ADD_A_GUARD, _guard_form("route", card))
    if card.is_pending:
        return remedy
    if rule_file_left_to(card):
        return replace(decision(remedy.label, "restore", card), then=remedy.url)
    return Remedy("See what was decided", here)


def _guard_form(name: str, subject: Note | Candidate) -> str:
    return f"{reverse(name, args=[subject.project.slug, subject.public_id])}?to=hook"
