"""Where a new statement goes: onto a card of its own, or as evidence onto what it repeats."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Max
from django.utils import timezone

from memory_app.common.globs import covers
from memory_app.notes.candidates import leave_to_rule_file
from memory_app.notes.content import flag_risky
from memory_app.notes.marks import count_people
from memory_app.notes.models import Candidate, Content, Evidence, Kind, Note, Reference, Revision
from memory_app.notes.voices import is_bots_own_word
from memory_app.pipeline.queue.matching import Match, find_matches
from memory_app.pipeline.queue.quotes import add_evidence, said_by_a_person
from memory_app.pipeline.queue.ranking import assign_owners, rerank
from memory_app.pipeline.queue.relating import (
    apply_assessment,
    relate,
    set_status,
    settle_amendments,
)

Source, Status = Candidate.Source, Candidate.Status
ACCEPTED = (Status.APPROVED, Status.MERGED)


class Placement(StrEnum):
    CREATED = "created"  # a new card is in the queue
    REPEATS_CARD = "repeats_card"  # it joined a card that is in the queue
    REPEATS_NOTE = "repeats_note"  # a note says so already
    HELD_BACK = "held_back"  # it stays out of the queue; the card's status and reason say why


@dataclass(frozen=True)
class Submitted:
    candidate: Candidate  # unsaved, if it was distilled and repeats a note
    outcome: Placement
    note: Note | None = None  # the one that it repeats


def fold(
    card: Candidate, evidence: Evidence, *more: Evidence, instead_of: Candidate | None = None
) -> Submitted | None:
    """Store an unsaved card and its evidence, under the project's lock.

    Only the same words, or a model's verdict, make it a repeat. It is not compared with the card
    that it comes `instead_of`. None if an agent merely repeated a note or a rule file's line.
    """
    found = [match for match in find_matches(card) if match.item != instead_of]
    if card.source == Source.IMPORTED:  # the file that it comes from is among the references
        found = [m for m in found if not (isinstance(m.item, Reference) and m.label == "duplicate")]
    if not any(map(said_by_a_person, (evidence, *more))) and any(map(_may_have_been_served, found)):
        return None
    repeats = [match.item for match in found if match.label == "duplicate"]
    reference = next((item for item in repeats if isinstance(item, Reference)), None)
    if card.target:
        twin, reference = _same_change(card, repeats), None
    else:
        notes = _repeated_notes(card, found)
        if live := next((note for note in notes if note.is_live), None):
            return _onto_note(card, evidence, live)
        twin = _repeated_card(card, repeats)
        if not twin and (
            old := next((n for n in notes if _stays_out_of_service(n, evidence)), None)
        ):
            return _onto_note(card, evidence, old)
    if twin:
        return _onto_card(card, [evidence, *more], twin, in_rule_file=reference is not None)
    if reference:
        leave_to_rule_file(card, reference)
    apply_assessment(card)
    card.save()
    for each in (evidence, *more):
        add_evidence(each, card)
    if card.is_pending:
        _enqueue(card, evidence, found)
    return Submitted(card, Placement.CREATED if card.is_pending else Placement.HELD_BACK)


def _enqueue(card: Candidate, evidence: Evidence, found: list[Match]) -> None:
    alike = relate(card, found)
    assign_owners([card])
    if card.source == Source.DISTILLED:
        settle_amendments(card, evidence, found)
    rerank(card, *alike)


def _may_have_been_served(match: Match) -> bool:
    """An agent that repeats its memory or its rule file confirms nothing."""
    return match.label == "duplicate" and not isinstance(match.item, Candidate)


def _repeated_notes(card: Candidate, found: list[Match]) -> list[Note]:
    """Those that say the same, and those that a reviewer made of a card that said the same."""
    contradicted = [match.item for match in found if match.label == "contradiction"]
    notes = []
    for item in (match.item for match in found if match.label == "duplicate"):
        if isinstance(item, Note) and _covers(item.revision, card):
            notes.append(item)
        elif isinstance(item, Candidate) and item.note and _stands_for(item, card):
            notes.append(item.note)
    return [note for note in notes if note not in contradicted]


def _stands_for(accepted: Candidate, card: Candidate) -> bool:
    """Whether it covers `card`, and its note still has the words that it had on acceptance."""
    if accepted.status not in ACCEPTED or not _covers(accepted, card):
        return False
    revisions = Revision.objects.filter(note=accepted.note_id).order_by("number")
    decided = accepted.changes.aggregate(last=Max("decision"))["last"] or 0
    then, now = revisions.filter(decision__lte=decided).last(), revisions.last()
    return bool(then and now and then.fingerprint == now.fingerprint)


def _repeated_card(
    card: Candidate, repeats: list[Candidate | Note | Reference]
) -> Candidate | None:
    twins = [
        item
        for item in repeats
        if isinstance(item, Candidate) and item.status not in ACCEPTED and _covers(item, card)
    ]
    return min(twins, key=lambda twin: not twin.is_pending, default=None)


def _same_change(card: Candidate, repeats: list[Candidate | Note | Reference]) -> Candidate | None:
    changes = card.project.candidates.filter(target=card.target, operation=card.operation)
    changes = changes.exclude(source=Source.SUSPENSION).exclude(status__in=ACCEPTED)
    for other in changes.exclude(fingerprint="").order_by("-pk"):
        said_again = card.source == Source.DISTILLED and other in repeats and _covers(other, card)
        same = said_again or _proposed(other) == _proposed(card)
        if same or card.operation == Candidate.Operation.RETIRE:
            return other
    return None


def _proposed(card: Candidate) -> tuple[object, ...]:
    rest = card.kind, card.topic, card.link, card.expires_at, card.guard
    return card.served_texts, card.scope_key, *rest


def _covers(old: Content, new: Candidate) -> bool:
    """Folding must not lose a wider scope or a proposed guard, or make a rule a workaround."""
    if new.source != Source.DISTILLED and new.guard and new.guard_parts != old.guard_parts:
        return False
    if old.kind == Kind.WORKAROUND and new.kind != Kind.WORKAROUND:
        return False
    if not old.covers_audience_of(new):
        return False
    if not (old.paths and new.paths):
        # A distiller that names no path has not claimed that the statement holds everywhere.
        return not old.paths or new.source == Source.DISTILLED
    return covers(old.paths, new.paths)


def _stays_out_of_service(note: Note, evidence: Evidence) -> bool:
    """Whether the note is suspended, or this was said before the last decision about it."""
    if note.is_active:  # it only expired, and a repeat shows that it is needed again
        return False
    left = note.changes.aggregate(at=Max("decision__at"))["at"] or timezone.now()
    return note.status == Note.Status.SUSPENDED or evidence.at <= left


def _onto_note(card: Candidate, evidence: Evidence, note: Note) -> Submitted:
    echo = card.source != Source.DISTILLED and evidence.agent
    # A shared note's evidence is read in its own project, where these words must not show.
    ours = note.project_id == card.project_id
    if ours and not echo and not note.evidence.filter(key=evidence.key).exists():
        evidence.note = note
        evidence.save()
        count_people(note)
    if card.source == Source.DISTILLED:
        return Submitted(card, Placement.REPEATS_NOTE, note)
    earlier = note.candidates.filter(project=card.project, status__in=ACCEPTED)
    answer = earlier.exclude(operation=Candidate.Operation.RETIRE).order_by("pk").last()
    if answer is None:  # the note was written by hand, and a proposal is answered with a card
        card.status, card.status_reason, card.note = Status.MERGED, f"Repeats {note}.", note
        card.save()
    return Submitted(answer or card, Placement.REPEATS_NOTE, note)


def _onto_card(
    card: Candidate, quoted: list[Evidence], twin: Candidate, *, in_rule_file: bool
) -> Submitted:
    evidence = quoted[0]
    newcomer = not twin.evidence.filter(
        speaker=evidence.speaker_id, author=evidence.author
    ).exists()
    newcomer = newcomer and evidence.speaker_id != twin.author_id and said_by_a_person(evidence)
    is_new, *_ = (add_evidence(each, twin) for each in quoted)
    twin.score, twin.explicit = max(twin.score, card.score), twin.explicit or card.explicit
    if card.judged_risky:
        flag_risky(twin)
    twin.save(update_fields=["score", "explicit", "judged_risky", "risk"])
    stays = twin.is_pending or in_rule_file or is_bots_own_word(evidence)
    if not stays and _comes_back(twin, card, is_new, newcomer):
        why = f"It was {twin.status} before. {twin.status_reason}"
        set_status(twin, Status.PENDING, why if twin.status == Status.REJECTED else "")
    if twin.is_pending:
        _enqueue(twin, evidence, find_matches(twin))
    return Submitted(twin, Placement.REPEATS_CARD if twin.is_pending else Placement.HELD_BACK)


def _comes_back(twin: Candidate, card: Candidate, is_new: bool, newcomer: bool) -> bool:
    """Whether a repeat reopens a closed card. `newcomer`: a further person has now said it."""
    if twin.status == Status.ROUTED and not twin.changes.exists():
        return True  # no reviewer sent it there, and the rule file no longer says it
    if twin.status in (Status.REJECTED, Status.ROUTED):
        return newcomer
    if twin.status == Status.WITHDRAWN:
        return newcomer or card.explicit
    return is_new or card.explicit
