"""The file to download for an item. A note's text stays text in each of them."""

import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.utils.text import slugify

from memory_app.common.escaping import harmless
from review.routing import lines
from review.routing.models import OpenItem

Destination = OpenItem.Destination

_LONGEST_NAME, _LONGEST_DESCRIPTION = 60, 500


@dataclass(frozen=True)
class Download:
    name: str
    text: str


def skill_file(topic: str) -> str:
    name = slugify(re.sub(r"[/_]", "-", topic))[:_LONGEST_NAME].strip("-") or "team-rule"
    return f".claude/skills/{name}/SKILL.md"


def download_for(item: OpenItem) -> Download:
    if item.is_line:
        return Download(f"{item}.patch", lines.patch(item.project, [item]))
    if item.destination == Destination.HOOK:
        return Download(f"{item}.txt", f"{lines.sentence(item)}\n")
    return Download(PurePosixPath(item.file).name, _skill(item))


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
