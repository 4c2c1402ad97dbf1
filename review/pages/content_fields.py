"""A form field for each field of `Content` that a person may set."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import capfirst

from memory_app.notes.models import Content, Note
from memory_app.teams.models import Project


def text_area(rows: int = 2) -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows})


class LinesField(forms.CharField):
    """A list, typed one item to a line."""

    widget: forms.Widget = text_area()

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        lines = (super().to_python(value) or "").split("\n")
        return [line.strip(None if self.strip else "\r") for line in lines if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return bool((initial or []) != self.to_python(data))
        except ValidationError:
            return True


class GlobsField(LinesField):
    """Globs, between commas. A space could be a separator or part of a name, so it needs quotes."""

    widget = forms.TextInput({"placeholder": "The whole project", "autocomplete": "off"})
    # A comma in {a,b} belongs to the glob. A space after a wildcard can only be a separator.
    separator = re.compile(r",(?![^{}]{0,300}\})|(?<=\*) (?![^\",]{0,300}\"(?:,|$))")

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return ", ".join(f'"{glob}"' if " " in glob else glob for glob in value)

    def to_python(self, value: Any) -> Any:
        pieces = (
            piece for line in super().to_python(value) for piece in self.separator.split(line)
        )
        globs = [piece.strip() for piece in pieces if piece.strip()]
        for glob in globs:
            if " " in re.sub(r"\{[^{}]*\}", "", glob) and not glob[0] == glob[-1] == '"':
                raise ValidationError(
                    f"{glob}: put commas between paths, and double quotes around one with a space."
                )
        return [glob.strip('"') for glob in globs]


class NoteField(forms.ModelChoiceField[Note]):
    """A note of one project, by its id."""

    widget = forms.TextInput(attrs={"placeholder": "n-…"})
    default_error_messages = {"invalid_choice": "This project has no note with that id."}

    def __init__(self, project: Project, **options: Any) -> None:
        notes = project.notes.select_related("revision")
        super().__init__(notes, to_field_name="public_id", **options)


# No lengths here: a browser would cut a long paste short, where the decision says what is wrong.
_BY_TYPE: dict[str, Callable[..., forms.Field]] = {
    "TextField": partial(forms.CharField, widget=text_area()),
    "JSONField": LinesField,
    "DateField": partial(forms.DateField, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")),
    "DateTimeField": partial(
        forms.DateTimeField,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    ),
}


def content_fields() -> dict[str, forms.Field]:
    """Without those that hold a dictionary: the form adds a field for each of their parts."""
    editable = (field for field in Content.editable_fields() if field.default is not dict)
    return {field.name: _form_field(field) for field in editable}


def _form_field(field: models.Field[Any, Any]) -> forms.Field:
    options: dict[str, Any] = {
        "required": False,
        "label": capfirst(field.verbose_name),
        "help_text": field.help_text,
    }
    if field.name == "paths":
        return GlobsField(**options)
    if field.name == "developer":  # the form knows who can be chosen
        return forms.ModelChoiceField(
            None, to_field_name="username", empty_label="Everyone", **options
        )
    if field.choices:
        return forms.TypedChoiceField(choices=field.choices, coerce=field.to_python, **options)
    return _BY_TYPE.get(field.get_internal_type(), forms.CharField)(**options)
