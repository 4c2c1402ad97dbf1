"""Which server and project each connected repository belongs to.

Nothing here is read from a repository, and a saved token is filed under its server's address, so
that no setting or variable can pair it with another one.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from memory_app.client import home
from memory_app.client.errors import ClientError

CLOUD_VARIABLE = "MEMORY_CLOUD_PROJECT"


def cloud_project() -> str:
    """The project's slug on a cloud agent's machine, where the committed hook script sets it."""
    return os.environ.get(CLOUD_VARIABLE, "")


class Connection(NamedTuple):
    url: str
    token: str
    project: str = ""


class Settings(NamedTuple):
    tokens: dict[str, str]  # by server address, the latest last
    repositories: dict[str, dict[str, str]]  # by `Repository.key`: the url and the project

    def token_for(self, url: str) -> str:
        return clean_token(os.environ.get("MEMORY_TOKEN") or self.tokens.get(url, ""))

    def url_for(self, key: str) -> str:
        url = os.environ.get("MEMORY_URL") or self.repositories.get(key, {}).get("url")
        return clean_url(url) if url else next(reversed(self.tokens), "")

    def connection(self, key: str) -> Connection | None:
        """The connection of a repository, or None unless `memory connect` was run in it."""
        project = cloud_project() or self.repositories.get(key, {}).get("project")
        if not project:
            return None
        url = self.url_for(key)
        token = self.token_for(url)
        if not token:
            raise ClientError(f"No token is saved for {url}. Set MEMORY_TOKEN or unset MEMORY_URL.")
        return Connection(url, token, project)


def settings_file() -> Path:
    return home.folder() / "settings.json"


def load_settings() -> Settings:
    try:
        saved = json.loads(settings_file().read_bytes())
        return Settings(dict(saved["tokens"]), dict(saved["repositories"]))
    except FileNotFoundError:
        return Settings({}, {})
    except (ValueError, KeyError, TypeError) as error:
        raise ClientError(
            f"{settings_file()} is damaged ({error}). Delete it and run `memory connect` again."
        ) from None


def save_settings(settings: Settings) -> None:
    home.save_bytes(settings_file(), json.dumps(settings._asdict(), indent=2).encode())


def clean_url(text: str) -> str:
    url = text.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or any(mark in url for mark in "@?# "):
        raise ClientError("Give the server's address like https://memory.example.com.")
    return url


def clean_token(text: str) -> str:
    token = text.strip()
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise ClientError("That token holds spaces or stray characters. Copy it again.")
    return token
