"""A candidate's place in the queue, and the reasons for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import log2

from django.db.models import Q
from django.utils import timezone

from memory_app.common.plurals import count
from memory_app.notes.models import Candidate, Evidence, Kind, Note, Vouch
from memory_app.notes.models.candidates import URGENT_RANK
from memory_app.notes.voices import BOTS_OWN_WORD
from memory_app.pipeline.models import Likeness
from memory_app.teams.owners import Owners

Status, Label = Candidate.Status, Likeness.Label

SHARE_RANK = 100.0  # another project's lead is waiting: above all but the urgent
# Cards that only a backfill, a rule file or `memory learn` gave make up the first review. This much
# is taken off their ranks, so that one indexed column puts them after all others.
_FIRST_REVIEW_DROP = 100.0
_WEAK_RANK = 0.85
IN_FIRST_REVIEW = Q(rank__lt=-_FIRST_REVIEW_DROP / 2)
WEAK = Q(rank__lt=_WEAK_RANK - _FIRST_REVIEW_DROP) | (Q(rank__lt=_WEAK_RANK) & ~IN_FIRST_REVIEW)
NOTABLE_LEANING = 0.05
_PERIODS = {1: "in the last day", 7: "this week", 31: "in the last month"}
# What each likeness adds to the rank, and how the card puts it.
_REMARKS: dict[tuple[str, str], tuple[float, str]] = {
    (Label.CONTRADICTION, Note.Status.ACTIVE): (
        0.3,
        "Agents are served a note that it contradicts",
    ),
    (Label.OUTDATED, Note.Status.ACTIVE): (-0.3, "It is older than the note that it contradicts"),
    (Label.DUPLICATE, Note.Status.ARCHIVED): (0, "It repeats an archived note"),
    (Label.DUPLICATE, Note.Status.SUPERSEDED): (0, "It repeats a superseded note"),
    (Label.DUPLICATE, Status.REJECTED): (-0.3, "It repeats a rejected card"),
    (Label.SIMILAR, Note.Status.ARCHIVED): (0, "It resembles an archived note"),
    (Label.SIMILAR, Status.REJECTED): (-0.3, "It resembles a rejected card"),
    (Label.DIFFERS, Note.Status.ACTIVE): (0.15, "It may contradict a note that agents are served"),
    (Label.DIFFERS, Status.PENDING): (0, "Another pending card may disagree"),
    (Label.REFINES, Status.REPLACED): (0, "It amends an earlier card"),
    (Label.CONTRADICTION, Status.PENDING): (0, "Another pending card disagrees"),
    (Label.CONTRADICTION, Status.REPLACED): (0, "It reverses an earlier card"),
}


@dataclass
class Support:
    """Who stands behind a card. Saying it again in the same session adds nothing."""

    people: set[int | str] = field(default_factory=set)  # users, and a forge's or git's names
    sessions: set[int] = field(default_factory=set)
    agents: set[str] = field(default_factory=set)
    times: list[datetime] = field(default_factory=list)
    vouchers: set[int] = field(default_factory=set)
    similar: set[int | str] = field(default_factory=set)  # people behind pending likely duplicates
    said_lately: bool = False  # in a session that was no backfill, or in a proposal
    remarks: set[tuple[float, str]] = field(default_factory=set)

    @property
    def is_lone(self) -> bool:
        return len(self.people) <= 1 and len(self.sessions) <= 1 and not self.vouchers


def rerank(*cards: Candidate) -> None:
    """Store the rank of up to a few hundred cards."""
    cards = tuple(card for card in cards if card.rank < URGENT_RANK)
    supports = support_for(cards)
    for card in cards:
        rank = round(_rank(card, supports[card.pk]), 3)
        if rank != card.rank:
            card.rank = rank
            Candidate.objects.filter(pk=card.pk, rank__lt=URGENT_RANK).update(rank=rank)


def _rank(card: Candidate, support: Support) -> float:
    if card.operation == Candidate.Operation.SHARE:
        return SHARE_RANK
    # A score is at most 1, so a second person outweighs any difference between two scores.
    return (
        card.score
        - _FIRST_REVIEW_DROP * _is_for_first_review(card, support)
        + card.leaning
        + 1.0 * _doublings(len(support.people))
        + 0.3 * _doublings(min(len(support.sessions), 8))
        + 0.1 * _doublings(len(support.agents))
        + 0.4 * _doublings(1 + len(support.similar - support.people))
        + 0.6 * _doublings(1 + len(support.vouchers))
        + 0.4 * card.explicit
        - 0.1 * card.needs_wording
        - 0.4 * _is_stale_workaround(card, support)
        + sum(weight for weight, _ in support.remarks)
    )


def _is_for_first_review(card: Candidate, support: Support) -> bool:
    gathered = card.source in (Candidate.Source.DISTILLED, Candidate.Source.IMPORTED)
    is_new_note = card.operation == Candidate.Operation.ADD
    return gathered and is_new_note and bool(support.people) and not support.said_lately


def _doublings(count: int) -> float:
    return log2(max(count, 1))


def _is_stale_workaround(card: Candidate, support: Support) -> bool:
    said = max(support.times, default=card.created_at)
    return card.kind == Kind.WORKAROUND and timezone.now() - said > timedelta(days=2)


def support_for(cards: Sequence[Candidate]) -> dict[int, Support]:
    supports: dict[int, Support] = defaultdict(Support)
    ids = [card.pk for card in cards]
    evidence = Evidence.objects.filter(candidate__in=ids).exclude(BOTS_OWN_WORD).order_by()
    for pk, speaker, author, session, agent, at, backfill, place in evidence.values_list(
        "candidate", "speaker", "author", "session", "agent", "at", "session__backfill", "place"
    ):
        supports[pk].people.add(author or speaker)
        supports[pk].said_lately |= not (backfill or place)
        supports[pk].sessions.update([session] if session else [])
        supports[pk].agents.update([agent] if agent else [])
        supports[pk].times.append(at)
    for pk, user in Vouch.objects.filter(candidate__in=ids).values_list("candidate", "user"):
        supports[pk].vouchers.add(user)
    likenesses = Likeness.objects.filter(card__in=ids).values_list(
        "card", "label", "other__status", "note__status", "other__author", "other__author__is_bot"
    )
    for pk, label, status, note_status, user, is_bot in likenesses:
        if status == Status.PENDING and label in (Label.DUPLICATE, Label.SIMILAR):
            supports[pk].similar.update([] if is_bot else [user])
        elif remark := _REMARKS.get((label, status or note_status)):
            supports[pk].remarks.add(remark)
    return supports


def why_here(candidate: Candidate) -> str:
    """Such as "3 developers, 2 agents, this week"."""
    if candidate.source == Candidate.Source.SUSPENSION:
        return f"{candidate.author} suspended this note, so agents no longer receive it"
    if candidate.operation == Candidate.Operation.SHARE:
        return f"{candidate.author} offers it from another project"
    if candidate.source == Candidate.Source.COMMON:
        return "At least three projects have each approved this lesson"
    support = support_for([candidate])[candidate.pk]
    reasons = [_corroboration(candidate, support)]
    if candidate.explicit and candidate.source == Candidate.Source.DISTILLED:
        reasons.append("Somebody asked for it to be remembered")
    if others := len(support.similar - support.people):
        reasons.append(f"{count(others, 'other developer')} said something similar")
    if support.vouchers:
        reasons.append(f"{count(len(support.vouchers), 'developer')} vouched for it")
    reasons += sorted(words for _, words in support.remarks)
    if candidate.is_pending:
        if abs(candidate.leaning) >= NOTABLE_LEANING:
            verb = "accepted" if candidate.leaning > 0 else "rejected"
            reasons.append(f"Reviewers here have {verb} cards like it")
        reasons.append(candidate.status_reason.rstrip("."))
    return ". ".join(filter(None, reasons))


def _corroboration(card: Candidate, support: Support) -> str:
    if not support.people and card.author.is_bot:
        return f"Only the bot {card.author} has said this, and no person"
    parts = [count(len(support.people) or 1, "developer")]
    if len(support.sessions) > len(support.people):
        parts.append(count(len(support.sessions), "session"))
    if len(support.agents) > 1:
        parts.append(count(len(support.agents), "agent"))
    times = support.times or [card.created_at]
    days = (timezone.now() - min(times)).days
    long_ago = f"last said in {timezone.localtime(max(times)):%B %Y}"
    parts.append(next((words for limit, words in _PERIODS.items() if days < limit), long_ago))
    return ", ".join(parts)


def assign_owners(cards: Sequence[Candidate]) -> None:
    """Hand cards of one project to whoever owns all of their paths."""
    if not cards:
        return
    owners, links = Owners(cards[0].project), Candidate.owners.through
    links.objects.filter(candidate__in=cards).delete()
    links.objects.bulk_create(
        links(candidate_id=card.pk, user_id=user)
        for card in cards
        if card.kind != Kind.HANDOFF
        for user in owners.of(card.paths)
    )
