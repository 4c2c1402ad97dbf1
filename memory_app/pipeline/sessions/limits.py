"""How many cards one session may add, so that it floods neither the queue nor the database."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, Min, QuerySet
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.distill.drafts import Draft
from memory_app.notes.models import Candidate, Kind
from memory_app.pipeline.queue.ranking import support_for
from memory_app.pipeline.queue.relating import set_status

MOST_CARDS = 40  # from one session in a day, and the most drafts that one transaction stores
MOST_UNASKED = 8  # turns of one session, in a day, whose cards nobody asked for


def within_limit(session: Session, drafts: Sequence[Draft], distiller: str) -> list[Draft]:
    """The best drafts that there is room for, in the order in which they were said.

    One that repeats or amends something needs no room, since it adds no new subject.
    """
    room = max(MOST_CARDS - _todays(session).filter(distiller=distiller).count(), 0)
    best = sorted(enumerate(drafts), key=lambda pair: (not pair[1].explicit, -pair[1].score))
    related = [place for place, draft in best if draft.relations]
    new = [place for place, draft in best if not draft.relations]
    return [drafts[place] for place in sorted([*related, *new[:room]][:MOST_CARDS])]


def record_held_back(session: Session, count: int) -> None:
    """On the session's page, and on its best card, where a reviewer sees it."""
    before = F("held_back") if session.distilled_count else 0  # it may be read again
    Session.objects.filter(pk=session.pk).update(held_back=before + count)
    pending = _todays(session).filter(status=Candidate.Status.PENDING)
    if count and (card := pending.order_by("-rank", "pk").first()):
        card.warnings = [
            *card.warnings,
            f"Its session held {count:,} more than one session may add, and they were held back. "
            "A long list is better imported as a rule file.",
        ]
        card.save(update_fields=["warnings"])


def archive_weakest(session: Session) -> None:
    """Keep the cards of the best turns. The rest go to the archive until somebody repeats them."""
    if session.source:  # it is many threads or documents, whose cards wait in the first review
        return
    unasked = _todays(session).filter(status=Candidate.Status.PENDING, explicit=False)
    cards = list(unasked.annotate(turn=Min("evidence__event")).order_by("-rank", "-pk"))
    best_turns = list(dict.fromkeys(card.turn for card in cards))[:MOST_UNASKED]
    surplus = [card for card in cards if card.turn not in best_turns]
    supports = support_for(surplus)
    for card in surplus:
        if supports[card.pk].is_lone and not card.changes.exists():
            why = f"Its session gave {MOST_UNASKED} stronger cards."
            set_status(card, Candidate.Status.LAPSED, why)


def _todays(session: Session) -> QuerySet[Candidate]:
    since = timezone.now() - timedelta(days=1)
    return session.candidates.filter(created_at__gte=since).exclude(kind=Kind.HANDOFF)
