"""What becomes of cards that are alike, or at odds, without being repeats."""

from django.db.models import Q

from memory_app.common.globs import covers
from memory_app.distill.fallback import FallbackDistiller
from memory_app.notes.content import flag_risky
from memory_app.notes.models import Assessment, Candidate, Evidence, Kind, Note
from memory_app.notes.voices import voices_in
from memory_app.pipeline.models import Likeness
from memory_app.pipeline.queue.matching import Match
from memory_app.pipeline.queue.quotes import (
    OBSERVERS,
    add_evidence,
    last_said,
    said_by_a_person,
    share_words,
)
from memory_app.pipeline.queue.ranking import rerank

Status, Label = Candidate.Status, Likeness.Label

VAGUE = "It names nothing in particular, so an agent may act no differently for it."


def set_status(card: Candidate, status: str, reason: str) -> None:
    card.status, card.status_reason = status, reason
    card.version += 1
    card.save(update_fields=["status", "status_reason", "version"])


def apply_assessment(card: Candidate) -> bool:
    """Mark the card, without saving it, with what a model said of these words. True if any."""
    said = Assessment.objects.filter(project=card.project_id, fingerprint=card.fingerprint).first()
    if said is None or card.operation == Candidate.Operation.RETIRE:
        return False
    if said.high_risk:
        flag_risky(card)
    if said.vague and VAGUE not in card.warnings:
        card.warnings = [*card.warnings, VAGUE]
    return said.high_risk or said.vague


def relate(card: Candidate, found: list[Match]) -> list[Candidate]:
    """Set the card's hint and likenesses. Returns the pending cards that it is like."""
    if not card.has_own_wording:
        return []
    found = [m for m in found if m.label != "compatible" and m.item != card.target_note]
    labels = {match.label for match in found if _is_in_force(match)}
    card.hint = next((hint for hint in Candidate.Hint.values if hint in labels), "")
    card.save(update_fields=["hint"])
    rows, alike = [], []
    for match in found:
        if isinstance(match.item, Candidate):
            rows.append(Likeness(card=card, other=match.item, label=match.label))
            if match.item.is_pending:
                back = Label.SIMILAR if match.label == "refines" else match.label
                rows.append(Likeness(card=match.item, other=card, label=back))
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


def settle_amendments(card: Candidate, evidence: Evidence, found: list[Match]) -> None:
    """Of two pending cards, the one said later replaces the one that it reverses or refines.

    That takes a card out of the queue unseen, so a guess is never enough for it.
    """
    said = last_said(card.evidence.all()) or evidence.at
    rivals = [
        (match.item, match.label, last_said(match.item.evidence.all()) or match.item.created_at)
        for match in found
        if isinstance(match.item, Candidate)
        and match.item.is_pending
        and match.label in ("contradiction", "refines")
        and not match.item.evidence.filter(event=evidence.event_id).exists()
    ]
    for rival, label, rival_said in rivals:
        is_later = label == "contradiction" and rival_said > said and rival.session_id
        if is_later and _may_replace(rival, card):
            _reverse(card, by=rival)
            return
    for rival, label, rival_said in rivals:
        if rival_said > said or not said_by_a_person(evidence) or not _may_replace(card, rival):
            continue
        if label == "refines":
            take_over(card, rival, "It was amended later.")
        else:
            _reverse(rival, by=card)


def _may_replace(newer: Candidate, older: Candidate) -> bool:
    """Whether a card may replace an older one with no reviewer's decision.

    It must apply wherever the older one does, and both or neither must be workarounds. At least
    as many people must have said it as said only the older one, which nobody has vouched for.
    """
    if (newer.kind == Kind.WORKAROUND) != (older.kind == Kind.WORKAROUND):
        return False
    if not newer.covers_audience_of(older):
        return False
    if not covers(newer.paths, older.paths) or newer.needs_wording or older.vouches.exists():
        return False
    people = voices_in(newer.evidence.exclude(role__in=OBSERVERS))
    others = voices_in(older.evidence.all()) - people
    return bool(people) and len(others) <= len(people)


def _reverse(card: Candidate, *, by: Candidate) -> None:
    set_status(card, Status.REPLACED, f"Reversed by {by.public_id}, which was said later.")


def is_replaceable_fallback(card: Candidate) -> bool:
    """The fallback drafted it, and no person has decided, reworded, backed or discussed it."""
    return (
        card.distiller == FallbackDistiller.name
        and card.status in (Status.PENDING, Status.LAPSED)
        and not (card.changes.exists() or card.vouches.exists() or card.comments.exists())
    )


def take_over(card: Candidate, old: Candidate, why: str) -> None:
    """Put `card` in the place of `old`, and give it the quotes that it lacks."""
    if card.pk:  # otherwise it repeated a note, and was never stored
        why = f"{why} See {card.public_id}."
        quoted = list(card.evidence.select_related("event"))
        for evidence in old.evidence.all():
            if not any(share_words(mine, evidence) for mine in quoted):
                evidence.pk = None
                add_evidence(evidence, card)
        rerank(card)
    set_status(old, Status.REPLACED, why)
