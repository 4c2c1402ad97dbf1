"""Opening items, and keeping them in step with the log and the repository."""

from collections.abc import Callable
from functools import cached_property

from django.db import transaction

from memory_app.common.globs import covers
from memory_app.judging.same_words import same_words
from memory_app.notes.models import Content, Decision, Reference, Verdict
from memory_app.recall.models import CoveredByRuleFile
from memory_app.rule_files.reading import parse_rules
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, User
from memory_app.text.strings import fingerprint
from review.routing import lines
from review.routing.models import OpenItem

Status = OpenItem.Status

CLOSED_BY_HAND = (Status.DONE, Status.DROPPED)


class _References:
    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def _rows(self) -> list[Reference]:
        return list(self.project.references.all())

    def saying(self, item: OpenItem) -> Reference | None:
        """The drafted line, or a repeat by its words or a model's verdict, in the item's scope."""
        reaching = [row for row in self._rows if covers(row.paths, item.paths)]
        drafted = [rule.statement for rule in parse_rules("AGENTS.md", lines.line_of(item))]
        ours = [row for row in reaching if row.heading.endswith(lines.HEADING)]
        pieces = [
            next((row for row in reaching if same_words(piece, row.statement)), None)
            or next((row for row in ours if row.statement.endswith(f": {piece}")), None)
            for piece in drafted
        ]
        if pieces and all(pieces):
            return pieces[0]
        judged = Verdict.objects.filter(
            project=self.project, first=fingerprint(item.statement), label="duplicate"
        )
        repeats = set(judged.values_list("second", flat=True))
        same = (
            r
            for r in reaching
            if r.fingerprint in repeats or same_words(item.statement, r.statement)
        )
        return next(same, None)


@transaction.atomic
def open_item(
    decide: Callable[[str], Decision], content: Content, destination: str, file: str
) -> OpenItem:
    """`decide` is given words for the log. The decision and its item commit together."""
    decision = decide(f"To {file}.")
    note = decision.note
    return OpenItem.objects.create(
        project=decision.project,
        decision=decision,
        destination=destination,
        file=file,
        statement=content.statement,
        reason=content.reason,
        paths=content.paths,
        served=note.revision if note and note.is_active else None,
    )


@transaction.atomic
def set_by_hand(item: OpenItem, status: str, user: User) -> None:
    lock_projects([item.project_id])
    item.status, item.closed_by = status, user if status in CLOSED_BY_HAND else None
    item.save(update_fields=["status", "closed_by"])
    catch_up(item.project)


def catch_up(project: Project) -> None:
    """Close what was undone or has reached the repository, and reopen what has left it."""
    if not project.open_items.exists():
        return
    with transaction.atomic():
        lock_projects([project.pk])
        references, giving_way = _References(project), set()
        related = ["decision__undone_by", "decision__candidate", "reference"]
        for item in project.open_items.exclude(status=Status.DROPPED).select_related(*related):
            decision = _in_force(item)
            _update(item, references if decision else None)
            if decision and item.served_id and item.reference_id:
                giving_way.add((item.served_id, item.reference_id, decision.pk))
        _record(project, giving_way)


def _in_force(item: OpenItem) -> Decision | None:
    """The routing decision, or the undo of its undo. None if it was taken back."""
    decision = item.decision.undo_chain[-1]
    card = item.decision.candidate
    # A card that was brought back to the queue has been, or will be, decided afresh.
    reopened = card and not item.served_id and card.changes.filter(decision__gt=decision).exists()
    return decision if item.decision.stands and not reopened else None


def _update(item: OpenItem, references: _References | None) -> None:
    before = item.status, item.reference_id
    if references is None:
        item.status, item.reference = Status.UNDONE, None
    else:
        if item.is_line and not item.reference:
            item.reference = references.saying(item)
        waiting = Status.DONE if item.closed_by_id else Status.OPEN
        item.status = Status.LANDED if item.reference else waiting
    if (item.status, item.reference_id) != before:
        item.save(update_fields=["status", "reference"])


def _record(project: Project, wanted: set[tuple[int, int, int]]) -> None:
    rows = CoveredByRuleFile.objects.filter(project=project)
    stored = {r[1:]: r[0] for r in rows.values_list("pk", "revision", "reference", "decision")}
    rows.filter(pk__in=[pk for key, pk in stored.items() if key not in wanted]).delete()
    CoveredByRuleFile.objects.bulk_create(
        CoveredByRuleFile(
            project=project, revision_id=revision, reference_id=line, decision_id=decision
        )
        for revision, line, decision in wanted - stored.keys()
    )
