from typing import Any

from django import forms

from review.pages.decision_form import DecisionForm


class TickForm(DecisionForm):
    """`done` holds every item that is ticked, so clearing a tick opens its item again."""

    def __init__(self, data: Any, *, items: list[str]) -> None:
        super().__init__(data)
        self.fields["done"] = forms.MultipleChoiceField(
            required=False,
            choices=[(item, item) for item in items],
            error_messages={"invalid_choice": "That handoff has changed. Here it is as it stands."},
        )
