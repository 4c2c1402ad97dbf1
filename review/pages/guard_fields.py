"""A guard as form fields: one for each of its lists, and one for how firm it is."""

from typing import Any

from django import forms

from memory_app.common.guards import GUARD_LISTS
from review.pages.content_fields import LinesField

SCOPE_FIELDS = ("paths", "branch", "developer")  # the note's own, which also limit its guard
_HELP = {
    "commands": "One to a line, with * as the wildcard: npm install*",
    "paths": "One path or glob to a line: src/generated/**",
    "text": "Literal text, spaces included, one to a line, within the note’s paths: console.log(",
}
_FIRMNESS = [("", "Once in a session"), ("strict", "Every time")]


def guard_fields() -> dict[str, forms.Field]:
    lists = {
        f"guard_{name}": LinesField(
            required=False,
            label=f"Guard: {label.lower()}",
            help_text=_HELP[name],
            strip=name != "text",
        )
        for name, label in GUARD_LISTS.items()
    }
    strict = forms.ChoiceField(required=False, label="The guard refuses", choices=_FIRMNESS)
    return {**lists, "guard_strict": strict}


def guard_initial(guard: dict[str, Any]) -> dict[str, Any]:
    lists = {f"guard_{name}": guard.get(name, []) for name in GUARD_LISTS}
    return lists | {"guard_strict": "strict" if guard.get("strict") else ""}


def guard_from(cleaned_data: dict[str, Any]) -> dict[str, Any]:
    return {name: cleaned_data[f"guard_{name}"] for name in (*GUARD_LISTS, "strict")}
