"""Editing a note's content. Its fields are those of `Content`, and its rules are checked there."""

from datetime import timedelta
from typing import Any, cast

from django import forms
from django.urls import reverse
from django.utils import timezone
from django.utils.dateformat import format as format_date

from memory_app.notes.content import Edits
from memory_app.notes.models import (
    Candidate,
    Confidence,
    Content,
    Decision,
    Delivery,
    Kind,
    Note,
    Revision,
)
from memory_app.notes.models.content import HANDOFF_PARTS
from memory_app.teams.models import Membership, Project, User
from review.actions.drafting import LIFETIMES
from review.actions.links import link
from review.pages.content_fields import LinesField, NoteField, content_fields
from review.pages.decision_form import DecisionForm
from review.pages.edit_form import EditForm
from review.pages.guard_fields import guard_fields, guard_from, guard_initial
from review.pages.touched_paths import suggestions

STANDINGS: dict[str, tuple[str, Edits]] = {
    "note": ("Note: served when it fits", {"delivery": Delivery.NOTE, "pinned": False}),
    "pinned": ("Pinned: always served", {"delivery": Delivery.NOTE, "pinned": True}),
    "rule": ("Rule: always served, first", {"delivery": Delivery.RULE, "pinned": False}),
    "search": ("Search only", {"delivery": Delivery.SEARCH, "pinned": False}),
}
NO_END = "no-end"
DAYS = {"1": "For a day", "7": "For a week", "30": "For 30 days", "90": "For 90 days"}
MAIN_FIELDS = ["statement", "reason", "paths", "lasts"]
LINKS = ["caused_by", "depends_on"]
NEW_NOTE = {"kind": Kind.FACT, "standing": "note", "confidence": Confidence.MEDIUM}


class ContentForm(EditForm, DecisionForm):
    """Yields only what the person changed, so a field that a post leaves out stays as it was."""

    def __init__(
        self, data: Any = None, *, project: Project, content: Content | None, **options: Any
    ) -> None:
        super().__init__(data, **options)
        self.project, self.content = project, content
        standings = [(key, label) for key, (label, _) in STANDINGS.items()]
        self.fields |= {
            "lasts": forms.ChoiceField(required=False, label="How long", choices=_ends(content)),
            "standing": forms.ChoiceField(required=False, choices=standings),
            **content_fields(),
            **guard_fields(),
            **{relation: NoteField(project, required=False) for relation in LINKS},
        }
        people = User.objects.filter(memberships__project=project)
        if content and content.developer_id:
            people |= User.objects.filter(pk=content.developer_id)
        cast(Any, self.fields["developer"]).queryset = people.distinct().order_by("username")
        self.initial = (_initial(content) if content else NEW_NOTE) | dict(self.initial)
        if content and content.kind == Kind.HANDOFF:
            for part, label in HANDOFF_PARTS.items():
                self.fields[part] = LinesField(required=False, label=label)
                self.initial[part] = content.handoff.get(part, [])

    @property
    def edited_fields(self) -> list[str]:
        return [name for name in self.fields if name not in self.base_fields]

    def clean(self) -> None:
        """Any change made meanwhile refuses the whole decision, so no field is singled out."""

    def is_stale(self, seen: Candidate | Note) -> bool:
        stale = super().is_stale(seen) or bool(self.changed_meanwhile)
        if stale and not self.drawn:
            # Old values cannot be told from typed ones, so the form must not offer them again.
            self.set_aside = self.typed
            self.show(self.stored)
        return stale

    @property
    def paths_field(self) -> forms.BoundField:
        """With the attributes by which it completes from `path_options`."""
        field = self["paths"]
        field.field.widget.attrs |= {
            "list": f"{field.auto_id}-options",
            "hx-get": reverse("complete-paths", args=[self.project.slug]),
            "hx-trigger": "focus once, input delay:150ms",
            "hx-target": "next datalist",
            "hx-swap": "innerHTML",
            "hx-sync": "this:replace",
            "data-background": True,
        }
        return field

    @property
    def path_options(self) -> list[str]:
        return suggestions(self.project)

    @property
    def handoff_fields(self) -> list[forms.BoundField]:
        return [self[part] for part in HANDOFF_PARTS if part in self.fields]

    @property
    def guard_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in guard_fields()]

    @property
    def has_guard(self) -> bool:
        """It is published with the statement, so the editor does not fold it away."""
        return bool(self.content and self.content.guard)

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        in_view = {*MAIN_FIELDS, *HANDOFF_PARTS, *(guard_fields() if self.has_guard else ())}
        return [self[name] for name in self.edited_fields if name not in in_view]

    @property
    def is_unfolded(self) -> bool:
        """An edit or an error is never out of sight."""
        faulty_or_edited = {*self.errors, *self.retyped}
        return self.is_bound and any(field.name in faulty_or_edited for field in self.folded_fields)

    @property
    def edits(self) -> Edits:
        changed = {
            name: self.cleaned_data[name] for name in self.changed_data if name in self.retyped
        }
        edits = {name: value for name, value in changed.items() if name in Edits.__annotations__}
        if self.content and (parts := changed.keys() & HANDOFF_PARTS.keys()):
            edits["handoff"] = self.content.handoff | {part: changed[part] for part in parts}
        if changed.keys() & guard_fields().keys():
            edits["guard"] = guard_from(self.cleaned_data)
        if standing := changed.get("standing"):
            edits |= STANDINGS[standing][1]
        if lasts := changed.get("lasts"):
            ends = None if lasts == NO_END else timezone.now() + timedelta(days=int(lasts))
            edits.setdefault("expires_at", ends)
        return cast(Edits, edits)

    @property
    def links(self) -> dict[str, Note]:
        return {relation: note for relation in LINKS if (note := self.cleaned_data[relation])}


def _initial(content: Content) -> dict[str, Any]:
    initial = {field.name: getattr(content, field.name) for field in Content.editable_fields()}
    initial["developer"] = content.developer.username if content.developer else None
    if content.expires_at:  # the widget holds minutes, and must not seem to have been edited
        initial["expires_at"] = content.expires_at.replace(second=0, microsecond=0)
    initial["standing"] = standing_of(content) if isinstance(content, Revision) else "note"
    return initial | guard_initial(content.guard)


def _ends(content: Content | None) -> list[tuple[str, str]]:
    """The first choice leaves the end as it is."""
    lifetime = LIFETIMES.get(content.kind) if content else None
    if content and content.expires_at:
        until = format_date(timezone.localtime(content.expires_at), "j M Y, H:i")
        choices = [
            ("", f"Until {until}"),
            *([] if lifetime else [(NO_END, "Until it is archived")]),
        ]
    elif lifetime:
        choices = [("", f"{DAYS[str(lifetime.days)]}, as is usual for its kind")]
    else:
        choices = [("", "Until it is archived")]
    return [*choices, *DAYS.items()]


def standing_of(revision: Revision) -> str:
    return "pinned" if revision.pinned else revision.delivery


def link_as_chosen(decision: Decision, member: Membership, form: ContentForm) -> None:
    note = decision.note
    for relation, target in form.links.items():
        if note and note != target and note.project_id == target.project_id:
            link(member, note, target, relation)
