"""What every decision's form carries: the version seen, and answers to the flags."""

from collections.abc import Callable, Sequence
from functools import cached_property
from http import HTTPStatus
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError

from memory_app.notes.models import Candidate, Note
from review.actions.drafting import Answers
from review.actions.refusals import Contradicts, HighRisk, OverBudget, Refused, Stale


class DecisionForm(forms.Form):
    version = forms.IntegerField(
        widget=forms.HiddenInput, error_messages={"required": "Send the version that you saw."}
    )
    risk = forms.ChoiceField(
        required=False,
        label="High risk",
        widget=forms.RadioSelect,
        choices=[
            ("confirm", "I mean it: publish it as a rule"),
            ("overrule", "The flag is mistaken: it loosens nothing"),
        ],
    )
    risk_reason = forms.CharField(required=False, max_length=500, label="Your reason, for the log")
    both_hold = forms.CharField(required=False, max_length=500, label="Why do both hold?")

    refusal: Refused | None = None
    set_aside: Sequence[tuple[str, str]] = ()  # typed text that the form no longer holds

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.sent = frozenset(self.data)  # the names in the post

    @property
    def answers(self) -> Answers:
        data = self.cleaned_data
        return Answers(data["risk"], data["risk_reason"], data["both_hold"])

    def decide(self, action: Callable[[], object], seen: Candidate | Note | None = None) -> bool:
        """Run an action. If it is refused, the form holds the reason and what was typed."""
        valid = self.is_valid()
        try:
            if seen and self.is_stale(seen):
                raise Stale(seen)
            if valid:
                action()
        except Refused as refusal:
            self.refusal = refusal
            self.add_error(None, str(refusal))
        except ValidationError as error:
            for name, messages in error.update_error_dict({}).items():
                # A field that was not posted is not on the page, where its error would go unseen.
                shown = name in self.fields and name in self.sent
                self.add_error(name if shown else NON_FIELD_ERRORS, messages)
        return not self.errors

    def is_stale(self, seen: Candidate | Note) -> bool:
        return bool(self.cleaned_data.get("version", seen.version) != seen.version)

    def require_as_seen(self, note: Note) -> None:
        """For a note that the page showed beside the item being decided."""
        if self.data.get(f"version_{note}", str(note.version)) != str(note.version):
            raise Stale(note)

    @property
    def status(self) -> int:
        return HTTPStatus.CONFLICT if self.refusal else HTTPStatus.UNPROCESSABLE_ENTITY

    @property
    def asks_about_risk(self) -> bool:
        return isinstance(self.refusal, HighRisk) or bool(self.data.get("risk"))

    @property
    def asks_why_both_hold(self) -> bool:
        return isinstance(self.refusal, Contradicts) or bool(self.data.get("both_hold"))

    @property
    def to_demote(self) -> Any:
        return self.refusal.to_demote if isinstance(self.refusal, OverBudget) else ()

    @cached_property
    def typed(self) -> list[tuple[str, str]]:
        """What the person wrote, to hand back when the form itself can no longer be shown."""
        written = (self[name] for name in self.changed_data if name in self.sent)
        return [
            (str(field.label), field.data)
            for field in written
            if field.data and isinstance(field.field, forms.CharField) and not field.is_hidden
        ]


class ReasonForm(DecisionForm):
    reason = forms.CharField(required=False, max_length=1000)
    wrong = forms.BooleanField(
        required=False, label="It was wrong: tell the agents that were given it"
    )
