"""What shows in a note itself, and whether a finding still holds. Nothing here writes."""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Min, Q, QuerySet, Subquery
from django.utils import timezone

from memory_app.judging.vagueness import is_vague
from memory_app.notes.models import (
    Confidence,
    Delivery,
    Link,
    Note,
    Publication,
    Reference,
    Revision,
)
from memory_app.notes.models import Kind as NoteKind
from memory_app.notes.verdicts import assessment_at
from memory_app.recall.models import Feedback, Reason, Receipt
from memory_app.recall.relevance import ERROR_KINDS
from review.grooming.models import Finding

Kind = Finding.Kind

LONG_LIFE = timedelta(days=180)
FEWEST_OVERRIDES = 3
UNSERVED_FOR = timedelta(days=30)
NEEDED_WITHIN = timedelta(days=30)
NEEDED = frozenset([Reason.TASK, Reason.PATH, Reason.ERROR, Reason.ANY_TASK])


def is_groomed(note: Note) -> bool:
    """Live, and no handoff: those expire by themselves."""
    return note.is_live and note.revision.kind != NoteKind.HANDOFF


def unanswered_flags(note: Note) -> list[Feedback]:
    """The "wrong" flags that nobody has answered by confirming or rewording the note."""
    flags = list(
        note.feedback.filter(verdict=Feedback.Verdict.WRONG, at__gte=note.confirmed_at)
        .select_related("user")
        .order_by("at")
    )
    since = worded_at(note) if flags else note.created_at
    return [flag for flag in flags if flag.at >= since]


def worded_at(note: Note) -> datetime:
    current = note.revision
    alike = note.revisions.filter(
        fingerprint=current.fingerprint, reason=current.reason, paths=current.paths
    )
    first: datetime = alike.aggregate(first=Min("decision__at"))["first"]
    return first


def _has_drifted(note: Note) -> bool:
    """Drift without the "needs verification" label, or that label without any drift."""
    return bool(note.drift) != note.revision.unverified


def _is_long_lived(note: Note) -> bool:
    old_at = note.created_at + LONG_LIFE
    trusted = note.revision.confidence == Confidence.HIGH and not note.revision.is_rule
    return trusted and note.confirmed_at < old_at <= timezone.now()


def _is_overridden(note: Note) -> bool:
    """Counted since the guard last changed, so that mending it starts afresh."""
    if not note.revision.guard:
        return False
    firings = note.firings.filter(revision__guard=note.revision.guard)
    overridden = firings.filter(overridden=True).count()
    return overridden >= FEWEST_OVERRIDES and 2 * overridden > firings.count()


def _is_due(note: Note) -> bool:
    return bool(note.revision.review_on and note.revision.review_on <= timezone.localdate())


def could_be_spared(note: Note) -> bool:
    """Disuse never counts against a rule or a pin, nor a note that waits for something to go wrong.

    Nor does it against one that somebody says has helped.
    """
    revision = note.revision
    is_ordinary = revision.delivery == Delivery.NOTE and not revision.pinned
    return is_ordinary and not (revision.kind in ERROR_KINDS or revision.guard or note.helped)


def is_old_enough_to_spare(note: Note) -> bool:
    return could_be_spared(note) and note.confirmed_at + UNSERVED_FOR <= timezone.now()


def lately_needed(project_id: int, only: str = "") -> Iterator[str]:
    """The ids of notes that were sent because the work called for them, here or where shared.

    `only` skips the receipts that do not name that note.
    """
    sharing = Publication.objects.filter(note__project=project_id).values("project").distinct()
    receipts = Receipt.objects.filter(
        project__in=sharing, at__gte=timezone.now() - NEEDED_WITHIN, served__contains=only
    )
    for served, reasons in receipts.values_list("served", "reasons").iterator():
        for name, reason in zip(served.split(), reasons.split(), strict=False):
            if reason in NEEDED:
                yield name.partition(".")[0]


def with_assessments(notes: QuerySet[Note]) -> QuerySet[Note]:
    """With their revisions, and what a model said of each: None where it has not been asked."""
    said = assessment_at("revision__fingerprint")
    flags = {name: Subquery(said.values(name)) for name in ("vague", "high_risk")}
    return notes.select_related("revision").annotate(**flags)


def _assessed(note: Note, flag: str) -> bool | None:
    if not hasattr(note, flag):
        note = with_assessments(Note.objects.all()).get(pk=note.pk)
    said: bool | None = getattr(note, flag)
    return said


def _is_vague(note: Note) -> bool:
    said = _assessed(note, "vague")
    return is_vague(note.revision.statement) if said is None else said


def _is_risky(note: Note) -> bool:
    """A model flagged it after it was published, and no lead has confirmed or overruled that."""
    settled = note.revision.is_rule or note.revision.risk_overruled
    return not settled and bool(_assessed(note, "high_risk"))


_CHECKS = {
    Kind.WRONG: lambda note: bool(unanswered_flags(note)),
    Kind.DRIFT: _has_drifted,
    Kind.OVERRIDDEN: _is_overridden,
    Kind.VAGUE: _is_vague,
    Kind.RISKY: _is_risky,
    Kind.LONG_LIVED: _is_long_lived,
    Kind.DUE: _is_due,
}


def findings_in(note: Note, *, flagged: bool) -> Iterator[Finding]:
    """`flagged`: somebody once called it wrong. For other notes, that check's query is skipped."""
    for kind, shows in _CHECKS.items():
        if (flagged or kind != Kind.WRONG) and shows(note):
            yield new_finding(kind, note)


def new_finding(
    kind: str,
    note: Note,
    other: Note | None = None,
    reference: Reference | None = None,
    *,
    shared: Revision | None = None,
    guessed: bool = False,
) -> Finding:
    finding = Finding(
        project_id=note.project_id,
        kind=kind,
        note=note,
        other=other,
        reference=reference,
        shared=shared,
        guessed=guessed,
    )
    finding.key = key_of(finding)
    return finding


def key_of(finding: Finding) -> str:
    """The same for as long as the notes say the same, which is how long a dismissal lasts."""
    note = finding.note
    parts: list[object] = [finding.kind, finding.reference and finding.reference.fingerprint]
    parts += [(each.public_id, each.revision.fingerprint, each.scope_key) for each in finding.notes]
    if finding.shared:
        parts.append(finding.shared.fingerprint)
    if finding.kind == Kind.WRONG:
        parts.append(sorted(flag.user.username for flag in unanswered_flags(note)))
        parts.append(note.confirmed_at.date())
    elif finding.kind == Kind.DRIFT:
        parts.append(note.drift)
    elif finding.kind == Kind.OVERRIDDEN:
        parts.append(note.revision.as_texts["guard"])
    elif finding.kind == Kind.DUE:
        parts.append(note.revision.review_on)
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


def still_holds(finding: Finding) -> bool:
    """As far as its own notes can tell. Only a gathering looks at the rest of memory."""
    if not all(map(is_groomed, finding.notes)) or key_of(finding) != finding.key:
        return False
    note, kind = finding.note, Kind(finding.kind)
    if kind in _CHECKS:
        return _CHECKS[kind](note)
    if finding.shared:
        served = Publication.objects.live().filter(project=note.project_id)
        return served.filter(
            note=finding.shared.note_id, revision__fingerprint=finding.shared.fingerprint
        ).exists()
    if kind == Kind.NEVER_SERVED:
        return is_old_enough_to_spare(note)
    if kind == Kind.OVER_BUDGET:
        needed = lately_needed(note.project_id, only=note.public_id)
        return could_be_spared(note) and note.public_id not in needed
    if kind == Kind.CONTRADICTION and finding.other:
        between = Q(source=note, target=finding.other) | Q(source=finding.other, target=note)
        return not Link.objects.filter(between, relation=Link.Relation.BOTH_HOLD).exists()
    return True
