"""What a session's own agent proposes: how much it may, and whether the person really said it."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory_app.capture.models import Event
from memory_app.distill.checks import quote_pattern
from memory_app.notes.models import Candidate, Evidence, Kind
from memory_app.pipeline.queue import quotes
from memory_app.pipeline.queue.folding import Placement, Submitted
from memory_app.pipeline.queue.ranking import rerank
from memory_app.pipeline.queue.relating import is_replaceable_fallback, take_over
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership
from memory_app.transcripts.events import PERSONS_TOOLS
from memory_app.waking import wake

MOST_PROPOSALS = 10  # from one session in a day
UNNAMED = "-"  # a client that names no session; each hour of its calls counts as one
SEARCHED = timedelta(days=7)  # either side of the proposal, since a laptop may upload late
SHORTEST_QUOTE = 8  # characters; a bare "yes" would be found in any session
NEARBY_EVENTS = 20


def require_under_limit(member: Membership, session: str) -> None:
    since = timezone.now() - timedelta(hours=24 if session else 1)
    made = member.project.candidates.filter(
        author=member.user, proposed_in=session or UNNAMED, created_at__gte=since
    )
    if made.count() >= MOST_PROPOSALS:
        raise ValidationError(
            f"Not queued: this session has made its {MOST_PROPOSALS} proposals. Make no more, and "
            "tell the user that `memory propose` can send anything else that matters."
        )


def after_proposal(submitted: Submitted, member: Membership, session: str) -> None:
    card = submitted.candidate
    if submitted.outcome == Placement.CREATED:
        Candidate.objects.filter(pk=card.pk).update(proposed_in=session or UNNAMED)
    find_quotes_later(member.project_id, member.user_id)


def find_quotes_later(project_id: int, user_id: int) -> None:
    if _unconfirmed_quotes(project_id, user_id).exists():
        wake("memory_app.pipeline.tasks.find_quotes", project_id, user_id)


def find_quotes(project_id: int, user_id: int) -> None:
    """Give each of this developer's agents' proposals the evidence of a distilled card."""
    unconfirmed = list(_unconfirmed_quotes(project_id, user_id))
    if not unconfirmed:
        return
    turns = list(
        Event.objects.filter(
            Q(role=Event.Role.HUMAN) | Q(tool__in=PERSONS_TOOLS),
            project=project_id,
            session__user=user_id,
            session__source="",  # what `memory learn` sent was written by other people
            erased=False,
            arrived_at__gte=min(proposed.at for proposed in unconfirmed) - SEARCHED,
        )
    )
    for proposed in unconfirmed:
        if found := _nearest_turn_with(proposed, turns):
            _confirm(proposed, *found)


def _unconfirmed_quotes(project_id: int, user_id: int) -> QuerySet[Evidence]:
    unconfirmed = Evidence.objects.filter(
        candidate__project=project_id, speaker=user_id, role="", at__gte=timezone.now() - SEARCHED
    )
    return unconfirmed.exclude(agent="").exclude(candidate__kind=Kind.HANDOFF)


def _nearest_turn_with(proposed: Evidence, turns: Sequence[Event]) -> tuple[Event, str] | None:
    """The turn that is closest in time among those with the quote, and its exact words there."""
    words = proposed.quote.strip().strip('"“”')
    if len(words) < SHORTEST_QUOTE:
        return None
    pattern = quote_pattern(words)
    found = [(turn, match[0]) for turn in turns if (match := pattern.search(turn.text))]
    return min(found, key=lambda f: abs((f[0].at or f[0].arrived_at) - proposed.at), default=None)


@transaction.atomic
def _confirm(proposed: Evidence, turn: Event, words: str) -> None:
    lock_projects([turn.project_id])
    session, span = turn.session, (turn.position - NEARBY_EVENTS, turn.position + NEARBY_EVENTS)
    nearby = list(session.events.filter(erased=False, position__range=span).order_by("position"))
    stored = Evidence.objects.filter(pk=proposed.pk, role="").first()
    if session.deleted or turn not in nearby or not (stored and stored.candidate):
        return  # erased meanwhile, or another worker was quicker
    card, evidence = stored.candidate, quotes.from_session(session, nearby, turn.external_id, words)
    evidence.note_id = stored.note_id
    stored.delete()
    quotes.add_evidence(evidence, card)
    if card.proposed_in and card.author_id == session.user_id:
        Candidate.objects.filter(pk=card.pk, session=None).update(session=session)
    # The session may have been read before the proposal came.
    for other in Evidence.objects.filter(event=turn).exclude(candidate=card):
        old = other.candidate
        if old and quotes.share_words(other, evidence) and is_replaceable_fallback(old):
            take_over(card, old, "The session's agent proposed the same words.")
    rerank(card)
