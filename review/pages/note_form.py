"""Editing a note's content. Its rules live in memory_app.notes.content, not here."""

import re
from typing import Any, cast

from django import forms

from memory_app.notes.content import Edits
from memory_app.notes.models import Confidence, Content, Decision, Delivery, Kind, Note, Revision
from memory_app.notes.models.content import HANDOFF_PARTS
from memory_app.teams.models import Membership, Project, User
from review.actions.links import link
from review.pages.decision_form import DecisionForm

STANDINGS: dict[str, tuple[str, Edits]] = {
    "note": ("Note: served when it fits", {"delivery": Delivery.NOTE, "pinned": False}),
    "pinned": ("Pinned: always served", {"delivery": Delivery.NOTE, "pinned": True}),
    "rule": ("Rule: always served, first", {"delivery": Delivery.RULE, "pinned": False}),
    "search": ("Search only", {"delivery": Delivery.SEARCH, "pinned": False}),
}


def text_area(rows: int = 2) -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows})


class LinesField(forms.CharField):
    """A list, typed one item to a line."""

    widget = text_area()
    separator = re.compile(r"\n")

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        items = self.separator.split(super().to_python(value) or "")
        return [item.strip() for item in items if item.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool((initial or []) != self.to_python(data))


class GlobsField(LinesField):
    widget = text_area(1)
    separator = re.compile(r"\n|,(?![^{}]{0,300}\})")  # a comma in {a,b} belongs to the glob


class NoteField(forms.ModelChoiceField[Note]):
    """A note of one project, by its id."""

    widget = forms.TextInput(attrs={"placeholder": "n-…"})
    default_error_messages = {"invalid_choice": "This project has no note with that id."}

    def __init__(self, project: Project, **options: Any) -> None:
        notes = project.notes.select_related("revision")
        super().__init__(notes, to_field_name="public_id", **options)


class ContentForm(DecisionForm):
    """Yields only what the person changed, so a field that a post leaves out stays as it was."""

    statement = forms.CharField(required=False, widget=text_area(3))
    reason = forms.CharField(required=False, widget=text_area(), label="Why")
    kind = forms.ChoiceField(required=False, choices=Kind.choices)
    topic = forms.CharField(required=False, help_text="Narrow, as in testing/redis-needed.")
    standing = forms.ChoiceField(
        required=False, choices=[(key, label) for key, (label, _) in STANDINGS.items()]
    )
    paths = GlobsField(required=False, help_text="Globs. Empty for the whole project.")
    branch = forms.CharField(required=False, help_text="Empty for every branch.")
    developer = forms.ModelChoiceField(
        User.objects.none(), required=False, to_field_name="username", empty_label="Everyone"
    )
    expires_at = forms.DateTimeField(
        required=False,
        label="Expires",
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )
    end_condition = forms.CharField(required=False, label="Or ends when")
    review_on = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    confidence = forms.TypedChoiceField(required=False, choices=Confidence.choices, coerce=int)
    link = forms.CharField(required=False, help_text="A task, pull request or commit.")
    applies_when = LinesField(required=False, help_text="Phrases that search also finds it by.")

    def __init__(
        self, data: Any = None, *, project: Project, content: Content | None, **options: Any
    ) -> None:
        super().__init__(data, **options)
        self.content = content
        people = User.objects.filter(memberships__project=project)
        if content and content.developer_id:
            people |= User.objects.filter(pk=content.developer_id)
        cast(Any, self.fields["developer"]).queryset = people.distinct().order_by("username")
        self.fields["caused_by"] = NoteField(project, required=False)
        self.fields["depends_on"] = NoteField(project, required=False)
        self.initial = (_initial(content) if content else NEW_NOTE) | dict(self.initial)
        if content and content.kind == Kind.HANDOFF:
            for part, label in HANDOFF_PARTS.items():
                self.fields[part] = LinesField(required=False, label=label)
                self.initial[part] = content.handoff.get(part, [])

    @property
    def handoff_fields(self) -> list[forms.BoundField]:
        return [self[part] for part in HANDOFF_PARTS if part in self.fields]

    @property
    def rare_fields(self) -> list[forms.BoundField]:
        names = list(self.fields)
        return [self[name] for name in names[names.index("branch") : names.index("depends_on") + 1]]

    @property
    def has_rare_errors(self) -> bool:
        return any(field.errors for field in self.rare_fields)

    @property
    def edits(self) -> Edits:
        given = [name for name in self.changed_data if name in self.data]
        changed = {name: self.cleaned_data[name] for name in given}
        edits = {name: value for name, value in changed.items() if name in Edits.__annotations__}
        if self.content and (parts := changed.keys() & HANDOFF_PARTS.keys()):
            edits["handoff"] = self.content.handoff | {part: changed[part] for part in parts}
        if standing := changed.get("standing"):
            edits |= STANDINGS[standing][1]
        return cast(Edits, edits)

    @property
    def links(self) -> dict[str, Note]:
        chosen = {name: self.cleaned_data[name] for name in ("caused_by", "depends_on")}
        return {relation: note for relation, note in chosen.items() if note}


NEW_NOTE = {"kind": Kind.FACT, "standing": "note", "confidence": Confidence.MEDIUM}


def _initial(content: Content) -> dict[str, Any]:
    initial = {
        name: getattr(content, name) for name in ContentForm.base_fields if hasattr(content, name)
    }
    initial["developer"] = content.developer.username if content.developer else None
    if content.expires_at:  # the widget holds minutes, and must not seem to have been edited
        initial["expires_at"] = content.expires_at.replace(second=0, microsecond=0)
    initial["standing"] = standing_of(content) if isinstance(content, Revision) else "note"
    return initial


def standing_of(revision: Revision) -> str:
    return "pinned" if revision.pinned else revision.delivery


def link_as_chosen(decision: Decision, member: Membership, form: ContentForm) -> None:
    note = decision.note
    for relation, target in form.links.items():
        if note and note != target and note.project_id == target.project_id:
            link(member, note, target, relation)
