"""The committed files, run as a cloud agent's machine would run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memory_app.client.install.bundle import build_zipapp
from tests.client.fake_server import NOTE, TOKEN
from tests.client.laptop import say, snapshot

FILES = [".claude/settings.json", ".claude/team-memory.sh", ".github/hooks/team-memory.json"]


@pytest.fixture
def committed(connect, server):
    assert connect("--repository") == 0
    server.requests.clear()


@pytest.fixture
def with_client(home):
    """As after the first hook's download, which the tests of real agents cover."""
    (home / ".team-memory").mkdir(exist_ok=True)
    (home / ".team-memory/memory.pyz").write_bytes(build_zipapp())


def fire(event, transcript="", **variables):
    [entry] = json.loads(Path(FILES[0]).read_text())["hooks"][event]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", entry["hooks"][0]["command"]],
        input=json.dumps({"session_id": "s1", "transcript_path": str(transcript)}),
        env={**os.environ, "PATH": path, "CLAUDE_PROJECT_DIR": str(Path.cwd()), **variables},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_three_files_hold_no_secret_and_the_laptop_is_left_alone(committed, shop, home):
    written = {str(p.relative_to(shop)): text for p, text in snapshot(shop).items() if text}
    assert sorted(name for name in written if not name.startswith(".git/")) == FILES
    assert not any(TOKEN.encode() in text or bytes(home) in text for text in written.values())
    assert b"claude-code guard" in written[FILES[0]]
    assert b"copilot guard" in written[FILES[2]]
    assert snapshot(home) == {}


def test_other_settings_stay_and_a_second_run_changes_nothing(connect, shop):
    theirs = {"hooks": [{"type": "command", "command": "make fmt"}]}
    (shop / ".claude").mkdir()
    (shop / FILES[0]).write_text(json.dumps({"model": "x", "hooks": {"Stop": [theirs]}}))
    connect("--repository")
    settings, once = json.loads((shop / FILES[0]).read_text()), snapshot(shop)
    assert (settings["model"], settings["hooks"]["Stop"][0]) == ("x", theirs)
    connect("--repository")
    assert snapshot(shop) == once


def test_a_link_out_of_the_repository_is_not_written_through(connect, shop, home):
    (shop / ".claude").symlink_to(home)
    assert connect("--repository") == 1
    assert snapshot(home) == {}


def test_with_a_token_memory_comes_and_the_upload_is_over_when_the_hook_is(
    committed, with_client, server, tmp_path
):
    assert NOTE in fire("SessionStart", MEMORY_TOKEN=TOKEN)
    fire("Stop", say(tmp_path / "s1.jsonl", "Add a cart."), MEMORY_TOKEN=TOKEN)
    assert server.requests[-1].body["events"][0]["text"] == "Add a cart."


def test_without_a_token_or_on_a_connected_laptop_they_do_nothing(committed, connect, server):
    assert fire("SessionStart") == ""
    connect()
    server.requests.clear()
    assert fire("SessionStart", MEMORY_TOKEN=TOKEN) == ""
    assert server.requests == []


def test_a_server_that_is_away_breaks_no_hook(committed, server, home):
    server.status = 503
    assert fire("SessionStart", MEMORY_TOKEN=TOKEN) == ""
    assert not (home / ".team-memory/memory.pyz").exists()
