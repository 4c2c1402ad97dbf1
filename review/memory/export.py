"""Notes as Markdown or CSV, for people. Their words stay text in a viewer and in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from memory_app.notes.models import Content, Note
from memory_app.teams.models import Project

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_CODE_OR_MARKUP = re.compile(r"((?<!`)`[^`]+`(?!`))|([\\`*_<>\[\]&~#|])")


# Spreadsheets count on this order. A field of `Content` that is not named here comes last.
_FIRST_COLUMNS = """id statement reason kind topic status status_reason standing paths branch
    developer applies_when handoff link confidence risk owner confirmed_on""".split()  # noqa: SIM905
COLUMNS = list(dict.fromkeys([*_FIRST_COLUMNS, *(f.name for f in Content.editable_fields())]))


def _row(note: Note) -> dict[str, str]:
    revision = note.revision
    texts = revision.as_texts | {
        "id": note.public_id,
        "status": "expired" if note.is_active and revision.expired else note.status,
        "status_reason": note.status_reason,
        "standing": revision.particulars["standing"],
        "risk": revision.risk,
        "owner": note.owner.username if note.owner else "",
        "confirmed_on": str(note.confirmed_at.date()),
    }
    return {name: texts[name] for name in COLUMNS}


def _rows(notes: QuerySet[Note]) -> Iterable[dict[str, str]]:
    notes = notes.select_related("revision__developer", "owner").order_by("pk")
    return map(_row, sorted(notes, key=lambda note: note.topic.split("/")))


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
