"""The forms on a note's page."""

from typing import Any

from django import forms

from memory_app.notes.models import Note
from memory_app.teams.models import Membership, Project
from review.pages.decision_form import DecisionForm, ReasonForm
from review.pages.note_form import ContentForm

NOTE_FORMS = ["edit", "archive", "suspend", "share"]  # the other verbs are a bare button


class ShareForm(DecisionForm):
    def __init__(self, data: Any, *, note: Note, member: Membership, **options: Any) -> None:
        super().__init__(data, **options)
        others = Project.objects.filter(memberships__user=member.user).exclude(pk=note.project_id)
        self.other_projects = others.exclude(pk__in=note.shares.values("project"))
        self.fields["projects"] = forms.ModelMultipleChoiceField(
            self.other_projects, to_field_name="slug", widget=forms.CheckboxSelectMultiple
        )


def note_form(verb: str, note: Note, member: Membership, data: Any = None) -> DecisionForm:
    auto_id = f"{verb}-%s"
    if verb == "edit":
        return ContentForm(data, project=member.project, content=note.revision, auto_id=auto_id)
    if verb == "share":
        return ShareForm(data, note=note, member=member, auto_id=auto_id)
    form = (ReasonForm if verb in ("archive", "suspend") else DecisionForm)(data, auto_id=auto_id)
    if verb == "unlink":
        form.fields["link"] = forms.ModelChoiceField(note.links.all())
    return form
