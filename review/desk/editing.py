"""A card has one text. What a person types into it is kept until they discard it."""

from copy import copy
from typing import Any

from memory_app.notes.models import Candidate, UnpublishedEdit
from memory_app.teams.models import User
from memory_app.text.strings import visible
from memory_app.transcripts.redaction import redact
from review.actions.drafting import newer_in_note
from review.desk.forms import CardForm
from review.pages.note_form import ContentForm, standing_of

LONGEST_KEPT = 10_000  # characters of one field: far more than can be published


def as_proposed(candidate: Candidate) -> Candidate:
    """The card as approval would publish it. Do not save it."""
    shown = copy(candidate)
    for name, value in newer_in_note(candidate).items():
        setattr(shown, name, value)
    return shown


def editor_options(candidate: Candidate) -> dict[str, Any]:
    """The arguments for a `ContentForm` that edits this card."""
    target = candidate.target_note
    return {
        "project": candidate.project,
        "content": as_proposed(candidate),
        "initial": {"standing": standing_of(target.revision)} if target else {},
    }


def editor_for(candidate: Candidate, data: Any) -> CardForm:
    return CardForm(data, **editor_options(candidate))


def kept_edit(candidate: Candidate, user: User) -> dict[str, Any] | None:
    """What to bind the editor to, if this person has typed into it before."""
    kept = candidate.unpublished_edits.filter(user=user).values_list("texts", flat=True).first()
    return kept | {"version": candidate.version} if kept else None


def keep_edit(candidate: Candidate, user: User, editor: ContentForm) -> None:
    if "statement" not in editor.sent or not (editor.drawn or editor.data["statement"]):
        return  # the post did not come with the editor
    texts = {name: redact(visible(text))[:LONGEST_KEPT] for name, text in editor.retyped.items()}
    if texts and candidate.fingerprint:  # a card that was erased with its session has none
        UnpublishedEdit.objects.update_or_create(
            candidate=candidate, user=user, defaults={"texts": texts}
        )
    else:
        discard_edit(candidate, user)


def discard_edit(candidate: Candidate, user: User) -> None:
    candidate.unpublished_edits.filter(user=user).delete()
