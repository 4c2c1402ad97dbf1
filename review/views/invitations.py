"""Inviting someone, and what they see at the link."""

from django.contrib import messages
from django.contrib.auth import login
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from memory_app.teams import invitations
from memory_app.teams.models import Invitation, Project
from review.forms.accounts import JoinForm
from review.views.accounts import PASSWORD_BACKEND
from review.views.members import signed_in_user
from review.views.responses import form_page, posted


@sensitive_post_parameters()
@never_cache
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    """Opening the link spends nothing, so a chat program's preview cannot use it up."""
    found = invitations.find_invitation(key)
    if found is None:
        return render(request, "accounts/spent.html", status=404)
    form = JoinForm(found, posted(request))
    try:
        if request.user.is_authenticated and request.method == "POST":
            return _welcome(request, found, invitations.accept(found, signed_in_user(request)))
        if form.is_valid():
            user, projects = form.join()
            login(request, user, PASSWORD_BACKEND)
            return _welcome(request, found, projects)
    except ValidationError as error:
        form.add_error(None, error)
    offered = invitations.offered(found)
    return form_page(request, "accounts/invitation.html", form, invitation=found, projects=offered)


def _welcome(request: HttpRequest, used: Invitation, projects: list[Project]) -> HttpResponse:
    if not projects:
        messages.success(request, "You are this installation’s admin. Start with a project.")
        return redirect("new-project")
    messages.success(request, f"Welcome to {', '.join(map(str, projects))}.")
    return redirect("/" if used.for_first_admin else f"/p/{projects[0].slug}/connect/")
