"""A candidate's place in the queue."""

from memory_app.notes.models import Candidate


def rerank(candidate: Candidate) -> None:
    people = candidate.evidence.order_by().values("speaker").distinct().count()
    rank = candidate.score + people + candidate.vouches.count()
    Candidate.objects.filter(pk=candidate.pk).update(rank=rank)


def why_here(candidate: Candidate) -> str:
    return f"{candidate.evidence.order_by().values('speaker').distinct().count()} developers"
