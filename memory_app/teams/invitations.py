"""One-time links: a lead's invitation to some projects, and the first admin's."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from memory_app.teams.locks import lock_projects
from memory_app.teams.members import RISING, admit
from memory_app.teams.models import Invitation, Membership, Project, Role, User
from memory_app.teams.tokens import digest

LIFETIME = timedelta(days=7)
SPENT = "This link has been used, has expired or was withdrawn."
ALREADY_IN = "You are already a member. The link still works for the person it was made for."


def first_admin_link() -> str | None:
    """The path of a new link, or None once there is an admin. Using one link ends them all."""
    return None if _admin_exists() else _new_link(None, "The first admin", Role.LEAD, [])


def invite(inviter: User, invitee: str, role: str, projects: Collection[Project]) -> str:
    if not set(projects) <= set(led_by(inviter)):
        raise PermissionDenied("Only a project's leads can invite someone to it.")
    return _new_link(inviter, invitee, role, projects)


def led_by(user: User) -> QuerySet[Project]:
    """Not the organisation, whose keepers only an admin names."""
    return Project.objects.filter(
        memberships__user=user, memberships__role=Role.LEAD, is_organisation=False
    )


def unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("inviter")


def find_invitation(key: str) -> Invitation | None:
    invitation = unexpired().filter(digest=digest(key)).first()
    if invitation is None:
        return None
    usable = not _admin_exists() if invitation.for_first_admin else offered(invitation).exists()
    return invitation if usable else None


def offered(invitation: Invitation) -> QuerySet[Project]:
    """An invitation reaches a project only while its sender leads there."""
    if invitation.inviter is None:
        return Project.objects.all()
    return led_by(invitation.inviter).filter(invitations=invitation)


def adds_nothing(invitation: Invitation, user: User) -> bool:
    """The user has that role, or a higher one, in each of its projects."""
    enough = user.memberships.filter(role__in=RISING[RISING.index(Role(invitation.role)) :])
    projects = offered(invitation)
    new = projects.exclude(pk__in=enough.values("project"))
    return not invitation.for_first_admin and projects.exists() and not new.exists()


def withdraw_all(sender: Membership) -> None:
    """For someone who stops leading a project. Leading it again does not revive the links."""
    invitations = sender.project.invitations
    invitations.remove(*invitations.filter(inviter=sender.user_id))


@transaction.atomic
def accept(invitation: Invitation, user: User) -> list[Project]:
    """Of two people who use one link at once, only the one who deletes it gets in."""
    lock_projects(list(offered(invitation).values_list("pk", flat=True)))
    projects = list(offered(invitation))
    if adds_nothing(invitation, user):
        raise ValidationError(ALREADY_IN)
    first = invitation.for_first_admin
    spent = Invitation.objects.filter(Q(inviter=None) if first else Q(pk=invitation.pk))
    if not spent.delete()[0] or not (first or projects):
        raise ValidationError(SPENT)
    if first:
        user.is_superuser = True
        user.save(update_fields=["is_superuser"])
    how = "as this installation's first admin" if first else "by invitation"
    for project in projects:
        admit(project, user, invitation.role, invitation.inviter or user, how)
    return projects


def _admin_exists() -> bool:
    """One who can sign in: with a password, or who has done so through the identity provider."""
    admins = User.objects.filter(is_superuser=True, is_active=True)
    return any(admin.has_password or admin.last_login for admin in admins)


@transaction.atomic
def _new_link(inviter: User | None, invitee: str, role: str, projects: Collection[Project]) -> str:
    now, key = timezone.now(), secrets.token_urlsafe(32)
    Invitation.objects.filter(expires_at__lte=now).delete()
    invitation = Invitation.objects.create(
        digest=digest(key), inviter=inviter, invitee=invitee, role=role, expires_at=now + LIFETIME
    )
    invitation.projects.set(projects)
    return reverse("invitation", args=[key])
