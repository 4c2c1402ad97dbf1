"""Rule files in, references or candidates out. Nothing here changes a note."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from memory_app.batches import batches
from memory_app.common.plurals import count
from memory_app.common.rule_paths import is_personal
from memory_app.notes.content import Edits, redacted_line
from memory_app.notes.models import Candidate, Kind, Reference
from memory_app.pipeline.models import RuleFile
from memory_app.pipeline.queue.folding import Placement
from memory_app.pipeline.queue.proposing import submit
from memory_app.rule_files.reading import (
    MOST_CHARACTERS,
    RuleFileLine,
    memory_type,
    parse_rules,
    without_our_block,
)
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Project, User
from memory_app.text.strings import fingerprint, one_line
from memory_app.transcripts.redaction import redact
from memory_app.waking import wake

MOST_ADOPTED = 200  # in one request
MOST_BYTES = 4 * MOST_CHARACTERS
LONGEST_PATH = 500

_INDEX_LINE = re.compile(r"^[-*] \[[^\n\]]*\]\([^\n)]*\.md\).*", re.M)  # of an auto-memory folder


@dataclass(frozen=True)
class ReadFile:
    path: str
    text: str
    rules: list[RuleFileLine]

    @property
    def is_personal(self) -> bool:
        return is_personal(self.path) or bool(memory_type(self.text))


def read_rule_file(path: str, text: str, project: str = "") -> ReadFile:
    """Redact and parse. `path` counts from the repository's root. ValueError names the cause."""
    names = path.split("/")
    if len(path) > LONGEST_PATH or one_line(path) != path or {"", ".", "..", ".git"} & set(names):
        raise ValueError(f"{one_line(path)[:100]!r} is not a path within a repository.")
    if len(text) <= MOST_CHARACTERS:  # parsing refuses a longer one at once
        text = without_our_block(redact(text))
    if is_personal(path):
        text = _INDEX_LINE.sub("", text)
    return ReadFile(path, text, parse_rules(path, text, project))


@transaction.atomic
def store_rule_file(project: Project, user: User, file: ReadFile) -> None:
    """Replace a file's references. One that says the same keeps its row, and what hangs on it."""
    lock_projects([project.pk])
    if not project.rule_files.filter(path=file.path, text=file.text).exists():
        changed = {"text": file.text, "changed_by": user, "changed_at": timezone.now()}
        project.rule_files.update_or_create(path=file.path, defaults=changed)
    stored = defaultdict(list)
    for row in project.references.filter(file=file.path):
        stored[row.statement, tuple(row.paths)].append(row)
    new, moved = [], []
    for reference in _references(project, file):
        if not (same := stored[reference.statement, tuple(reference.paths)]):
            new.append(reference)
        elif ((row := same.pop(0)).line, row.heading) != (reference.line, reference.heading):
            row.line, row.heading = reference.line, reference.heading
            moved.append(row)
    for ids in batches(row.pk for rows in stored.values() for row in rows):
        Reference.objects.filter(pk__in=ids).delete()
    Reference.objects.bulk_update(moved, ["line", "heading"], batch_size=200)
    Reference.objects.bulk_create(new, batch_size=200)
    if new or any(stored.values()):
        wake("review.routing.tasks.catch_up", project.pk)
        wake("memory_app.pipeline.tasks.embed")


def _references(project: Project, file: ReadFile) -> Iterable[Reference]:
    """A rule that agents are not given must not outrank a note, or stand in for one."""
    for rule in file.rules:
        if not rule.is_manual and (statement := redacted_line(rule.statement)):
            yield Reference(
                project=project,
                file=file.path,
                line=rule.line,
                heading=redacted_line(rule.heading),
                statement=statement,
                paths=list(rule.paths),
                fingerprint=fingerprint(statement),
            )


@transaction.atomic
def forget_rule_file(file: RuleFile) -> None:
    lock_projects([file.project_id])
    Reference.objects.filter(project=file.project_id, file=file.path).delete()
    file.delete()
    wake("review.routing.tasks.catch_up", file.project_id)


@dataclass
class RuleFileImporter:
    """Files that a person brings. One that is refused does not stop the others.

    A personal file is always adopted: what only one developer's agent reads must not outrank,
    or stand in for, the notes that everyone's agents get.
    """

    member: Membership
    adopt: bool = False
    most_adopted: int | None = None  # each is compared with the whole of memory, which takes time
    counts: Counter[str] = field(default_factory=Counter)
    refusals: list[str] = field(default_factory=list)

    def load(self, path: str, data: bytes) -> None:
        if len(data) > MOST_BYTES:
            self.refusals.append(f"{path}: a rule file holds at most {MOST_BYTES:,} bytes.")
            return
        try:
            file = read_rule_file(path, data.decode(), self.member.project.slug)
        except UnicodeDecodeError:
            self.refusals.append(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.")
        except ValueError as error:
            self.refusals.append(str(error))
        else:
            self._keep(file)

    def _keep(self, file: ReadFile) -> None:
        adopting = self.adopt or file.is_personal
        adopted = self.counts["candidate"] + self.counts["repeat"] + len(file.rules)
        if adopting and self.most_adopted and adopted > self.most_adopted:
            self.refusals.append(
                f"{file.path}: one upload adopts at most {self.most_adopted} rules. Send fewer, "
                "or run `memory-app import-rules --adopt` on the server."
            )
            return
        self.counts["file"] += 1
        if adopting:
            self.counts["personal"] += not self.adopt
            for rule in file.rules:
                self._propose(rule, memory_type(file.text))
        else:
            store_rule_file(self.member.project, self.member.user, file)
            self.counts.update("manual" if r.is_manual else "reference" for r in file.rules)

    def _propose(self, rule: RuleFileLine, remembered_as: str) -> None:
        place, user = f"{rule.file}:{rule.line}", self.member.user
        edits: Edits = {
            "statement": rule.statement,
            "kind": Kind.INVARIANT if remembered_as in ("", "feedback") else Kind.FACT,
            "paths": list(rule.paths),
            "developer": user if remembered_as == "user" else None,
        }
        try:
            outcome = submit(
                self.member.project, user, edits, source=Candidate.Source.IMPORTED, place=place
            ).outcome
        except ValidationError as error:
            self.refusals.append(f"{place}: {' '.join(error.messages)}")
        else:
            self.counts["candidate" if outcome == Placement.CREATED else "repeat"] += 1

    def summary(self) -> str:
        counts = self.counts
        made = [count(counts[noun], noun) for noun in ("reference", "candidate") if counts[noun]]
        if counts["repeat"]:
            made.append(f"{counts['repeat']:,} known already")
        said = f"Read {count(counts['file'], 'rule file')}: {', '.join(made) or 'no rules'}."
        if counts["manual"]:
            manual = count(counts["manual"], "rule")
            said += f" Left out, since agents load them only on request: {manual}."
        if counts["personal"]:
            said += " Only your own agent reads personal files, so their rules go to review."
        return said
