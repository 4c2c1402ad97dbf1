"""Bots: identities for cloud agents and CI jobs, each in one project and with no sign-in."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from memory_app.teams.access import locked_for_lead
from memory_app.teams.models import Membership, Project, Role, User
from memory_app.teams.tokens import create_token
from memory_app.teams.users import create_user, find_user


@transaction.atomic
def create_bot(
    project: Project, name: str, actor: User | None, *, read_only: bool = False
) -> Membership:
    """An actor of None is the server's command line."""
    locked_for_lead(project, actor)
    if project.is_organisation:
        raise ValidationError("A bot belongs to one repository's project.")
    if find_user(name):
        raise ValidationError(f"The name {name} is taken. Try {name}-{project.slug}.")
    bot = create_user(name, is_bot=True)
    project.team_changes.create(actor=actor, text=f"Added the bot {bot.username}.")
    return project.memberships.create(user=bot, role=Role.VIEWER if read_only else Role.DEVELOPER)


@transaction.atomic
def new_bot_token(bot: Membership, actor: User | None, expires_at: datetime | None = None) -> str:
    """Its earlier tokens stop working, so this is also the remedy for one that has leaked."""
    locked_for_lead(bot.project, actor)
    if bot.user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now()):
        text = f"Replaced the token of the bot {bot.user.username}."
        bot.project.team_changes.create(actor=actor, text=text)
    return create_token(bot.user, "Bot", project=bot.project, expires_at=expires_at)
