import os
from pathlib import Path

import pytest

from memory_app.client.install import installing
from memory_app.client.main import main
from tests.client.fake_server import TOKEN, FakeServer
from tests.client.laptop import make_repository


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home folder, and nothing in the environment that leads to the real one."""
    for name in set(os.environ) - {"PATH"}:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr(installing, "which", lambda program: None)
    assert Path.home() == folder
    return folder


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake
        fake.trickling = False
        fake.shutdown()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = make_repository(tmp_path / "shop", "git@example.com:acme/shop.git")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def connect(server, shop, monkeypatch):
    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setenv("MEMORY_URL", server.url)
            patch.setenv("MEMORY_TOKEN", TOKEN)
            return main(["connect", *arguments])

    return run


@pytest.fixture
def connected(connect, server, capsys):
    assert connect() == 0
    capsys.readouterr()
    server.requests.clear()
