"""The forms on a note's page."""

from typing import Any

from django import forms

from memory_app.notes.models import Note
from memory_app.teams.models import Membership, Project
from review.pages.decision_form import DecisionForm, ReasonForm
from review.pages.note_form import ContentForm

NOTE_FORMS = ["edit", "archive", "suspend", "share", "restore"]  # the other verbs are a bare button


class ShareForm(DecisionForm):
    def __init__(self, data: Any, *, note: Note, member: Membership, **options: Any) -> None:
        super().__init__(data, **options)
        mine = Project.objects.filter(memberships__user=member.user, is_organisation=False)
        others = mine.none() if note.project.is_organisation else mine.exclude(pk=note.project_id)
        self.other_projects = others.exclude(pk__in=note.shares.values("project"))
        self.fields["projects"] = forms.ModelMultipleChoiceField(
            self.other_projects, to_field_name="slug", widget=forms.CheckboxSelectMultiple
        )


class RestoreForm(DecisionForm):
    expires_at = forms.DateTimeField(
        required=False,
        label="Its new end",
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        help_text="If empty: a day for a workaround, a week for a handoff, otherwise no expiry.",
    )


def note_form(verb: str, note: Note, member: Membership, data: Any = None) -> DecisionForm:
    auto_id = f"{verb}-%s"
    if verb == "edit":
        return ContentForm(data, project=member.project, content=note.revision, auto_id=auto_id)
    if verb == "share":
        return ShareForm(data, note=note, member=member, auto_id=auto_id)
    if verb == "restore":
        return RestoreForm(data, auto_id=auto_id)
    form = (ReasonForm if verb in ("archive", "suspend") else DecisionForm)(data, auto_id=auto_id)
    if verb == "unlink":
        form.fields["link"] = forms.ModelChoiceField(note.links.all())
    return form
