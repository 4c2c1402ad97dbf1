"""The server's data folder, and the secret key and address kept in it."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    folder = Path(os.environ.get("MEMORY_HOME") or user_data_path("memory-app"))
    folder = folder.expanduser().resolve()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ImproperlyConfigured(f"Cannot write to {folder}. Set MEMORY_HOME to another folder.")
    return folder


def secret_key(folder: Path) -> str:
    """Generated once. The lock makes processes that start together agree on it."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def remember_address(folder: Path, address: str) -> None:
    if address != last_address(folder):  # so that a server can restart on a full disk
        (folder / "address").write_text(address)


def last_address(folder: Path) -> str:
    """Where `serve` last listened, so that other commands print links to the right port."""
    path = folder / "address"
    return (path.exists() and path.read_text()) or "http://127.0.0.1:8000"
