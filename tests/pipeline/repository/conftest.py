import os
from pathlib import Path

import pytest
from django.test import Client

from memory_app.client import server
from memory_app.client.main import main
from memory_app.teams.projects import add_remotes
from memory_app.teams.tokens import create_token
from tests.client.laptop import git, make_repository

REMOTE = "git@example.com:acme/shop.git"


class Checkout:
    def __init__(self, root: Path):
        self.root = root

    def git(self, *arguments):
        git(self.root, *arguments)

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)

    def read(self, name):
        return (self.root / name).read_bytes().decode()


@pytest.fixture
def checkout(tmp_path, monkeypatch, project):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    add_remotes(project, [REMOTE])
    root = make_repository(tmp_path / "shop", REMOTE)
    monkeypatch.chdir(root)
    return Checkout(root)


@pytest.fixture
def sent():
    return []


@pytest.fixture
def check(checkout, developer, monkeypatch, capsys, sent):
    """check(*arguments) -> `memory check`'s status and output, with the API in this process."""

    def send(connection, method, path, body=None, headers=None, seconds=0):
        sent.append(body or b"")
        client = Client(headers={"Authorization": f"Bearer {connection.token}"})
        response = client.generic(method, path, body or b"", "application/json")
        return response.status_code, response.content

    monkeypatch.setattr(server, "send", send)
    monkeypatch.setenv("MEMORY_URL", "http://127.0.0.1")
    monkeypatch.setenv("MEMORY_TOKEN", create_token(developer))

    def check(*arguments):
        status = main(["check", *arguments])
        return status, "".join(capsys.readouterr())

    return check


@pytest.fixture
def served(with_token, developer):
    client = with_token(developer)
    return lambda: client.get("/api/v1/projects/shop/memory").content.decode()
