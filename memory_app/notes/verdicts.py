"""Labelling a pair of statements: by the facts, then by a model's verdict, then by a guess."""

from collections.abc import Iterable
from typing import Protocol, Self, cast

from django.db.models import OuterRef, Q, QuerySet

from memory_app.judging.compare import FACTS, LABEL_OF_RELATION, Label, compare
from memory_app.notes.models import Assessment, Verdict
from memory_app.teams.models import Project


class Worded(Protocol):
    """A card, a note or a line of a rule file."""

    @property
    def statement(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...


class Verdicts:
    def __init__(self, rows: Iterable[tuple[str, str, str]]) -> None:
        self.labels: dict[tuple[str, str], Label] = {}
        for first, second, label in rows:
            self.labels[first, second] = cast(Label, label)
            # What is refined does not refine the other in turn; it is merely like it.
            backwards = "similar" if label == "refines" else cast(Label, label)
            self.labels.setdefault((second, first), backwards)

    @classmethod
    def of(cls, project: Project, about: Worded | None = None) -> Self:
        rows = Verdict.objects.filter(project=project)
        if about:
            rows = rows.filter(Q(first=about.fingerprint) | Q(second=about.fingerprint))
        return cls(rows.order_by("pk").values_list("first", "second", "label"))

    def has(self, one: Worded, other: Worded) -> bool:
        return (one.fingerprint, other.fingerprint) in self.labels

    def label(self, one: Worded, other: Worded, similarity: float | None) -> Label:
        found = compare(one.statement, other.statement, similarity)
        if found in FACTS:
            return found
        return self.labels.get((one.fingerprint, other.fingerprint), found)

    def related_to(self, one: Worded) -> list[str]:
        """The fingerprints that a model tied to it, which a search by its words may not find."""
        return [
            second
            for (first, second), label in self.labels.items()
            if first == one.fingerprint and label != "compatible"
        ]


def record(project: Project, first: str, relations: Iterable[tuple[str, str]]) -> None:
    """Store what a model said of the fingerprint `first`: (other fingerprint, relation) pairs."""
    rows = [
        Verdict(project=project, first=first, second=second, label=LABEL_OF_RELATION[relation])
        for second, relation in relations
        if second != first
    ]
    Verdict.objects.bulk_create(rows, ignore_conflicts=True)


def assessment_at(field: str) -> QuerySet[Assessment]:
    """A subquery for a model's assessment of the fingerprint in the outer row's `field`."""
    return Assessment.objects.filter(project=OuterRef("project"), fingerprint=OuterRef(field))
