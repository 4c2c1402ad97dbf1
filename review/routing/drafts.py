"""The file to download for an item. A note's text stays text in each of them."""

import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.template.loader import render_to_string
from django.utils.text import slugify

from memory_app.common.escaping import harmless
from memory_app.common.globs import fixed_part
from memory_app.judging.stances import speaks_against
from review.routing import lines
from review.routing.models import OpenItem

Destination = OpenItem.Destination

_LONGEST_NAME, _LONGEST_DESCRIPTION = 60, 500


@dataclass(frozen=True)
class Download:
    name: str
    text: str


def file_for(destination: str, topic: str) -> str:
    """Where a hook or skill goes."""
    name = slugify(re.sub(r"[/_]", "-", topic))[:_LONGEST_NAME].strip("-") or "team-rule"
    if destination == Destination.SKILL:
        return f".claude/skills/{name}/SKILL.md"
    return f"scripts/check_{name.replace('-', '_')}.py"


def download_for(item: OpenItem) -> Download:
    if item.is_line:
        return Download(f"{item}.patch", lines.patch(item.project, [item]))
    text = _hook(item) if item.destination == Destination.HOOK else _skill(item)
    return Download(PurePosixPath(item.file).name, text)


def forbidden_in(item: OpenItem) -> list[str]:
    spans = re.findall(r"`([^`]+)`", item.statement)
    banned = (span for span in spans if speaks_against(item.statement, span))
    return list(dict.fromkeys(re.sub(r"\(\)$", "(", span) for span in banned))


def _hook(item: OpenItem) -> str:
    """Whatever comes from the note is written by `repr`, and so is a literal."""
    places = [fixed_part(glob) for glob in item.paths]
    values = {
        "rule": lines.sentence(item),
        "forbidden": forbidden_in(item),
        "places": places if all(places) else [],
    }
    return render_to_string("routing/hook.txt", {name: repr(v) for name, v in values.items()})


def _skill(item: OpenItem) -> str:
    where = f" Use when working in {', '.join(item.paths)}." if item.paths else ""
    description = _inert(f"{item.statement}{where}"[:_LONGEST_DESCRIPTION])
    quoted = json.dumps(description, ensure_ascii=False).replace("---", r"-\u002d-")
    name = PurePosixPath(item.file).parent.name
    body = _inert(f"- {lines.sentence(item)}")
    return f"---\nname: {name}\ndescription: {quoted}\n---\n\n{body}\n"


def _inert(text: str) -> str:
    """In a skill, Claude Code runs !`this` and ```! blocks as shell commands."""
    return re.sub(r"(?<=!)(?=`)|(?<=```)(?=!)", " ", harmless(text))
