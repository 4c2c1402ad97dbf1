"""Notes that repeat or contradict each other, or a line of the rule files."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from memory_app.common.globs import covers
from memory_app.judging.compare import compare
from memory_app.notes.models import Content, Link, Note, Reference, Revision, Verdict
from memory_app.recall.catalogue import catalogue_of
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.models import CoveredByRuleFile
from memory_app.recall.vectors import stored_vectors
from memory_app.search.neighbours import Pair
from memory_app.teams.models import Project
from review.grooming.models import Finding
from review.grooming.note_checks import found

Kind = Finding.Kind
NOTES_PER_REFERENCE = 5
SERIES = 3


class Pairs:
    def __init__(self, project: Project, notes: dict[int, Note]) -> None:
        self.project, self.notes = project, notes
        catalogue = catalogue_of(project)
        self.index = catalogue.part(NoteIndex).current()
        with catalogue.lock:
            self.others = catalogue.items.keys() - notes.keys()
        verdicts = Verdict.objects.filter(project=project).order_by("pk")
        self.verdicts = {
            frozenset((first, second)): label
            for first, second, label in verdicts.values_list("first", "second", "label")
        }

    def between_notes(self) -> Iterator[Finding]:
        """Notes that each seem to contradict several others are a series, such as one for each
        service. Believing it would keep all but one of them from agents.
        """
        pairs = list(self._compared())
        rivals = Counter(n for kind, *notes in pairs if kind == Kind.CONTRADICTION for n in notes)
        for kind, one, other in pairs:
            if kind == Kind.DUPLICATE or min(rivals[one], rivals[other]) < SERIES:
                first, second = sorted((one, other), key=lambda note: note.public_id)
                yield found(kind, first, second)

    def _compared(self) -> Iterator[tuple[str, Note, Note]]:
        links = Link.objects.filter(source__project=self.project, relation=Link.Relation.BOTH_HOLD)
        both_hold = set(map(frozenset, links.values_list("source", "target")))
        for pair in _by_neighbourhood(self.index.close_pairs(only=self.notes)):
            one, other = self.notes[pair.a], self.notes[pair.b]
            if {pair.a, pair.b} in both_hold or not one.revision.overlaps(other.revision):
                continue
            label = self._label(one.revision, other.revision, pair.similarity)
            if label != "compatible":
                yield label, one, other

    def with_references(self) -> Iterator[Finding]:
        references = list(self.project.references.all())
        vectors = stored_vectors(reference.statement for reference in references)
        overruled = self._overruled() if references else {}
        for reference in references:
            for near in self.index.neighbours(
                reference.statement,
                vectors.get(reference.statement),
                limit=NOTES_PER_REFERENCE,
                without=self.others,
            ):
                note = self.notes.get(near.key)
                if note is None or not note.revision.reaches(reference.paths):
                    continue
                label = self._label(note.revision, reference, near.similarity)
                answered = overruled.get((note.pk, note.revision.fingerprint), "")
                if label == "duplicate" and covers(reference.paths, note.revision.paths):
                    yield found(Kind.OVERLAP, note, reference=reference)
                elif label == "contradiction" and f" {reference.file}:" not in answered:
                    yield found(Kind.CONTRADICTION, note, reference=reference)

    def covered_by_rule_files(self) -> Iterator[Finding]:
        """Notes that a reviewer routed to a rule file, whose line has arrived there."""
        rows = CoveredByRuleFile.objects.filter(project=self.project, decision__undone_by=None)
        for row in rows.select_related("revision", "reference"):
            note = self.notes.get(row.revision.note_id or 0)
            if note and note.revision.fingerprint == row.revision.fingerprint:
                yield found(Kind.OVERLAP, note, reference=row.reference)

    def _label(self, one: Content, other: Content | Reference, similarity: float | None) -> str:
        verdict = self.verdicts.get(frozenset((one.fingerprint, other.fingerprint)))
        return verdict or compare(one.statement, other.statement, similarity).label

    def _overruled(self) -> dict[tuple[int | None, str], str]:
        """By note and wording. Only the log records that a note holds alongside a reference."""
        reasons: dict[tuple[int | None, str], str] = defaultdict(str)
        revisions = Revision.objects.filter(
            decision__project=self.project, decision__reason__contains="Holds alongside "
        )
        for note, wording, reason in revisions.values_list(
            "note", "fingerprint", "decision__reason"
        ):
            reasons[note, wording] += f" {reason}"
        return reasons


def _by_neighbourhood(pairs: list[Pair[int]]) -> Iterator[Pair[int]]:
    """Breadth first, so that a statement meets its neighbours while its parse is still cached."""
    around = defaultdict(list)
    for pair in pairs:
        around[pair.a].append(pair)
        around[pair.b].append(pair)
    waiting: deque[int] = deque()
    while around:
        key = waiting.popleft() if waiting else next(iter(around))
        for pair in around.pop(key, ()):
            if (other := pair.b if pair.a == key else pair.a) in around:
                waiting.append(other)
                yield pair
