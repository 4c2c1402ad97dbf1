"""The marked block that `memory pull --write` keeps in a rule file."""

import os
import re
from pathlib import Path

from memory_app.client.errors import ClientError
from memory_app.common.escaping import harmless
from memory_app.transcripts.served import BLOCK_BEGIN, BLOCK_END

_RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_BEGIN, _END = BLOCK_BEGIN.encode(), BLOCK_END.encode()
_BOM = b"\xef\xbb\xbf"


def default_files(root: Path) -> list[Path]:
    """The rule files that have the block; else the first that exists; else a new AGENTS.md."""
    present = [root / name for name in _RULE_FILES if (root / name).exists()]
    marked = [path for path in present if _BEGIN in path.read_bytes()]
    chosen = marked or present[:1] or [root / _RULE_FILES[0]]
    for path in chosen:
        if not path.resolve().is_relative_to(root):
            raise ClientError(f"{path} links outside the repository. Name it to write there.")
    return chosen


def updated(path: Path, memory: str) -> bytes:
    """The file's bytes with the block brought up to date."""
    before = path.read_bytes() if path.exists() else _opening(path)
    if b"\0" in before:
        raise ClientError(f"{path} is not UTF-8 text, so it was left alone.")
    lines = before.splitlines(keepends=True)
    newline = b"\r\n" if lines and lines[0].endswith(b"\r\n") else b"\n"
    body = [harmless(line).encode(errors="replace") for line in memory.strip().splitlines()]
    markers = _markers(lines)
    if not markers:
        gap = b"" if not before else newline if before.endswith(b"\n") else newline * 2
        return before + gap + newline.join([_BEGIN, *body, _END, b""])
    if [marker for _, marker in markers] != [_BEGIN, _END]:
        raise ClientError(
            f"{path} was left alone: it should have one {BLOCK_BEGIN} line and, "
            f"after it, one {BLOCK_END} line."
        )
    (begin, _), (end, _) = markers
    if [line.rstrip(b"\r\n") for line in lines[begin + 1 : end]] == body:
        return before
    return b"".join([*lines[: begin + 1], *(line + newline for line in body), *lines[end:]])


def _opening(path: Path) -> bytes:
    """Claude Code stops reading AGENTS.md once a CLAUDE.md exists, unless that imports it."""
    folder = path.parent.parent if path.parent.name == ".claude" else path.parent
    agents = folder / "AGENTS.md"
    if path.name.lower() in ("claude.md", "claude.local.md") and agents.exists():
        return f"@{os.path.relpath(agents, path.parent)}\n".encode()
    return b""


def _markers(lines: list[bytes]) -> list[tuple[int, bytes]]:
    """The marker lines, except any that a closed code fence merely shows."""
    found: list[tuple[int, bytes]] = []
    fenced: list[tuple[int, bytes]] = []
    fence = b""
    for number, line in enumerate(lines):
        text = line.removeprefix(_BOM).strip()
        if text in (_BEGIN, _END):
            (fenced if fence else found).append((number, text))
        elif fence and text.startswith(fence) and not text.strip(fence[:1]):
            fence, fenced = b"", []
        elif not fence and (opening := re.match(rb"`{3,}(?!.*`)|~{3,}", text)):
            fence = opening[0]
    return found + fenced
