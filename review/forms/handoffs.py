from typing import Any

from django import forms

from memory_app.notes.content import Edits
from review.forms.decisions import DecisionForm


class TickForm(DecisionForm):
    """`done` holds every item that is ticked, so clearing a tick opens its item again."""

    def __init__(self, data: Any, *, handoff: dict[str, list[str]]) -> None:
        super().__init__(data)
        self._handoff = handoff
        self._items = [*handoff.get("open_items", ()), *handoff.get("done_items", ())]
        self.fields["done"] = forms.MultipleChoiceField(
            required=False,
            choices=[(item, item) for item in self._items],
            error_messages={"invalid_choice": "That handoff has changed. Here it is as it stands."},
        )

    @property
    def edits(self) -> Edits:
        done = self.cleaned_data["done"]
        still_open = [item for item in self._items if item not in done]
        return {"handoff": self._handoff | {"open_items": still_open, "done_items": done}}
