"""A project's members, settings and owners, and new projects."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from memory_app.teams import invitations
from memory_app.teams.access import require_lead
from memory_app.teams.models import Membership, OwnersFile
from memory_app.teams.projects import may_create_projects
from review.actions.publishing import room_needed
from review.pages.access import lead_view, member_view, signed_in_user
from review.pages.paging import page_of
from review.pages.responses import form_page, posted
from review.team.forms import (
    NewProjectForm,
    OwnersForm,
    RemovalForm,
    RoleForm,
    SettingsForm,
    errors_shown_on,
)
from review.team.members import change_role, remove_member
from review.team.owners import remarks, set_owners
from review.team.projects import start_project
from review.team.settings import change_settings

MOST_REMARKS = 10


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    if not may_create_projects(user):
        raise PermissionDenied(
            "Only an admin or a lead can create a project. Ask one to invite you."
        )
    form = NewProjectForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            project = start_project(form.cleaned_data["slug"], form.cleaned_data["remotes"], user)
            messages.success(request, f"Created {project}. Invite your team under Settings.")
            return redirect(project)
    return form_page(request, "team/new_project.html", form)


@require_safe
@member_view
def team(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    if project.is_organisation:
        return redirect("organisation")
    context = {
        "members": project.memberships.select_related("user").order_by("user__username"),
        "invitations": invitations.unexpired().filter(projects=project).order_by("pk"),
        "page": page_of(request, project.team_changes.select_related("actor"), 15),
    }
    return render(request, "team/team.html", context)


@lead_view
def edit_settings(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = SettingsForm(project, posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            change_settings(
                project, member.user, {name: form.cleaned_data[name] for name in form.retyped}
            )
            messages.success(request, "Saved.")
            return redirect("project-settings", project.slug)
    return form_page(request, "team/settings.html", form, needed=room_needed(project))


@member_view
def owners(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        require_lead(member)
    saved = OwnersFile.objects.filter(project=project).values("text").first()
    form = OwnersForm(posted(request), request.FILES or None, initial=dict(saved or {"text": ""}))
    if form.is_valid():
        text = form.cleaned_data["file"] or form.cleaned_data["text"]
        with errors_shown_on(form):
            parsed = set_owners(project, text, member.user)
            messages.success(request, "Saved. Waiting cards have gone to their owners.")
            _warn(request, remarks(parsed))
            return redirect("project-owners", project.slug)
    rows = project.path_owners.select_related("membership__user")
    return form_page(request, "team/owners.html", form, rows=rows)


def _warn(request: HttpRequest, warnings: list[str]) -> None:
    for warning in warnings[:MOST_REMARKS]:
        messages.warning(request, warning)
    if rest := warnings[MOST_REMARKS:]:
        messages.warning(request, f"Further lines skipped: {len(rest)}.")


@member_view
def edit_member(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    subject = _subject(member, pk)
    form = RoleForm(posted(request), initial={"role": subject.role})
    if form.is_valid():
        with errors_shown_on(form):
            change_role(subject, form.cleaned_data["role"], member.user)
            messages.success(request, f"{subject.user} is a {form.cleaned_data['role']}.")
            return redirect("project-settings", member.project.slug)
    return _member_page(request, subject, form, RemovalForm(subject))


@require_POST
@member_view
def remove(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    subject = _subject(member, pk)
    form = RemovalForm(subject, request.POST)
    if form.is_valid():
        with errors_shown_on(form):
            remove_member(subject, member.user, form.cleaned_data["heir"])
            messages.success(request, f"{subject.user} is no longer a member of {member.project}.")
            if subject == member:
                return redirect("/")
            return redirect("project-settings", member.project.slug)
    return _member_page(request, subject, RoleForm(initial={"role": subject.role}), form)


def _subject(member: Membership, pk: int) -> Membership:
    """Leads may manage anyone; others, only themselves. Of the keepers, only an admin may."""
    if pk != member.pk:
        require_lead(member)
        if member.project.is_organisation and not member.user.is_superuser:
            raise PermissionDenied("Only an admin says who keeps the organisation's rules.")
    return get_object_or_404(member.project.memberships.select_related("user"), pk=pk)


def _member_page(
    request: HttpRequest, subject: Membership, role: RoleForm, removal: RemovalForm
) -> HttpResponse:
    owned = subject.project.notes.filter(owner=subject.user).count()
    context = {"subject": subject, "role": role, "removal": removal, "owned": owned}
    context["transcripts"] = subject.project.sessions.filter(
        user=subject.user, deleted=False
    ).count()
    status = 422 if role.errors or removal.errors else 200
    return render(request, "team/member.html", context, status=status)
