"""The fields of a note's editor on which its guard's back-test depends."""

from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError

from memory_app.notes.content import clean_guard
from memory_app.notes.models import Candidate
from memory_app.teams.models import Project, User
from review.pages.content_fields import content_fields
from review.pages.guard_fields import SCOPE_FIELDS, guard_fields, guard_from


class BackTestForm(forms.Form):
    """The rest of the note may be half typed. Once valid, `draft` holds the guard and its scope."""

    draft: Candidate

    def __init__(self, data: Any, *, project: Project) -> None:
        super().__init__(data)
        content = content_fields()
        self.fields |= guard_fields() | {name: content[name] for name in SCOPE_FIELDS}
        cast(Any, self.fields["developer"]).queryset = User.objects.filter(
            memberships__project=project
        )

    def clean(self) -> None:
        if self.errors.keys() & guard_fields().keys():
            return
        try:
            guard = clean_guard(guard_from(self.cleaned_data))
        except ValidationError as error:
            raise ValidationError(error.messages) from error
        if not guard:  # there is nothing to try, so a fault in the scope can wait for Publish
            self.errors.clear()
        scope = {name: self.cleaned_data.get(name) for name in SCOPE_FIELDS}
        self.draft = Candidate(guard=guard, **scope)
