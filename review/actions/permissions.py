"""Who may decide what."""

from django.core.exceptions import PermissionDenied

from memory_app.notes.models import Candidate, Content, Kind, Note, Revision
from memory_app.teams.models import Membership
from memory_app.teams.owners import Owners


def may_decide(member: Membership, content: Content) -> bool:
    """Leads decide all; owners, ordinary notes in their paths; developers, their own handoffs."""
    if member.is_lead:
        return True
    if not member.can_propose or content.risk or content.guard:
        return False
    if isinstance(content, Revision) and content.always_served:
        return False
    if content.kind == Kind.HANDOFF:
        return content.developer_id == member.user_id
    return member.user_id in Owners(member.project).of(content.paths)


def may_decide_card(member: Membership, card: Candidate) -> bool:
    if card.operation == Candidate.Operation.SHARE:
        return member.is_lead
    if note := card.target_note:
        return may_decide(member, card) and may_decide(member, note.revision)
    # Its author may edit a risky item out of a handoff; the final text is checked again.
    own_handoff = card.kind == Kind.HANDOFF and card.developer_id == member.user_id
    return (own_handoff and member.can_propose) or may_decide(member, card)


def may_close(member: Membership, note: Note) -> bool:
    """Archive it or tick its items, which the author of a handoff still may once it is shared."""
    current = note.revision
    if may_decide(member, current):
        return True
    shared = current.kind == Kind.HANDOFF and not (current.developer_id or current.always_served)
    return shared and member.can_propose and note.revisions.filter(developer=member.user).exists()


def require_decider(member: Membership, *contents: Content) -> None:
    require(member, all(may_decide(member, content) for content in contents))


def require(member: Membership, permitted: bool) -> None:
    if not permitted:
        raise PermissionDenied(
            f"This takes a lead of {member.project}. An owner may decide ordinary notes that "
            "stay within their own paths and carry no guard."
        )
