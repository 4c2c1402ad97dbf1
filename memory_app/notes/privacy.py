"""Which candidates and sessions a member may read."""

from django.db.models import Q, QuerySet

from memory_app.capture.models import Session
from memory_app.notes.models import Candidate, Kind
from memory_app.teams.models import Membership

# It is made of the session's prompts and commands, so until approved it is as private as they are.
DRAFTED_HANDOFF = Q(kind=Kind.HANDOFF, source=Candidate.Source.DISTILLED, note=None)


def reads_all_sessions(member: Membership) -> bool:
    return member.is_lead and member.project.leads_read_transcripts


def readable_sessions(member: Membership) -> QuerySet[Session]:
    sessions = member.project.sessions.filter(deleted=False, event_count__gt=0)
    return sessions if reads_all_sessions(member) else sessions.filter(in_charge_of(member))


def in_charge_of(member: Membership) -> Q:
    """The sessions that a member may erase: their own, and for a lead those of the bots."""
    own = Q(user=member.user_id)
    return own | Q(user__is_bot=True) if member.is_lead else own


def readable_candidates(member: Membership) -> QuerySet[Candidate]:
    candidates = member.project.candidates.all()
    if reads_all_sessions(member):
        return candidates
    return candidates.filter(~DRAFTED_HANDOFF | Q(author=member.user_id))
