"""Everything is fetched through a membership: outsiders get 404, the wrong role 403."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Project, Role, User


def membership_for(user: User | AnonymousUser, slug: str) -> Membership:
    memberships = Membership.objects.select_related("project", "user")
    return get_object_or_404(memberships, user=user.pk, project__slug=slug)


def require_lead(member: Membership) -> None:
    if not member.is_lead:
        raise PermissionDenied(f"Only a lead of {member.project} can do that.")


def require_developer(member: Membership) -> None:
    if not member.can_propose:
        raise PermissionDenied(f"Viewers of {member.project} can only read.")


def locked_for_lead(project: Project, actor: User | None) -> Project:
    """Lock the project and check that the actor still leads it. None is a server command."""
    project = lock_projects([project.pk])[project.pk]
    if actor and not project.memberships.filter(user=actor, role=Role.LEAD).exists():
        raise PermissionDenied(f"Only a lead of {project} can do that.")
    return project
