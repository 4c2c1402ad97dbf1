"""The forms on a card, beside its content."""

from typing import Any

from django import forms

from memory_app.notes.models import Note
from review.pages.content_fields import NoteField, text_area
from review.pages.decision_form import DecisionForm
from review.pages.note_form import ContentForm

REJECTION_REASONS = [
    "Only about that task",
    "Wrong",
    "Obvious from the code",
    "Already covered",
    "Too vague",
]


class AgainstNoteForm(ContentForm):
    """Merging into, or superseding, one of the notes that the card showed."""

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["note"] = NoteField(
            options["project"], error_messages={"required": "Choose a note."}
        )

    @property
    def note_as_seen(self) -> Note:
        note: Note = self.cleaned_data["note"]
        self.require_as_seen(note)
        return note


class RejectForm(DecisionForm):
    quick = forms.ChoiceField(required=False, choices=[(text, text) for text in REJECTION_REASONS])
    reason = forms.CharField(required=False, max_length=1000, label="Or in your own words")

    @property
    def full_reason(self) -> str:
        return ": ".join(filter(None, [self.cleaned_data["quick"], self.cleaned_data["reason"]]))


class CommentForm(DecisionForm):
    text = forms.CharField(max_length=2000, widget=text_area(), label="Comment")


class QuestionForm(DecisionForm):
    text = forms.CharField(
        max_length=1000,
        widget=text_area(),
        label="Your question",
        help_text="The card is snoozed until its author answers, for up to three days.",
    )


class RewordForm(DecisionForm):
    statement = forms.CharField(widget=text_area(3))
    reason = forms.CharField(required=False, widget=text_area(), label="Why")
