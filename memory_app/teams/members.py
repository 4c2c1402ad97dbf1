"""Joining a project. Leaving one and stepping down also move notes and cards: see review.team."""

from django.core.exceptions import ValidationError
from django.db import transaction

from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Project, Role, User

RISING = [Role.VIEWER, Role.DEVELOPER, Role.LEAD]


@transaction.atomic
def admit(project: Project, user: User, role: str, actor: User | None, how: str = "") -> Membership:
    """Give the user at least this role, and tell the project's members."""
    if user.is_bot:
        raise ValidationError(f"{user.username} is a bot, which keeps its one project and role.")
    lock_projects([project.pk])
    member, new = project.memberships.get_or_create(user=user, defaults={"role": role})
    if new or RISING.index(Role(role)) > RISING.index(Role(member.role)):
        member.role = role
        member.save(update_fields=["role"])
        text = f"{user.username} {'joined as' if new else 'became'} a {role}"
        project.team_changes.create(actor=actor, text=f"{text}, {how}." if how else f"{text}.")
    return member
