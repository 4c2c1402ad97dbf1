"""Changing roles and removing members. An actor of None is the server's command line."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from memory_app.common.plurals import count
from memory_app.pipeline.queue.upkeep import reassign_owners
from memory_app.teams import invitations
from memory_app.teams.access import locked_for_lead
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Role, User


def change_role(member: Membership, role: str, actor: User | None) -> None:
    with transaction.atomic():
        project = locked_for_lead(member.project, actor)
        member = _current(member)
        if member.role == role:
            return
        if member.user.is_bot and role == Role.LEAD:
            raise ValidationError(f"{member.user} is a bot, and only a person can be a lead.")
        _keep_a_lead(member)
        invitations.withdraw_all(member)
        member.role = role
        member.save(update_fields=["role"])
        text = f"{member.user.username} became a {role}."
        if role == Role.VIEWER:
            text += _hand_over_notes(member, _default_heir(member, actor))
        project.team_changes.create(actor=actor, text=text)
    reassign_owners(project)


def remove_member(member: Membership, actor: User, heir: Membership | None = None) -> None:
    """Anyone may leave. The user stays, so that what they said and decided keeps their name."""
    with transaction.atomic():
        leaving = actor.pk == member.user_id
        if leaving:
            lock_projects([member.project_id])
        else:
            locked_for_lead(member.project, actor)
        member = _current(member)
        _keep_a_lead(member)
        heir = _checked_heir(member, heir) if heir else _default_heir(member, actor)
        text = f"{member.user.username} {'left' if leaving else 'was removed'}."
        member.project.team_changes.create(actor=actor, text=text + _hand_over_notes(member, heir))
        bound = member.user.tokens.filter(project=member.project, revoked_at=None)
        bound.update(revoked_at=timezone.now())
        invitations.withdraw_all(member)
        member.delete()
    reassign_owners(member.project)


def _current(member: Membership) -> Membership:
    if current := Membership.objects.filter(pk=member.pk).select_related("user", "project").first():
        return current
    raise ValidationError(f"{member.user} is no longer a member of {member.project}.")


def _other_leads(member: Membership) -> list[Membership]:
    leads = member.project.memberships.filter(role=Role.LEAD, user__is_active=True)
    return list(leads.exclude(pk=member.pk).select_related("user").order_by("pk"))


def _keep_a_lead(member: Membership) -> None:
    if member.is_lead and not _other_leads(member):
        raise ValidationError(
            f"{member.user} is the last lead of {member.project}. Make someone else a lead first."
        )


def _default_heir(member: Membership, actor: User | None) -> Membership | None:
    leads = _other_leads(member)
    return next(iter([lead for lead in leads if lead.user == actor] or leads), None)


def _checked_heir(member: Membership, heir: Membership) -> Membership:
    heir = _current(heir)
    may_own = heir.can_propose and not heir.user.is_bot
    if heir == member or heir.project_id != member.project_id or not may_own:
        raise ValidationError("The new owner must be another lead or developer of this project.")
    return heir


def _hand_over_notes(member: Membership, heir: Membership | None) -> str:
    """Archived notes too, since they can be restored. Returns a sentence for the record."""
    notes = member.project.notes.filter(owner=member.user)
    moved = notes.update(owner=heir.user if heir else None, marked_at=timezone.now())
    if not (moved and heir):
        return ""
    return f" {heir.user.username} took over {count(moved, 'note')}."
