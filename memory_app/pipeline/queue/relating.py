"""What becomes of cards that are alike, or at odds, without being sure repeats."""

from django.db.models import Q

from memory_app.notes.models import Candidate, Evidence, Kind, Note
from memory_app.pipeline.models import Likeness
from memory_app.pipeline.queue.matching import Match
from memory_app.pipeline.queue.quotes import OBSERVERS, last_said, said_by_a_person

Status, Label = Candidate.Status, Likeness.Label

# Replacing takes a card out of the queue unseen, so a doubtful contradiction only flags both.
REVERSAL_CONFIDENCE = 0.8


def set_status(card: Candidate, status: str, reason: str) -> None:
    card.status, card.status_reason = status, reason
    card.version += 1
    card.save(update_fields=["status", "status_reason", "version"])


def relate(card: Candidate, found: list[Match]) -> list[Candidate]:
    """Set the card's hint and likenesses. Returns the pending cards that it is like."""
    if card.operation in (Candidate.Operation.RETIRE, Candidate.Operation.SHARE):
        return []
    found = [m for m in found if m.label != "compatible" and m.item != card.target_note]
    labels = {match.label for match in found if _is_in_force(match)}
    card.hint = min(labels, default="")  # "contradiction" sorts before "duplicate"
    card.save(update_fields=["hint"])
    rows, alike = [], []
    for match in found:
        if isinstance(match.item, Candidate):
            rows.append(Likeness(card=card, other=match.item, label=match.label))
            if match.item.is_pending:
                rows.append(Likeness(card=match.item, other=card, label=match.label))
                alike.append(match.item)
        elif isinstance(match.item, Note):
            outdated = match.label == "contradiction" and _said_before(card, match.item)
            label = Label.OUTDATED if outdated else match.label
            rows.append(Likeness(card=card, note=match.item, label=label))
    Likeness.objects.filter(Q(card=card) | Q(card__in=alike, other=card)).delete()
    Likeness.objects.bulk_create(rows)
    return alike


def _is_in_force(match: Match) -> bool:
    if isinstance(match.item, Note):
        return match.item.is_active
    return not isinstance(match.item, Candidate)


def _said_before(card: Candidate, note: Note) -> bool:
    said = last_said(card.evidence.all()) or card.created_at
    return said < (last_said(note.evidence.all()) or note.created_at)


def settle_reversals(card: Candidate, evidence: Evidence, found: list[Match]) -> None:
    """Of two pending cards at odds, the one said later replaces the other (law 9)."""
    said = last_said(card.evidence.all()) or evidence.at
    rivals = {
        match.item: last_said(match.item.evidence.all()) or match.item.created_at
        for match in found
        if isinstance(match.item, Candidate)
        and match.item.is_pending
        and match.label == "contradiction"
        and match.confidence >= REVERSAL_CONFIDENCE
        and not match.item.evidence.filter(event=evidence.event_id).exists()
    }
    for rival, rival_said in rivals.items():
        if rival_said > said and rival.session_id and _may_replace(rival, card):
            _replace(card, by=rival)
            return
    for rival, rival_said in rivals.items():
        if rival_said <= said and said_by_a_person(evidence) and _may_replace(card, rival):
            _replace(rival, by=card)


def _may_replace(newer: Candidate, older: Candidate) -> bool:
    """An exception for a day, a branch or a folder ends no rule, and one voice outvotes no two."""
    if (newer.kind == Kind.WORKAROUND) != (older.kind == Kind.WORKAROUND):
        return False
    if newer.scope_key != older.scope_key and (newer.paths or newer.branch or newer.developer_id):
        return False
    if newer.needs_wording or older.vouches.exists():
        return False
    speakers = newer.evidence.exclude(role__in=OBSERVERS).values_list("speaker", flat=True)
    people = set(speakers)
    others = set(older.evidence.values_list("speaker", flat=True)) - people
    return bool(people) and len(others) <= len(people)


def _replace(card: Candidate, *, by: Candidate) -> None:
    set_status(card, Status.REPLACED, f"Reversed by {by.public_id}, which was said later.")
