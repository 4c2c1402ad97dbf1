"""What `memory check` should look for, and the marks that its results leave on notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from memory_app.common.globs import fixed_part
from memory_app.common.missing import Missing, Sought
from memory_app.judging.stances import speaks_against
from memory_app.notes.content import Edits, redacted_line
from memory_app.notes.marks import mark
from memory_app.notes.models import Content, Kind, Note
from memory_app.notes.models.notes import live_lessons
from memory_app.teams.models import Project
from memory_app.text.entities import Mention, mentions


@dataclass(frozen=True)
class Reliance:
    """Something in the repository that a note counts on."""

    sought: Sought
    text: str  # as the note spells it


def checked_notes(project: Project) -> QuerySet[Note]:
    return live_lessons(project.notes.all()).order_by("pk")


def reliances(content: Content) -> list[Reliance]:
    found = [
        Reliance(Sought("scope", path), path) for path in map(fixed_part, content.paths) if path
    ]
    if content.kind != Kind.REJECTED:  # which names what was tried and taken out again
        text = f"{content.statement} . {content.reason}"
        for mention in mentions(text):
            if not speaks_against(text, mention.text):
                found += _named_by(mention)
    return list({each.sought: each for each in found}.values())


def _named_by(mention: Mention) -> Iterator[Reliance]:
    if mention.kind == "file":
        yield Reliance(Sought("file", mention.key), mention.text.rstrip("/"))
    elif mention.kind == "symbol":
        yield from (Reliance(Sought("symbol", n), n) for n in re.findall(r"\w+", mention.text))
    elif mention.kind == "script":
        yield Reliance(Sought(*mention.key.split(" ", 1)), mention.text)
    elif mention.kind == "package":
        yield Reliance(Sought("package", mention.text), mention.text)


def record_missing(note: Note, missing: Sequence[Missing]) -> None:
    """Mark the note, or clear its mark. What the note does not mention is ignored."""
    by_sought = {gone.sought: gone for gone in missing}
    sentences, renamed = [], {}
    for reliance in reliances(note.revision) if missing else ():
        if gone := by_sought.get(reliance.sought):
            gone = gone._replace(renamed=redacted_line(gone.renamed))
            sentences.append(gone.sentence)
            if gone.renamed:
                start = reliance.text.removesuffix(gone.sought.name)  # "npm run ", or "./"
                renamed[reliance.text] = (start if start != reliance.text else "") + gone.renamed
    drift = " ".join(dict.fromkeys(sentences))
    if (drift, renamed) != (note.drift, note.renamed):
        mark(note, drift=drift, renamed=renamed)


def edits_for_renames(note: Note) -> Edits:
    """The edits that give a note the new names of what was renamed; none if it has them."""
    if not note.renamed:
        return {}
    old = "|".join(map(re.escape, sorted(note.renamed, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w/-])(?:{old})(?![\w-]|:[a-z])")

    def mend(text: str) -> str:
        return pattern.sub(lambda match: str(note.renamed[match[0]]), text)

    revision = note.revision
    edits: Edits = {}
    if (statement := mend(revision.statement)) != revision.statement:
        edits["statement"] = statement
    if (reason := mend(revision.reason)) != revision.reason:
        edits["reason"] = reason
    if (paths := [mend(glob) for glob in revision.paths]) != revision.paths:
        edits["paths"] = paths
    return edits
