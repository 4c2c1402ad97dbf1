"""The client's own folder, which only its user can read."""

import json
import os
import time
from pathlib import Path
from typing import Any
from zlib import crc32

Json = dict[str, Any]
DAY = 86_400
_LOG_BYTES = 200_000


def folder() -> Path:
    # No variable moves it: agents start hooks and MCP servers with different environments.
    return Path.home() / ".team-memory"


def file_for(kind: str, *key: str) -> Path:
    """A file named after text that we do not control, such as a session id or a branch."""
    text = "\0".join(key)
    readable = "".join(c if c.isascii() and c.isalnum() else "-" for c in text[-120:])
    return folder() / kind / f"{readable}-{crc32(text.encode(errors='replace')):08x}.json"


def files(kind: str) -> list[Path]:
    return sorted((folder() / kind).glob("*.json"))


def load(path: Path) -> Json:
    """Saved state, or nothing: all of it can be rebuilt."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def save(path: Path, value: Json) -> None:
    """A folder that cannot be written must not cost an agent its memory; `doctor` reports it."""
    try:
        save_bytes(path, json.dumps(value).encode())
    except OSError as error:
        log(f"{path} was not saved: {error}")


def save_bytes(path: Path, data: bytes, mode: int = 0o600) -> None:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    _swap(path, data, mode)


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Rewrite one of the user's files atomically, keeping its permissions and any symlink to it."""
    target = path.resolve()
    _swap(target, data, target.stat().st_mode & 0o777 if target.exists() else mode)


def _swap(path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(data)
        draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def log_file() -> Path:
    return folder() / "hooks.log"


def log(message: str) -> None:
    """Hooks fail silently, so this is where `memory doctor` finds out why."""
    path = log_file()
    try:
        if path.exists() and path.stat().st_size > _LOG_BYTES:
            path.replace(path.with_suffix(".old"))
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {' '.join(message.split())}\n")
    except OSError:
        pass
