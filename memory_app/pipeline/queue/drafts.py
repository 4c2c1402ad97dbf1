"""A distiller's drafts become cards: prepared outside any transaction, and stored inside one."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from memory_app.capture.models import Event, Session
from memory_app.distill.drafts import Draft
from memory_app.judging.compare import shared_terms
from memory_app.notes import verdicts
from memory_app.notes.candidates import build_candidate, free_topic
from memory_app.notes.content import Edits, clean_guard, flag_risky, redacted_line
from memory_app.notes.models import Candidate, Evidence, Note, Revision, Share
from memory_app.pipeline.queue import matching, quotes
from memory_app.pipeline.queue.acceptance import acceptance_of
from memory_app.pipeline.queue.folding import Submitted, fold
from memory_app.pipeline.queue.relating import is_replaceable_fallback, take_over
from memory_app.text.strings import fingerprint

logger = logging.getLogger(__name__)

Operation = Candidate.Operation


@dataclass(frozen=True)
class Prepared:
    draft: Draft
    card: Candidate  # unsaved
    evidence: list[Evidence]  # unsaved, the main quote first


def prepare(
    session: Session, draft: Draft, distiller: str, events: Sequence[Event]
) -> Prepared | None:
    """The slow part. `events` holds those that the draft quotes. None if it makes no valid card."""
    try:
        card = _card(session, draft)
    except (ValidationError, Note.DoesNotExist):
        logger.info("Dropped a draft: it is no valid candidate, or its note is gone.")
        return None
    card.session, card.distiller, card.score = session, distiller, draft.score
    card.needs_wording, card.explicit = draft.needs_wording, draft.explicit
    card.warnings = [redacted_line(warning) for warning in draft.warnings]
    if draft.high_risk and card.operation != Operation.RETIRE:
        flag_risky(card)
    matching.prepare(session.project, card.statement)
    (card.leaning,) = acceptance_of(session.project).leanings([card])
    evidence = [quotes.from_session(session, events, q.event_id, q.text) for q in draft.quotes]
    return Prepared(draft, card, evidence)


def store(batch: Sequence[Prepared]) -> list[Submitted | None]:
    """Under the project's lock. For each, where it went; None if it added nothing."""
    earlier = _earlier_evidence(batch)
    return [_store(prepared, earlier.get(place)) for place, prepared in enumerate(batch)]


def _store(prepared: Prepared, earlier: Evidence | None) -> Submitted | None:
    card, old = prepared.card, earlier.candidate if earlier else None
    if earlier and not (old and old.distiller != card.distiller and is_replaceable_fallback(old)):
        return None
    if not card.target:
        card.topic = free_topic(card.project, card.topic)
    relations = [(fingerprint(r.known.statement), r.label) for r in prepared.draft.relations]
    if card.operation != Operation.RETIRE:
        verdicts.record(card.project, card.fingerprint, relations)
    submitted = fold(card, *prepared.evidence, instead_of=old)
    if old and submitted:
        take_over(submitted.candidate, old, "A language model has read the same words.")
    return submitted


def _earlier_evidence(batch: Sequence[Prepared]) -> dict[int, Evidence]:
    """By index in the batch, the stored evidence that already quotes each draft's words.

    A long quote may hold several rules, so each card accounts for one draft: the most like it.
    """
    events = {evidence.event_id for prepared in batch for evidence in prepared.evidence}
    stored = Evidence.objects.filter(event__in=events).select_related("candidate", "event")
    stored = stored.order_by("-pk")  # a card that took over another's evidence comes before it
    pairs = [
        (place, old)
        for old in stored
        for place, prepared in enumerate(batch)
        if quotes.share_words(old, prepared.evidence[0])
    ]
    pairs.sort(key=lambda pair: -shared_terms(_words(pair[1]), batch[pair[0]].card.statement))
    drawn: dict[int, Evidence] = {}
    for place, old in pairs:
        taken = old.candidate_id and old.candidate_id in {e.candidate_id for e in drawn.values()}
        if place not in drawn and not taken and old not in drawn.values():
            drawn[place] = old
    return drawn


def _words(evidence: Evidence) -> str:
    return evidence.candidate.statement if evidence.candidate else evidence.quote


def _card(session: Session, draft: Draft) -> Candidate:
    project = session.project
    edits: Edits = {"statement": draft.statement, "kind": draft.kind, "topic": draft.topic}
    if draft.reason:
        edits["reason"] = draft.reason
    if draft.paths:
        edits["paths"] = list(draft.paths)
    if draft.end_condition:
        edits["end_condition"] = draft.end_condition
    if draft.applies_when:
        edits["applies_when"] = list(draft.applies_when)
    with suppress(ValidationError):  # the lesson stands without a guard that the model got wrong
        if guard := clean_guard(draft.guard):
            edits["guard"] = guard
    if draft.branch_only and session.branch != project.default_branch:
        edits["branch"] = session.branch
    operation, target = _change(session, draft)
    if target:
        del edits["topic"]
        edits |= {"expires_at": None, "review_on": None}  # ends count from approval
    if operation == Operation.RETIRE:
        edits = {"reason": draft.reason or draft.statement}
    source = Candidate.Source.DISTILLED
    return build_candidate(project, session.user, source, edits, operation=operation, target=target)


def _change(session: Session, draft: Draft) -> tuple[str, Revision | None]:
    """The operation and its target. Amending a card that changes a note also changes that note."""
    active = session.project.notes.filter(status=Note.Status.ACTIVE)
    # Another project's note cannot be changed from here, so new wording is a note of this one.
    shared = Share.objects.filter(project=session.project, note__public_id=draft.target_id)
    if draft.operation == "retire" or (draft.operation != "add" and not shared):
        return draft.operation, active.get(public_id=draft.target_id).revision
    amended = session.project.candidates.filter(
        public_id__in=[r.known.id for r in draft.relations if r.known.pending],
        operation__in=[Operation.UPDATE, Operation.SUPERSEDE],
        target__note__in=active,
    ).first()
    if amended and (note := amended.target_note):
        return amended.operation, note.revision
    return Operation.ADD, None
