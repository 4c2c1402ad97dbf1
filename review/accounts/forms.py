"""Signing in, joining, and one's own account."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest

from memory_app.teams import throttle
from memory_app.teams.invitations import accept
from memory_app.teams.models import Invitation, Project, User
from memory_app.teams.users import find_user, void_password_links
from review.pages.edit_form import EditForm
from review.pages.responses import posted
from review.team.forms import LineField

THROTTLED = "throttled"


def count_attempt(request: HttpRequest, account: str) -> None:
    if not throttle.may_try(request, account):
        minutes = throttle.WINDOW.seconds // 60
        raise ValidationError(f"Too many attempts. Try again in {minutes} minutes.", THROTTLED)


class SignInForm(auth.AuthenticationForm):
    error_messages = auth.AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match."
    }

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        user = find_user(typed)
        return user.username if user else typed

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        count_attempt(self.request, username)
        cleaned = super().clean()
        throttle.forgive(self.request, username)
        return cleaned


class PasswordChangeForm(auth.PasswordChangeForm):
    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(request.user, *args, **kwargs)
        self.request = request

    def clean_old_password(self) -> str:
        count_attempt(self.request, self.user.username)
        password = super().clean_old_password()
        throttle.forgive(self.request, self.user.username)
        return password


class PasswordResetForm(auth.PasswordResetForm):
    def get_users(self, email: str) -> Iterator[User]:
        """Each is about to be sent a link, which replaces any earlier one."""
        for user in super().get_users(email):
            void_password_links(user)
            yield user


class ProfileForm(EditForm, forms.ModelForm[User]):
    password = forms.CharField(
        label="Your password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        help_text="Needed only to change the address, since reset links go there.",
    )

    class Meta:
        model = User
        fields = ["first_name", "last_name", "email"]
        field_classes = {"first_name": LineField, "last_name": LineField}
        labels = {"email": "E-mail address"}

    def __init__(self, request: HttpRequest, user: User) -> None:
        super().__init__(posted(request), instance=user)
        self.request = request
        if not user.has_password:
            del self.fields["password"]

    def clean_password(self) -> None:
        if "email" in self.changed_data:
            count_attempt(self.request, self.instance.username)
            if not self.instance.check_password(self.cleaned_data["password"]):
                raise ValidationError("Enter your password to change the address.")
            throttle.forgive(self.request, self.instance.username)


class JoinForm(auth.UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": auth.UsernameField}
        help_texts = {"username": "Your GitHub name is a good choice: CODEOWNERS is matched by it."}

    def __init__(self, invitation: Invitation, data: Any = None) -> None:
        # Whoever holds the server's own link may be a member added on its command line.
        user = find_user(data.get("username", "").strip()) if data else None
        unclaimed = user and not (user.has_password or user.last_login)
        super().__init__(data, instance=user if invitation.for_first_admin and unclaimed else None)
        self.invitation = invitation

    def clean_username(self) -> str:
        return self.instance.username if self.instance.pk else super().clean_username()

    def join(self) -> tuple[User, list[Project]]:
        user = self.save(commit=False)  # hashing is slow, so it comes before the transaction
        try:
            with transaction.atomic():
                user.save()
                return user, accept(self.invitation, user)
        except IntegrityError:
            raise ValidationError("A user with that username already exists.") from None
