"""What a decision about a card would do to the memory file. Nothing here changes anything."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError

from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Delivery, Note, Revision
from memory_app.recall.effects import Effect, effect_of
from review.actions.candidates import draft_for, merged_draft

Operation = Candidate.Operation


@dataclass(frozen=True)
class Preview:
    verb: str
    effect: Effect | None = None  # None if no line changes
    problem: str = ""  # why it cannot be published as it stands
    drops_guard: bool = False  # the note that it replaces has one, and it has none
    guarded: Revision | None = None  # the note after a merge, if that changes what it refuses
    edited_guard: Revision | None = None  # the reviewer's own, which the card has not back-tested


def preview(candidate: Candidate, verb: str, note: Note | None, edits: Edits) -> Preview:
    """`note` is the one to merge into or to supersede. Without it, the card is approved."""
    if note is None:
        verb = "approve"
        if candidate.operation in (Operation.UPDATE, Operation.SUPERSEDE):
            note = candidate.target_note
    try:
        if note is None or verb != "merge":
            draft = draft_for(candidate, edits, replacing=note)
        else:
            draft = merged_draft(candidate, note, edits)
    except ValidationError as error:
        return Preview(verb, problem=" ".join(error.messages))
    guarded = None
    if note and verb == "merge":
        now = note.revision
        if draft.guard and (draft.guard, draft.scope_key) != (now.guard, now.scope_key):
            guarded = draft
        if edits.keys() <= {"guard"}:
            return Preview(verb, guarded=guarded)
    if draft.risk:
        draft.delivery = Delivery.RULE  # high-risk content is published in no other way
    effect = effect_of(candidate.project, draft, replacing=[note] if note else [])
    drops_guard = bool(note and note.revision.guard and not draft.guard)
    edited = draft if draft.guard and "guard" in edits and verb != "merge" else None
    return Preview(verb, effect, drops_guard=drops_guard, guarded=guarded, edited_guard=edited)
