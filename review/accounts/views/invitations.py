"""Inviting someone, and what they see at the link."""

import logging

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from memory_app.pipeline.choosing import has_model
from memory_app.public_urls import public_url
from memory_app.teams import invitations
from memory_app.teams.models import Invitation, Membership, Project
from review.accounts.forms import JoinForm
from review.accounts.views.accounts import PASSWORD_BACKEND
from review.pages.access import lead_view, signed_in_user
from review.pages.responses import form_page, posted
from review.team.forms import InviteForm, errors_shown_on

logger = logging.getLogger(__name__)


@never_cache
@login_required
def invite(request: HttpRequest) -> HttpResponse:
    inviter = signed_in_user(request)
    if not invitations.led_by(inviter).exists():
        raise PermissionDenied("Only a project's leads can invite someone to it.")
    form = InviteForm(inviter, posted(request), request.GET.getlist("project"))
    context: dict[str, object] = {"by_email": settings.MEMORY_SENDS_EMAIL}
    if form.is_valid():
        chosen = form.cleaned_data
        link = public_url(invitations.invite(inviter, **chosen))
        context |= chosen | {"inviter": inviter, "link": link}
        if settings.MEMORY_SENDS_EMAIL:
            _send(
                request, chosen["invitee"], render_to_string("team/invitation_email.txt", context)
            )
        form = InviteForm(inviter, None, [project.slug for project in chosen["projects"]])
    return form_page(request, "team/invite.html", form, **context)


def _send(request: HttpRequest, invitee: str, body: str) -> None:
    try:
        validate_email(invitee)
        send_mail("An invitation to Team Memory", body, None, [invitee])
    except ValidationError:
        pass  # a name: the inviter passes the link on
    except OSError as error:
        logger.warning("Cannot send an invitation: %s", error)
        messages.warning(request, "The e-mail could not be sent. Pass the link on yourself.")
    else:
        messages.success(request, f"Sent to {invitee}.")


@require_POST
@lead_view
def withdraw(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    found = get_object_or_404(member.project.invitations, public_id=public_id)
    found.projects.remove(member.project)
    messages.success(request, f"The link for {found} no longer lets anyone into {member.project}.")
    return redirect("project-settings", member.project.slug)


@sensitive_post_parameters()
@never_cache
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    """Opening the link spends nothing, so a chat program's preview cannot use it up."""
    found = invitations.find_invitation(key)
    if found is None:
        return render(request, "accounts/spent.html", status=404)
    form = JoinForm(found, posted(request))
    with errors_shown_on(form):
        if request.user.is_authenticated and request.method == "POST":
            return _welcome(request, found, invitations.accept(found, signed_in_user(request)))
        if form.is_valid():
            user, projects = form.join()
            login(request, user, PASSWORD_BACKEND)
            return _welcome(request, found, projects)
    offered = invitations.offered(found)
    context = {"invitation": found, "projects": offered}
    if request.user.is_authenticated and invitations.adds_nothing(found, signed_in_user(request)):
        context["already_in"] = invitations.ALREADY_IN
    return form_page(request, "accounts/invitation.html", form, **context)


def _welcome(request: HttpRequest, used: Invitation, projects: list[Project]) -> HttpResponse:
    if used.for_first_admin and not has_model():
        messages.success(request, "You are this installation’s admin.")
        return redirect("model-setup")
    if not projects:
        messages.success(request, "You are this installation’s admin. Start with a project.")
        return redirect("new-project")
    messages.success(request, f"Welcome to {', '.join(map(str, projects))}.")
    return redirect("/" if used.for_first_admin else f"/p/{projects[0].slug}/connect/")
