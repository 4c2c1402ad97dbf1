"""What an installation's admin can do beyond their own projects. Members are told of all of it."""

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from memory_app.public_urls import public_url
from memory_app.teams import users
from memory_app.teams.members import admit
from memory_app.teams.models import Membership, Project, Role, TeamChange, User
from memory_app.teams.organisation import repositories
from review.pages.access import admin_view, signed_in_user


@require_safe
@admin_view
def overview(request: HttpRequest) -> HttpResponse:
    return _page(request)


@require_POST
@admin_view
def join(request: HttpRequest, slug: str) -> HttpResponse:
    admin, project = signed_in_user(request), get_object_or_404(Project, slug=slug)
    admit(project, admin, Role.LEAD, admin, "as this installation's admin")
    messages.success(request, f"You are a lead of {project}. Its members can see that you joined.")
    return redirect("project-settings", slug)


@never_cache
@require_POST
@admin_view
def password_link(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk, is_bot=False)
    text = f"Made a password link for {person.username}, as this installation's admin."
    TeamChange.objects.bulk_create(
        TeamChange(project_id=member.project_id, actor=signed_in_user(request), text=text)
        for member in person.memberships.all()
    )
    link = public_url(users.new_password_link(person))
    return _page(request, person=person, link=link)


def _page(request: HttpRequest, **context: object) -> HttpResponse:
    leading = Membership.objects.filter(
        project=OuterRef("pk"), user=signed_in_user(request), role=Role.LEAD
    )
    projects = repositories().annotate(size=Count("memberships"), led=Exists(leading))
    people = (
        User.objects.filter(is_bot=False)
        .prefetch_related("memberships__project")
        .order_by("username")
    )
    context |= {"projects": projects.order_by("slug"), "people": people}
    return render(request, "team/admin.html", context)
