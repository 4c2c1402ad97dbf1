"""What each of a card's buttons reads from the card's one form."""

from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError

from memory_app.notes.content import Edits
from memory_app.notes.models import Note
from review.pages.content_fields import NoteField
from review.pages.decision_form import DecisionForm
from review.pages.note_form import ContentForm

REJECTION_REASONS = {
    "1": "Only about that task",
    "2": "Wrong",
    "3": "Obvious from the code",
    "4": "Already covered",
    "5": "Too vague",
}


class CardForm(ContentForm):
    """The card's text, and the note that it is to be merged into or to supersede."""

    note = forms.CharField(required=False)
    take_wording = forms.BooleanField(required=False)

    def chosen_note(self) -> Note:
        field = NoteField(self.project, error_messages={"required": "Choose a note."})
        try:
            note: Note = field.clean(self.cleaned_data["note"])
        except ValidationError as error:
            raise ValidationError({"note": error}) from error
        self.require_as_seen(note)
        return note

    @property
    def merge_edits(self) -> Edits:
        """The note keeps its own words, except where the person gave it others."""
        edits: dict[str, Any] = dict(self.edits)
        # A script sends wording only when it means the note to take it.
        takes_all = self.cleaned_data["take_wording"] or not self.drawn
        for name in ("statement", "reason"):
            if not self.cleaned_data[name]:
                edits.pop(name, None)
            elif takes_all and name in self.sent:
                edits[name] = self.cleaned_data[name]
        return cast(Edits, edits)


class RejectForm(DecisionForm):
    quick = forms.ChoiceField(
        required=False, choices=[(text, text) for text in REJECTION_REASONS.values()]
    )
    rejection = forms.CharField(required=False, max_length=1000, label="Why it is rejected")
    reason = forms.CharField(required=False)  # the note's Why; scripts' name for `rejection`

    def full_reason(self, editor: CardForm) -> str:
        quick, words = self.cleaned_data["quick"], self.cleaned_data["rejection"]
        if not words and (not editor.drawn or (not quick and "reason" in editor.retyped)):
            words = self.cleaned_data["reason"][:1000]
        return ": ".join(filter(None, [quick, REJECTION_REASONS.get(words, words)]))


class CommentForm(DecisionForm):
    text = forms.CharField(
        max_length=2000, label="Comment", error_messages={"required": "Write the comment."}
    )


class QuestionForm(DecisionForm):
    question = forms.CharField(required=False, max_length=1000, label="Your question")
    text = forms.CharField(required=False, max_length=2000)  # scripts' name for `question`

    def words(self) -> str:
        if words := self.cleaned_data["question"] or self.cleaned_data["text"]:
            return str(words)
        raise ValidationError({"question": "Write the question."})
