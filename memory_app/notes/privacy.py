"""Which candidates a member may read."""

from django.db.models import Q, QuerySet

from memory_app.notes.models import Candidate, Kind
from memory_app.teams.models import Membership

# Most sessions yield one, made of their prompts and commands. Until approved, it is transcript.
DRAFTED_HANDOFF = Q(kind=Kind.HANDOFF, source=Candidate.Source.DISTILLED, note=None)


def readable_candidates(member: Membership) -> QuerySet[Candidate]:
    candidates = member.project.candidates.all()
    if member.is_lead and member.project.leads_read_transcripts:
        return candidates
    return candidates.filter(~DRAFTED_HANDOFF | Q(author=member.user_id))
