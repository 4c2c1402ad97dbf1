"""A lesson that three projects have each approved is proposed to the organisation's keepers.

They may be unable to read those projects. So the card carries the statement and its kind, and
nothing else: no quote, reason, path, person or project name.
"""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from memory_app.notes.candidates import build_candidate
from memory_app.notes.content import Edits, flag_risky
from memory_app.notes.models import Candidate, Kind, Note, Revision
from memory_app.notes.verdicts import Verdicts
from memory_app.pipeline.queue import judging, matching
from memory_app.pipeline.queue.upkeep import compare_again
from memory_app.recall.neighbours import Neighbour, neighbours
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, Role, User
from memory_app.teams.organisation import find_organisation, repositories
from review.grooming.pairs import CLOSE
from review.organisation.models import Comparison

ENOUGH_PROJECTS = 3
BATCH = 25  # notes in one task, after which sessions get their turn
GUESSED = "The projects' notes were matched by their wording. No model has judged them the same."


def propose_common_lessons() -> bool:
    """Compare some of the notes that are new or reworded. True if more may be waiting."""
    organisation = find_organisation()
    if organisation is None or len(projects := list(repositories())) < ENOUGH_PROJECTS:
        return False
    keeper = User.objects.filter(
        memberships__project=organisation, memberships__role=Role.LEAD
    ).earliest("memberships__pk")
    batch = list(_uncompared().order_by("pk")[:BATCH])
    near: dict[Note, list[Neighbour]] = {note: [] for note in batch}
    for project in projects:  # the outer loop, since a process holds only so many indexes
        for note in batch:
            if note.project_id != project.pk:
                near[note] += _near(project, note.revision)
    for note in batch:
        _compare(organisation, keeper, note, near[note])
    return len(batch) == BATCH


def _lasting_notes() -> QuerySet[Note]:
    """Those that a project gives everyone, with no expiry."""
    return Note.objects.filter(
        project__is_organisation=False,
        status=Note.Status.ACTIVE,
        revision__branch="",
        revision__developer=None,
        revision__expires_at=None,
    ).exclude(revision__kind=Kind.HANDOFF)


def _uncompared() -> QuerySet[Note]:
    done = Comparison.objects.filter(
        note=OuterRef("pk"), fingerprint=OuterRef("revision__fingerprint")
    )
    return _lasting_notes().filter(~Exists(done)).select_related("revision")


def _near(project: Project, wording: Revision) -> list[Neighbour]:
    """The project's own lasting notes that might be the same lesson, in whatever paths."""
    anywhere = Candidate(statement=wording.statement, fingerprint=wording.fingerprint)
    close = {
        near.note.pk: near
        for near in neighbours(project, anywhere)
        if near.note and (near.label != "compatible" or (near.similarity or 0) >= CLOSE)
    }
    own = _lasting_notes().filter(project=project, pk__in=close) if close else ()
    return [close[note.pk] for note in own]


def _compare(organisation: Project, keeper: User, note: Note, near: list[Neighbour]) -> None:
    labels = _labels(organisation, note.revision, near)
    alike = [other for other, label in labels.items() if label in ("duplicate", "similar")]
    card = None
    if _enough(alike):
        earlier = Comparison.objects.filter(note__in=alike, card__isnull=False).first()
        guessed = not _enough(other for other in alike if labels[other] == "duplicate")
        card = earlier.card if earlier else _propose(organisation, keeper, note.revision, guessed)
    for each in [note, *alike] if card else [note]:
        found = {"fingerprint": each.revision.fingerprint, "card": card}
        Comparison.objects.update_or_create(note=each, defaults=found)


def _enough(others: Iterable[Note]) -> bool:
    return len({note.project_id for note in others}) + 1 >= ENOUGH_PROJECTS


def _labels(organisation: Project, wording: Revision, near: list[Neighbour]) -> dict[Note, str]:
    """By the words, unless that leaves room for doubt and there is a model to ask."""
    by_note = {each.note: each for each in near if each.note}
    if not _enough(by_note):
        return {}
    sure = _enough(note for note, each in by_note.items() if each.label == "duplicate")
    if not sure and judging.may_work_on_backlog():
        rules = neighbours(organisation, wording)[:3]  # the answer also serves for the card
        judging.judge_against(organisation, wording, [each.statement for each in (*rules, *near)])
    verdicts = Verdicts.of(organisation, wording)
    return {
        note: verdicts.label(wording, note.revision, each.similarity)
        for note, each in by_note.items()
    }


def _propose(
    organisation: Project, keeper: User, wording: Revision, guessed: bool
) -> Candidate | None:
    """Unless the keepers have had it before them, whatever they decided."""
    edits: Edits = {"statement": wording.statement, "kind": wording.kind}
    card = build_candidate(organisation, keeper, Candidate.Source.COMMON, edits)
    card.explicit, card.warnings = True, [GUESSED] * guessed
    if wording.judged_risky:
        flag_risky(card)
    matching.prepare(organisation, card.statement)
    with transaction.atomic():
        lock_projects([organisation.pk])
        if any(match.label == "duplicate" for match in matching.find_matches(card)):
            return None
        card.save()
    compare_again(card)
    return card
