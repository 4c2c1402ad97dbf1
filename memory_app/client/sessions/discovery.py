"""Finding the transcripts that agents have kept of one repository's sessions."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.common.repository import Repository, find_repository, remote_or_none
from memory_app.transcripts.agents.cursor import project_slug
from memory_app.transcripts.events import Session

_PEEK_BYTES = 256_000
_FIELD = r'"{}"\s*:\s*("(?:[^"\\]|\\.)*")'


def find_transcripts(repository: Repository) -> list[Path]:
    """Oldest first, so that a fork's copied history is credited to the original."""
    found = [path for path in _self_describing() if _header_belongs(path, repository)]
    found += _gemini(repository)
    found += _cursor(repository)
    found += repository.root.glob(".aider.chat.history.md")
    return sorted(found, key=lambda path: path.stat().st_mtime)


def belongs(session: Session, repository: Repository) -> bool:
    """False if the session says that it ran somewhere else."""
    return not (session.remote or session.cwd) or _is_here(session.remote, session.cwd, repository)


def _is_here(remote: str, folder: str, repository: Repository) -> bool:
    if known := remote_or_none(remote):
        return known == repository.key
    found = find_repository(Path(folder)) if Path(folder).is_absolute() else None
    return found is not None and found.key == repository.key


def _self_describing() -> Iterator[Path]:
    """Transcripts that name their working folder or remote near the top."""
    yield from (AGENTS["claude-code"].folder / "projects").glob("*/*.jsonl")
    for folder in ("sessions", "archived_sessions"):
        yield from (AGENTS["codex"].folder / folder).rglob("rollout-*.jsonl")
    yield from (AGENTS["copilot"].folder / "session-state").glob("*/events.jsonl")
    yield from (Path.home() / ".pi/agent/sessions").glob("*/*.jsonl")


def _header_belongs(path: Path, repository: Repository) -> bool:
    """Spares reading the whole of every other repository's transcripts."""
    try:
        with path.open("rb") as file:
            head = (file.read(_PEEK_BYTES) + file.readline()).decode(errors="replace")
        # Only the first line's remote is the session's own; later ones may be in a tool's output.
        remote = _field(head.lstrip().partition("\n")[0], "repository_url")
        oldest_codex = re.search(r"<cwd>([^<]+)</cwd>", head)
        folder = _field(head, "cwd") or (oldest_codex[1] if oldest_codex else "")
        return _is_here(remote, folder, repository)
    except (OSError, ValueError):
        return False


def _field(text: str, name: str) -> str:
    found = re.search(_FIELD.format(name), text)
    return str(json.loads(found[1])) if found else ""


def _gemini(repository: Repository) -> Iterator[Path]:
    gemini = AGENTS["gemini"].folder
    roots = {
        name: root for root, name in home.load(gemini / "projects.json").get("projects", {}).items()
    }
    roots[sha256(bytes(repository.root)).hexdigest()] = str(repository.root)
    for project in gemini.glob("tmp/*"):
        marker = project / ".project_root"
        root = marker.read_text("utf-8").strip() if marker.exists() else roots.get(project.name, "")
        if _is_here("", root, repository):
            yield from project.glob("chats/session-*.json*")


def _cursor(repository: Repository) -> Iterator[Path]:
    slug = project_slug(str(repository.root))
    folder = AGENTS["cursor"].folder / "projects" / slug / "agent-transcripts"
    yield from folder.glob("*.jsonl")
    yield from folder.glob("*/*.jsonl")
