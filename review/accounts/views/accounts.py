"""Signing in, passwords and one's own details."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from memory_app.pipeline.choosing import has_model
from memory_app.teams import throttle
from memory_app.teams.models import User
from memory_app.teams.users import password_tokens
from review.accounts.forms import (
    THROTTLED,
    PasswordChangeForm,
    PasswordResetForm,
    ProfileForm,
    SignInForm,
    count_attempt,
)
from review.pages.access import signed_in_user
from review.pages.responses import form_page, posted
from review.team.forms import errors_shown_on

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignIn(auth.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        user = form.get_user()
        if user.is_superuser and user.last_login is None and not has_model(user.pk):
            self.next_page = "model-setup"
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, THROTTLED):
            response.status_code = 429
            response["Retry-After"] = throttle.WINDOW.seconds
        return response


class SetPassword(auth.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    token_generator = password_tokens
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND
    success_url = "/"

    def form_valid(self, form: Any) -> HttpResponse:
        throttle.forgive(self.request, form.user.username)
        messages.success(self.request, "Your password is set.")
        return super().form_valid(form)


def password_reset(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not anyone has that address."""
    form = PasswordResetForm(posted(request))
    if settings.MEMORY_SENDS_EMAIL and form.is_valid():
        with errors_shown_on(form):
            count_attempt(request, f"reset {form.cleaned_data['email']}")
            form.save(
                token_generator=password_tokens,
                domain_override=settings.MEMORY_PUBLIC_URL,
                subject_template_name="accounts/reset_subject.txt",
                email_template_name="accounts/reset_email.txt",
            )
            messages.success(request, "If an account has that address, a link is on its way.")
            return redirect("login")
    return form_page(
        request, "accounts/password_reset.html", form, by_email=settings.MEMORY_SENDS_EMAIL
    )


@sensitive_post_parameters()
@login_required
def password_change(request: HttpRequest) -> HttpResponse:
    if not signed_in_user(request).has_password:
        return render(request, "accounts/password_change.html")
    form = PasswordChangeForm(request, posted(request))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and other browsers are signed out.")
        return redirect("password_change")
    return form_page(request, "accounts/password_change.html", form)


@sensitive_post_parameters()
@login_required
def profile(request: HttpRequest) -> HttpResponse:
    # A copy, so that the page's frame never shows what a refused form held.
    form = ProfileForm(request, User.objects.get(pk=signed_in_user(request).pk))
    if form.is_valid():
        form.instance.save(update_fields=ProfileForm.Meta.fields)
        messages.success(request, "Saved.")
        return redirect("profile")
    return form_page(request, "accounts/profile.html", form)
