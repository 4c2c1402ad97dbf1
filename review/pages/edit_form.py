"""A form that edits stored values, and never reverts what somebody else saved meanwhile.

The page carries the values that it was drawn from. A field that comes back as it was drawn is one
that the person left alone, so it takes today's value instead.
"""

from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString

DRAWN_FROM = "drawn_from"


class Change(NamedTuple):
    name: str
    label: str
    before: str
    after: str


class EditForm(forms.BaseForm):
    """Mix it into a form. `{{ form }}` includes `{{ form.drawn_from }}`; other layouts add it."""

    @property
    def edited_fields(self) -> list[str]:
        """Those that show a stored value."""
        return [name for name in self.fields if name in self.initial]

    @cached_property
    def stored(self) -> dict[str, str]:
        """Today's values, as a browser would send them back."""
        return {name: _as_sent(self[name], self[name].initial) for name in self.edited_fields}

    @cached_property
    def drawn(self) -> dict[str, str]:
        """What the posted page showed. A script's post does not say."""
        shown = QueryDict(self.data.get(DRAWN_FROM, ""))
        return {name: str(shown[name]) for name in self.stored if name in shown}

    @cached_property
    def retyped(self) -> dict[str, str]:
        """The fields that the person changed, as they sent them."""
        before = self.stored | self.drawn
        sent = {name: self._sent(name) for name in before} if self.is_bound else {}
        return {name: text for name, text in sent.items() if text not in (None, before[name])}  # type: ignore[misc]

    @property
    def changed_meanwhile(self) -> list[Change]:
        return [
            Change(name, str(self[name].label), before, self.stored[name])
            for name, before in self.drawn.items()
            if before != self.stored[name]
        ]

    @property
    def drawn_from(self) -> SafeString:
        tag = '<input type="hidden" name="{}" value="{}">'
        return format_html(tag, DRAWN_FROM, urlencode(self.stored))

    def full_clean(self) -> None:
        if self.is_bound:
            self.show({name: self.stored[name] for name in self.stored.keys() - self.retyped})
        super().full_clean()

    def clean(self) -> dict[str, Any] | None:
        for change in self.changed_meanwhile:
            if self.retyped.get(change.name, change.after) != change.after:
                self.add_error(
                    change.name,
                    f"Since you opened this page, somebody changed it to “{change.after[:300]}”. "
                    "Nothing was saved. Send it again to replace theirs with yours.",
                )
        return super().clean()

    def show(self, texts: dict[str, str]) -> None:
        self.data = self.data.copy()  # type: ignore[attr-defined]
        for name, text in texts.items():
            self.data[name] = text  # type: ignore[index]

    def _sent(self, name: str) -> str | None:
        widget = self.fields[name].widget
        if widget.value_omitted_from_data(self.data, self.files, name):
            return None
        value = widget.value_from_datadict(self.data, self.files, name)
        return _as_sent(self[name], value)


def _as_sent(field: forms.BoundField, value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else ""
    text = field.field.widget.format_value(field.field.prepare_value(value)) or ""
    text = "".join(text).replace("\r\n", "\n")  # a choice comes as a list of one
    return text.strip(None if getattr(field.field, "strip", True) else "\n")
