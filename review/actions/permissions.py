"""Who may decide what."""

from django.core.exceptions import PermissionDenied

from memory_app.notes.models import Content, Kind, Revision
from memory_app.teams.models import Membership
from memory_app.teams.owners import Owners


def may_decide(member: Membership, content: Content) -> bool:
    """Leads decide all; owners, ordinary notes in their paths; developers, their own handoffs."""
    if member.is_lead:
        return True
    if not member.can_propose or content.risk:
        return False
    if isinstance(content, Revision) and content.always_served:
        return False
    if content.kind == Kind.HANDOFF:
        return content.developer_id == member.user_id
    return member.user_id in Owners(member.project).of(content.paths)


def require_decider(member: Membership, *contents: Content) -> None:
    if not all(may_decide(member, content) for content in contents):
        raise PermissionDenied(
            f"This takes a lead of {member.project}. An owner may decide ordinary notes that "
            "stay within their own paths."
        )
