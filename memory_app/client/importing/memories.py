"""The notes that agents have written for themselves about one repository."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.sessions import privacy
from memory_app.client.sessions.discovery import gemini_projects
from memory_app.client.sessions.folders import Folders

_SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CODEX_BLOCK = re.compile(r"^(?=# Task Group:)", re.MULTILINE)
_CODEX_FOLDER = re.compile(r"^applies_to:.*?cwd=`?([^;`\n]+)", re.MULTILINE)
_CODEX_NOTES = ("## User preferences", "## Reusable knowledge", "## Failures and how")
_CODEX_SOURCES = re.compile(r"(?: ?\[Task [\d, ]+\])+")


class TextFile(NamedTuple):
    path: Path
    name: str  # as cards cite it; the server takes any name under ~/ for one person's own
    text: str


def find_memories(folders: Folders) -> list[TextFile]:
    """Without any that names a private session as its source."""
    found = [*_claude_code(folders), *_gemini(folders), *_codex(folders)]
    return [memory for memory in found if memory.text.strip() and not _is_private(memory.text)]


def _claude_code(folders: Folders) -> Iterator[TextFile]:
    agent, main = AGENTS["claude-code"], folders.worktrees[0]
    settings = home.load(agent.hooks_path) | home.load(main / ".claude/settings.local.json")
    if moved := settings.get("autoMemoryDirectory"):
        yield from _notes_in(Path(_expanded(str(moved))), "~/memory")
    for root in folders.worktrees:
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(root))
        yield from _notes_in(agent.folder / "projects" / slug / "memory", "~/memory")
    for folder in sorted(folders.repository.root.glob(".claude/agent-memory*/*")):
        yield from _notes_in(folder, f"~/agent-memory/{folder.name}")


def _gemini(folders: Folders) -> Iterator[TextFile]:
    for project in gemini_projects(folders):
        yield from _notes_in(project / "memory", "~/.gemini/memory")


def _codex(folders: Folders) -> Iterator[TextFile]:
    """One file holds the notes of every repository. Other lines stay as blank ones."""
    path = AGENTS["codex"].folder / "memories/MEMORY.md"
    lines = []
    for block in _CODEX_BLOCK.split(_text(path)):
        folder = _CODEX_FOLDER.search(block)
        is_here = folder and folders.judge(_expanded(folder[1].strip())) == "here"
        is_wanted, in_notes = is_here and not _is_private(block), False
        for line in block.splitlines():
            if line.startswith("#"):
                in_notes = line.startswith(_CODEX_NOTES)
            is_note = is_wanted and in_notes and not line.startswith("#")
            lines.append(_CODEX_SOURCES.sub("", line) if is_note else "")
    yield TextFile(path, "~/.codex/memories/MEMORY.md", "\n".join(lines))


def _notes_in(folder: Path, name: str) -> Iterator[TextFile]:
    for path in sorted(folder.glob("*.md")):
        if not path.is_symlink():  # a repository could link to any file of its user's
            yield TextFile(path, f"{name}/{path.name}", _text(path))


def _expanded(folder: str) -> str:
    return f"{Path.home()}{folder[1:]}" if folder.startswith("~/") else folder


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _is_private(text: str) -> bool:
    return any(map(privacy.is_known_private, _SESSION_ID.findall(text)))
