"""Finding the transcripts that agents have kept of one repository's sessions."""

import json
import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.sessions.folders import Folders
from memory_app.transcripts.agents import codex, vscode
from memory_app.transcripts.agents.cursor import project_slug
from memory_app.transcripts.events import NotATranscript
from memory_app.transcripts.reading import SPECSTORY_FILES
from memory_app.transcripts.storage import open_transcript

KEPT_IN_THE_REPOSITORY = (".aider.chat.history.md", SPECSTORY_FILES)

_PEEK_BYTES = 256_000
_FIELD = r'"{}"\s*:\s*("(?:[^"\\]|\\.)*")'


def find_transcripts(folders: Folders) -> list[Path]:
    """The files that may hold this repository's sessions, including any that cannot be read.

    Oldest first, so that a fork's copied history is credited to the original.
    """
    found = [path for path in _self_describing() if _may_belong(path, folders)]
    found += [*_gemini(folders), *_cursor(folders), *_vscode(folders), *_opencode()]
    for root in folders.worktrees:
        found += (path for pattern in KEPT_IN_THE_REPOSITORY for path in root.glob(pattern))
    return sorted(filter(os.path.isfile, found), key=lambda path: path.stat().st_mtime)


def gemini_projects(folders: Folders) -> Iterator[Path]:
    """Gemini's own folder for each of the repository's checkouts."""
    gemini = AGENTS["gemini"].folder
    roots = {sha256(bytes(root)).hexdigest(): str(root) for root in folders.worktrees}
    for root, name in home.load(gemini / "projects.json").get("projects", {}).items():
        roots[name] = root
    for project in gemini.glob("tmp/*"):
        marker = project / ".project_root"
        root = os.fsdecode(marker.read_bytes()) if marker.exists() else roots.get(project.name, "")
        if folders.judge(root.strip()) == "here":
            yield project


def _self_describing() -> Iterator[Path]:
    """Transcripts that name their working folder or remote near the top."""
    yield from (AGENTS["claude-code"].folder / "projects").glob("*/*.jsonl")
    for folder in codex.FOLDERS:
        for name in ("rollout-*.jsonl", "rollout-*.jsonl.zst"):
            yield from (AGENTS["codex"].folder / folder).rglob(name)
    yield from (AGENTS["copilot"].folder / "session-state").glob("*/events.jsonl")
    yield from (Path.home() / ".pi/agent/sessions").glob("*/*.jsonl")


def _may_belong(path: Path, folders: Folders) -> bool:
    """Spares reading the whole of every other repository's transcripts."""
    try:
        with open_transcript(path) as file:
            head = (file.read(_PEEK_BYTES) + file.readline()).decode(errors="replace")
        # Only the first line's remote is the session's own; later ones may be in a tool's output.
        remote = _field(head.lstrip().partition("\n")[0], "repository_url")
        oldest_codex = re.search(r"<cwd>([^<]+)</cwd>", head)
        folder = _field(head, "cwd") or (oldest_codex[1] if oldest_codex else "")
        return (
            folders.judge(folder, remote=remote, branch=_field(head, "(?:gitB|b)ranch"))
            != "elsewhere"
        )
    except (NotATranscript, OSError):
        return True  # so that backfill names it, with the cause
    except ValueError:
        return False


def _field(text: str, name: str) -> str:
    found = re.search(_FIELD.format(name), text)
    return str(json.loads(found[1])) if found else ""


def _gemini(folders: Folders) -> Iterator[Path]:
    for project in gemini_projects(folders):
        yield from project.glob("chats/session-*.json*")


def _cursor(folders: Folders) -> Iterator[Path]:
    for root in folders.worktrees:
        folder = (
            AGENTS["cursor"].folder / "projects" / project_slug(str(root)) / "agent-transcripts"
        )
        yield from folder.glob("*.jsonl")
        yield from folder.glob("*/*.jsonl")


def _vscode(folders: Folders) -> Iterator[Path]:
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    for parent, pattern in (
        (settings, "*Cod*/User"),  # Code, Code - Insiders and VSCodium
        (Path.home(), "Library/Application Support/*Cod*/User"),
        (Path.home(), ".vscode-server*/data/User"),
    ):
        for chats in parent.glob(f"{pattern}/workspaceStorage/*/chatSessions"):
            if folders.judge(vscode.workspace_folder(chats.parent)) != "elsewhere":
                # A chat that was carried over to the newer format leaves its old file behind.
                yield from {path.stem: path for path in sorted(chats.glob("*.json*"))}.values()


def _opencode() -> Iterator[Path]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
    if named := os.environ.get("OPENCODE_DB"):
        yield data / named
    else:
        yield from data.glob("opencode*.db")
