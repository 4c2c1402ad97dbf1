"""Projects, their members and their settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.http import QueryDict
from django.utils import timezone

from memory_app.teams.codeowners import MOST_BYTES, decode
from memory_app.teams.invitations import led_by
from memory_app.teams.models import Membership, Project, Role, Token, User
from memory_app.teams.projects import clean_remote
from memory_app.text.strings import one_line
from review.pages.edit_form import EditForm
from review.team.settings import LABELS

MOST_REMOTES = 20
ROLES = [
    (Role.DEVELOPER, "Developer: uploads sessions, proposes and reads"),
    (Role.LEAD, "Lead: also decides, invites and changes settings"),
    (Role.VIEWER, "Viewer: only reads"),
]


@contextmanager
def errors_shown_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """A ValidationError ends the block, and becomes an error of the form."""
    try:
        yield
    except ValidationError as error:
        form.add_error(field, error.messages if field else error)


class LineField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return one_line(super().to_python(value) or "")


class RemotesField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            label="Git remotes",
            required=False,
            widget=forms.Textarea({"rows": 2, "placeholder": "git@example.com:acme/shop.git"}),
            help_text="One to a line, as “git remote get-url origin” prints them. "
            "A checkout finds its project by these.",
        )

    def clean(self, value: Any) -> list[str]:
        urls = [line for line in super().clean(value).splitlines() if line.strip()]
        if len(urls) > MOST_REMOTES:
            raise ValidationError(f"A project has at most {MOST_REMOTES} remotes.")
        return list(dict.fromkeys(map(clean_remote, urls)))


class NewProjectForm(forms.Form):
    slug = forms.SlugField(
        label="Name",
        max_length=50,
        help_text="Letters, digits and hyphens. It is part of addresses, so it cannot be changed.",
        widget=forms.TextInput({"placeholder": "shop", "autofocus": True}),
    )
    remotes = RemotesField()


class SettingsForm(EditForm, forms.ModelForm[Project]):
    remotes = RemotesField()
    default_branch = LineField(
        label=LABELS["default_branch"],
        max_length=255,
        validators=[
            RegexValidator(r"[\s~^:?*\[\\]", "That is no branch name.", inverse_match=True)
        ],
    )
    field_order = ["remotes"]

    class Meta:
        model = Project
        fields = list(LABELS)
        labels = LABELS
        help_texts = {
            "budget": "Estimated tokens that an agent receives over a whole session. With a large "
            "memory, 2,000 serves one or two tasks, and 4,000 about five."
        }

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        # Validation writes to the instance, which is therefore a copy, and is never saved.
        initial = {"remotes": "\n".join(map(str, project.remotes.order_by("pk")))}
        super().__init__(data, instance=Project.objects.get(pk=project.pk), initial=initial)
        if project.is_organisation:  # which has no repository and no sessions
            self.fields = {"budget": self.fields["budget"]}
            self.fields["budget"].help_text = "Estimated tokens that its rules and pins may take."


class RoleForm(EditForm, forms.Form):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect)


class RemovalForm(forms.Form):
    def __init__(self, member: Membership, data: QueryDict | None = None) -> None:
        super().__init__(data)
        others = member.project.memberships.exclude(pk=member.pk).exclude(role=Role.VIEWER)
        self.fields["heir"] = forms.ModelChoiceField(
            others.filter(user__is_bot=False)
            .select_related("user", "project")
            .order_by("-role", "user__username"),
            label="Their notes’ new owner",
            required=False,
            empty_label=None,
        )


class BotForm(forms.Form):
    name = forms.SlugField(max_length=150, widget=forms.TextInput({"placeholder": "cloud-agent"}))
    read_only = forms.BooleanField(
        required=False, label="Read only: it gets memory and guards, and uploads nothing"
    )


class InviteForm(forms.Form):
    invitee = LineField(
        label="Who is it for?",
        max_length=254,
        help_text="A name or an e-mail address. Whoever opens the link can join, once.",
    )
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect, initial=Role.DEVELOPER)

    def __init__(self, inviter: User, data: QueryDict | None, chosen: list[str]) -> None:
        super().__init__(data, initial={"projects": chosen})
        self.fields["projects"] = forms.ModelMultipleChoiceField(
            led_by(inviter), to_field_name="slug", widget=forms.CheckboxSelectMultiple
        )


class OwnersForm(EditForm, forms.Form):
    text = forms.CharField(
        label="Owners, in the CODEOWNERS format",
        required=False,
        widget=forms.Textarea(
            {"rows": 10, "spellcheck": "false", "placeholder": "/src/billing/ @username"}
        ),
        help_text="A path, then usernames or members’ e-mail addresses. "
        "The last matching line wins. Save again after someone named here joins.",
    )
    file = forms.FileField(label="Or replace it with a file", required=False)

    def clean_file(self) -> str | None:
        file = self.cleaned_data["file"]
        return decode(file.read(MOST_BYTES + 1), file.name) if file else None


class TokenForm(forms.Form):
    name = LineField(max_length=100, widget=forms.TextInput({"placeholder": "Work laptop"}))
    scope = forms.ChoiceField(label="May", choices=Token.Scope.choices, required=False)
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), ("", "Never")],
        coerce=int,
        initial=365,
        required=False,
    )

    def __init__(self, user: User, data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["project"] = forms.ModelChoiceField(
            Project.objects.filter(memberships__user=user, is_organisation=False),
            label="Reaches",
            to_field_name="slug",
            required=False,
            empty_label="All your projects",
        )

    def clean_scope(self) -> str:
        return self.cleaned_data["scope"] or Token.Scope.WRITE

    def expiry(self) -> datetime | None:
        days = self.cleaned_data["days"]
        return timezone.now() + timedelta(days=days) if days else None
