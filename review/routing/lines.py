"""A lesson as a line of a rule file, and the patch that puts it there."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from memory_app.common.escaping import harmless
from memory_app.common.globs import covers
from memory_app.common.rule_paths import is_team_rule_file
from memory_app.rule_files.context import says_nothing
from memory_app.teams.models import Project
from review.routing.models import OpenItem

# Under the file's last heading, such as "Forbidden", a line could mean something else.
HEADING = "Additional rules"
NEW_FILE = "AGENTS.md"
# Files that apply whatever their front matter says, the most widely read first.
_NAMES = ["agents.md", "claude.md", "gemini.md", "copilot-instructions.md", ".cursorrules"]
_SECTION_END = re.compile(r"#|<!--|```|~~~")


def files_for(project: Project, paths: Sequence[str]) -> list[str]:
    """The rule files that reach the whole of a scope, the nearest first."""
    known = [
        path
        for path in project.rule_files.values_list("path", flat=True)
        if is_team_rule_file(path) and _name(path) in _NAMES and covers(_reach(path), paths)
    ]
    known.sort(key=lambda path: (-len("".join(_reach(path))), _NAMES.index(_name(path))))
    return known or [NEW_FILE]


def _name(path: str) -> str:
    return PurePosixPath(path).name.lower()


def _reach(path: str) -> list[str]:
    folder = re.sub(r"(?:^|/)\.(?:claude|github|gemini|codex|cursor)$", "", path.rpartition("/")[0])
    return [f"{folder}/**"] if folder else []


def sentence(item: OpenItem) -> str:
    """The statement and its reason. The caller makes it harmless."""
    if not item.reason:
        return item.statement
    stop = "" if item.statement.endswith((".", "!", "?", "。")) else "."
    return f"{item.statement}{stop} Why: {item.reason}"


def line_of(item: OpenItem) -> str:
    narrower = not covers(item.paths, _reach(item.file))
    scope = f"In {', '.join(f'`{glob}`' for glob in item.paths)}: " if narrower else ""
    return harmless(f"- {scope}{sentence(item)}")


def patch(project: Project, items: Iterable[OpenItem]) -> str:
    """For `git apply`, against the rule files as they were last seen. "" if none can be made."""
    lines = defaultdict(list)
    for item in items:
        lines[item.file].append(line_of(item))
    texts = dict(project.rule_files.filter(path__in=lines).values_list("path", "text"))
    return "".join(_diff(path, texts.get(path), added) for path, added in lines.items())


def _diff(path: str, text: str | None, added: list[str]) -> str:
    before = re.findall(r"[^\n]*\n|[^\n]+", text or "")  # git knows no other line break
    hunks = list(difflib.unified_diff(before, _with_lines(before, added), n=1))[2:]
    if any("[REDACTED]" in line for line in hunks if line.startswith((" ", "-"))):
        return ""  # what the file really says there is not ours to know
    old, new = (_quoted(f"{side}/{path}") for side in "ab")
    header = f"diff --git {old} {new}\n"
    header += "new file mode 100644\n--- /dev/null\n" if text is None else f"--- {old}\n"
    ended = (h if h.endswith("\n") else f"{h}\n\\ No newline at end of file\n" for h in hunks)
    return f"{header}+++ {new}\n{''.join(ended)}"


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False) if re.search(r'[ "\\]', path) else path


def _heading(text: str) -> str:
    """A second-level one, unless the title above it might govern what it holds."""
    titles = [title.strip() for title in re.findall(r"^# (.+)", text, re.MULTILINE)]
    governed = titles and not says_nothing(titles[-1])
    return f"# {HEADING}" if governed or HEADING in titles else f"## {HEADING}"


def _with_lines(before: list[str], added: list[str]) -> list[str]:
    newline = "\r\n" if before and before[0].endswith("\r\n") else "\n"
    bare = [line.strip() for line in before]
    heading, at = _heading("".join(before)), len(before)
    if heading in bare:
        start = bare.index(heading)
        at = next((n for n in range(start + 1, at) if _SECTION_END.match(before[n])), at)
        while not bare[at - 1]:
            at -= 1
    else:
        added = [""] * bool(bare and bare[-1]) + [heading, "", *added]
    head = [line if line.endswith("\n") else line + newline for line in before[:at]]
    return [*head, *(line + newline for line in added), *before[at:]]
