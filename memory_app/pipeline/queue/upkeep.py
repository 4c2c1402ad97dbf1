"""Keeping the queue in order as time passes and reviewers decide."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory_app.batches import batches
from memory_app.notes.candidates import IN_HANDOFF_LANE
from memory_app.notes.models import Candidate, Kind
from memory_app.pipeline.queue import matching
from memory_app.pipeline.queue.acceptance import acceptance_of
from memory_app.pipeline.queue.ranking import WEAK, assign_owners, rerank, support_for
from memory_app.pipeline.queue.relating import relate, set_status
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project

Source, Status = Candidate.Source, Candidate.Status

LAPSE_AFTER = timedelta(days=30)
HANDOFF_LAPSES_AFTER = timedelta(days=7)
COMPARED_AGAIN = 40  # cards from the top: the day's list, and the next day's


def reassign_owners(project: Project) -> None:
    """Call this when a project's path owners or roles have changed."""
    _in_batches(project, _queue(project), assign_owners)


def refresh(project: Project) -> None:
    """Rank every card by the latest decisions, and compare the best with the latest notes."""
    relearn(project)
    for card in _queue(project).order_by("-rank", "id")[:COMPARED_AGAIN]:
        compare_again(card)


def relearn(project: Project) -> None:
    acceptance = acceptance_of(project)
    leanings: dict[int, float] = {}
    for cards in batches(_queue(project)):  # the slow part, so it holds no lock
        leanings.update(zip([card.pk for card in cards], acceptance.leanings(cards), strict=True))

    def store(cards: list[Candidate]) -> None:
        for card in cards:
            if (leaning := leanings.get(card.pk, card.leaning)) != card.leaning:
                card.leaning = leaning
                card.save(update_fields=["leaning"])
        rerank(*cards)

    _in_batches(project, _queue(project), store)


def compare_again(card: Candidate) -> None:
    """Bring a card's hint up to date. This never folds or replaces it: somebody may be reading."""
    matching.prepare(card.project, card.statement)
    found = matching.find_matches(card)
    with transaction.atomic():
        lock_projects([card.project_id])
        if _queue(card.project).filter(pk=card.pk, version=card.version).exists():
            rerank(card, *relate(card, found))


def lapse(project: Project) -> None:
    """Archive lone weak cards that have waited 30 days, and handoffs that have waited 7."""
    cutoff = timezone.now() - LAPSE_AFTER
    touched = (
        Q(evidence__arrived_at__gt=cutoff)
        | Q(comments__at__gt=cutoff)
        | Q(changes__decision__at__gt=cutoff)
        | Q(snoozed_until__gt=cutoff)
    )
    weak = _queue(project).filter(
        WEAK, source__in=[Source.DISTILLED, Source.PROPOSED], explicit=False, created_at__lte=cutoff
    )
    _in_batches(project, weak.exclude(touched), _lapse_lone)
    handoffs = project.candidates.filter(
        IN_HANDOFF_LANE,
        status=Status.PENDING,
        created_at__lte=timezone.now() - HANDOFF_LAPSES_AFTER,
    )
    _in_batches(project, handoffs, _lapse_handoffs)


def _lapse_lone(cards: list[Candidate]) -> None:
    supports = support_for(cards)
    for card in cards:
        if supports[card.pk].is_lone:
            set_status(card, Status.LAPSED, "Nobody repeated it or vouched for it in 30 days.")


def _lapse_handoffs(cards: list[Candidate]) -> None:
    for card in cards:
        set_status(card, Status.LAPSED, "Its author did not approve it within 7 days.")


def _queue(project: Project) -> QuerySet[Candidate]:
    return project.candidates.filter(status=Status.PENDING).exclude(kind=Kind.HANDOFF)


def _in_batches(
    project: Project, cards: QuerySet[Candidate], change: Callable[[list[Candidate]], None]
) -> None:
    """Each batch is read and changed in a short transaction, so that no reviewer waits long."""
    for batch in batches(list(cards.values_list("pk", flat=True))):
        with transaction.atomic():
            lock_projects([project.pk])
            change(list(cards.filter(pk__in=batch)))
