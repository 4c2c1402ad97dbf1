"""Notes as Markdown or CSV, for people. Their words stay text in a viewer and in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from memory_app.notes.models import Note
from memory_app.teams.models import Project

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_CODE_OR_MARKUP = re.compile(r"((?<!`)`[^`]+`(?!`))|([\\`*_<>\[\]&~#|])")


def _status(note: Note) -> str:
    return "expired" if note.is_active and note.revision.expired else note.status


COLUMNS: dict[str, Callable[[Note], object]] = {
    "id": lambda note: note.public_id,
    "statement": lambda note: note.revision.statement,
    "reason": lambda note: note.revision.reason,
    "kind": lambda note: note.revision.kind,
    "topic": lambda note: note.topic,
    "status": _status,
    "status_reason": lambda note: note.status_reason,
    "standing": lambda note: note.revision.particulars["standing"],
    "paths": lambda note: "; ".join(note.revision.paths),
    "branch": lambda note: note.revision.branch,
    "developer": lambda note: note.revision.developer and note.revision.developer.username,
    "applies_when": lambda note: "; ".join(note.revision.applies_when),
    "handoff": lambda note: " ".join(
        f"{label}: {'; '.join(items)}." for label, items in note.revision.handoff_parts
    ),
    "link": lambda note: note.revision.link,
    "confidence": lambda note: note.revision.particulars["confidence"],
    "risk": lambda note: note.revision.risk,
    "owner": lambda note: note.owner and note.owner.username,
    "confirmed_on": lambda note: note.confirmed_at.date(),
    "expires_at": lambda note: (at := note.revision.expires_at) and at.isoformat(" ", "seconds"),
    "end_condition": lambda note: note.revision.end_condition,
    "review_on": lambda note: note.revision.review_on,
}


def _rows(notes: QuerySet[Note]) -> Iterable[dict[str, str]]:
    notes = notes.select_related("revision__developer", "owner").order_by("pk")
    for note in sorted(notes, key=lambda note: note.topic.split("/")):
        yield {name: str(read(note) or "") for name, read in COLUMNS.items()}


def as_csv(project: Project, notes: QuerySet[Note]) -> str:
    file = io.StringIO()
    file.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(["project", *COLUMNS])
    for row in _rows(notes):
        cells = (project.slug, *row.values())
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return file.getvalue()


def as_markdown(project: Project, notes: QuerySet[Note]) -> str:
    blocks = [f"# Notes of {_escaped(project.slug)}"]
    for area, rows in groupby(_rows(notes), key=lambda row: row["topic"].partition("/")[0]):
        blocks.append(f"## {_escaped(area)}")
        for row in rows:
            blocks.append(f"### {_escaped(row.pop('statement'))}")
            facts = ((name.replace("_", " ").capitalize(), text) for name, text in row.items())
            blocks.append("\n".join(f"- {name}: {_escaped(text)}" for name, text in facts if text))
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    """Code spans stay, as on our own pages. No other markup does."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", " ".join(text.split()))


class Format(NamedTuple):
    write: Callable[[Project, QuerySet[Note]], str]
    suffix: str
    media_type: str


FORMATS = {
    "markdown": Format(as_markdown, "md", "text/markdown"),
    "csv": Format(as_csv, "csv", "text/csv"),
}
