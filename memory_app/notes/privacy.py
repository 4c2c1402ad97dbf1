"""Which candidates and sessions a member may read."""

from django.db.models import Q, QuerySet

from memory_app.capture.models import Session
from memory_app.notes.models import Candidate, Kind
from memory_app.prepared import prepared
from memory_app.teams.models import Membership

# Most sessions yield one, made of their prompts and commands. Until approved, it is transcript.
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
    return candidates.filter(_open_to(member.user_id))


def readable_candidate(member: Membership, public_id: str) -> Candidate | None:
    reader = None if reads_all_sessions(member) else member.user_id
    for candidate in _candidate(member.project_id, public_id, reader):
        candidate.project = member.project
        return candidate
    return None


@prepared
def _candidate(project: int, public_id: str, reader: int | None) -> QuerySet[Candidate]:
    found = Candidate.objects.filter(project=project, public_id=public_id)
    return found if reader is None else found.filter(_open_to(reader))


def _open_to(user: int) -> Q:
    return ~DRAFTED_HANDOFF | Q(author=user)
