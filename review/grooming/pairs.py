"""Notes that repeat or contradict each other, or a line of the rule files."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import Q

from memory_app.common.globs import covers
from memory_app.judging.compare import GUESSES, Label
from memory_app.notes.models import Link, Note, Publication, Revision
from memory_app.notes.verdicts import Verdicts, Worded
from memory_app.pipeline.queue import judging
from memory_app.recall.catalogue import catalogue_of
from memory_app.recall.indexes import NoteIndex
from memory_app.recall.models import CoveredByRuleFile
from memory_app.recall.vectors import stored_vectors
from memory_app.teams.models import Project
from review.grooming.models import Finding
from review.grooming.note_checks import new_finding

Kind = Finding.Kind
NOTES_PER_REFERENCE = 5
SERIES = 3
MOST_QUESTIONS = 5  # to the model in one gathering; its answers make the next one due
CLOSE = 0.6  # the cosine from which even a pair that looks compatible is worth a question
_KINDS: dict[Label, str] = {
    "contradiction": Kind.CONTRADICTION,
    "differs": Kind.CONTRADICTION,
    "duplicate": Kind.DUPLICATE,
    "refines": Kind.DUPLICATE,
    "similar": Kind.DUPLICATE,
}


class Pairs:
    def __init__(self, project: Project, notes: dict[int, Note]) -> None:
        self.project, self.notes = project, notes
        catalogue = catalogue_of(project)
        self.index = catalogue.part(NoteIndex).current()
        with catalogue.lock:
            self.others = catalogue.items.keys() - notes.keys()
        self.verdicts = Verdicts.of(project)
        self.unjudged: dict[Revision, list[str]] = defaultdict(list)
        self.by_words = defaultdict(list)
        for note in notes.values():
            self.by_words[note.revision.fingerprint].append(note.pk)

    def between_notes(self) -> Iterator[Finding]:
        """A finding for each pair of notes that repeat or contradict each other, or seem to.

        A guess is left out if both notes resemble several others. Those are probably a deliberate
        series, such as one note for each service.
        """
        pairs = list(self._compared())
        alike = Counter(note for label, *notes in pairs if label in GUESSES for note in notes)
        for label, one, other in pairs:
            if label not in GUESSES or min(alike[one], alike[other]) < SERIES:
                first, second = sorted((one, other), key=lambda note: note.public_id)
                yield new_finding(_KINDS[label], first, second, guessed=label in GUESSES)

    def _compared(self) -> Iterator[tuple[Label, Note, Note]]:
        both_hold = self._both_hold()
        close = {(p.a, p.b): p.similarity for p in self.index.close_pairs(only=self.notes)}
        tied = ((a, b) for a, words in self._tied() for b in self.by_words.get(words, ()) if a < b)
        for (a, b), similarity in (dict.fromkeys(tied) | close).items():
            one, other = self.notes[a], self.notes[b]
            if {a, b} in both_hold or not one.revision.overlaps(other.revision):
                continue
            label = self._label(one.revision, other.revision, similarity)
            if label != "compatible":
                yield label, one, other

    def _tied(self) -> Iterator[tuple[int, str]]:
        """Each note, with a fingerprint that a model tied it to. They may share no word."""
        for (first, second), label in self.verdicts.labels.items():
            if label != "compatible":
                yield from ((note, second) for note in self.by_words.get(first, ()))

    def with_references(self) -> Iterator[Finding]:
        references = list(self.project.references.all())
        vectors = stored_vectors(reference.statement for reference in references)
        overruled = self._overruled() if references else {}
        tied = defaultdict(list)
        for note_pk, words in self._tied():
            tied[words].append(note_pk)
        for reference in references:
            nearest = self.index.neighbours(
                reference.statement,
                vectors.get(reference.statement),
                limit=NOTES_PER_REFERENCE,
                without=self.others,
            )
            close = {near.key: near.similarity for near in nearest}
            for key, similarity in (dict.fromkeys(tied[reference.fingerprint]) | close).items():
                note = self.notes.get(key)
                if note is None or not note.revision.reaches(reference.paths):
                    continue
                label = self._label(note.revision, reference, similarity)
                kind, guessed = _KINDS.get(label), label in GUESSES
                answered = overruled.get((note.pk, note.revision.fingerprint), "")
                if kind == Kind.CONTRADICTION and f" {reference.file}:" not in answered:
                    yield new_finding(kind, note, reference=reference, guessed=guessed)
                elif label in ("duplicate", "similar") and covers(
                    reference.paths, note.revision.paths
                ):
                    yield new_finding(Kind.OVERLAP, note, reference=reference, guessed=guessed)

    def with_shared_notes(self) -> Iterator[Finding]:
        """Another project's note, or an organisation's rule, may have come after this one's own."""
        rows = Publication.objects.live().filter(project=self.project)
        rows = rows.exclude(note__project=self.project).select_related("revision")
        shared = [row.revision for row in rows if not row.revision.expired]
        vectors = stored_vectors(revision.statement for revision in shared)
        both_hold = self._both_hold()
        for theirs in shared:
            vector = vectors.get(theirs.statement)
            for near in self.index.neighbours(
                theirs.statement, vector, limit=NOTES_PER_REFERENCE, without=self.others
            ):
                note = self.notes.get(near.key)
                if note is None or {note.pk, theirs.note_id} in both_hold:
                    continue
                label = self._label(note.revision, theirs, near.similarity)
                if label not in ("compatible", "refines"):
                    yield new_finding(_KINDS[label], note, shared=theirs, guessed=label in GUESSES)

    def _both_hold(self) -> set[frozenset[int]]:
        links = Link.objects.filter(
            Q(source__project=self.project) | Q(target__project=self.project),
            relation=Link.Relation.BOTH_HOLD,
        )
        return set(map(frozenset, links.values_list("source", "target")))

    def covered_by_rule_files(self) -> Iterator[Finding]:
        """Notes that a reviewer routed to a rule file, whose line has arrived there."""
        rows = CoveredByRuleFile.objects.filter(project=self.project, decision__undone_by=None)
        for row in rows.select_related("revision", "reference"):
            note = self.notes.get(row.revision.note_id or 0)
            if note and note.revision.fingerprint == row.revision.fingerprint:
                yield new_finding(Kind.OVERLAP, note, reference=row.reference)

    def ask_the_model(self) -> None:
        """About the close pairs met so far that it has not judged, such as with a new rule file."""
        for revision, others in list(self.unjudged.items())[:MOST_QUESTIONS]:
            if judging.may_work_on_backlog():
                judging.judge_against(self.project, revision, others)

    def _label(self, one: Revision, other: Worded, similarity: float | None) -> Label:
        label = self.verdicts.label(one, other, similarity)
        is_close = label in GUESSES or (label == "compatible" and (similarity or 0) >= CLOSE)
        if is_close and not self.verdicts.has(one, other):
            self.unjudged[one].append(other.statement)
        return label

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
