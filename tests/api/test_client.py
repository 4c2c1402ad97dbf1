"""The downloaded client against the real application, from a scratch home."""

import json
import os
import shutil
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest

from memory_app.capture.models import Event
from memory_app.notes.models import Candidate
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall.models import Told
from memory_app.recall.pulls import Memory
from memory_app.teams.tokens import create_token
from review.actions import notes
from tests.client.laptop import SECRET, make_repository, say, wait_until

pytestmark = pytest.mark.services

PNPM = "Use pnpm, never npm, in this repository."


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home/.claude").mkdir(parents=True)
    return tmp_path / "home"


@pytest.fixture
def checkout(tmp_path, project):
    project.remotes.create(address="example.com/acme/shop")
    return make_repository(tmp_path / "shop", "git@example.com:acme/shop.git")


@pytest.fixture
def memory(live_server, settings, client, developer, home, checkout, tmp_path):
    """memory("pull") -> what it prints, once connected."""
    settings.MEMORY_PUBLIC_URL = live_server.url
    import_module("memory_app.api.mcp.server")  # as asgi.py does, before any deadline runs
    zipapp = tmp_path / "memory.pyz"
    zipapp.write_bytes(client.get("/memory.pyz").content)
    environment = {"HOME": str(home), "PATH": str(Path(shutil.which("git")).parent)}

    def memory(*arguments, status=0, stdin="", **variables):
        done = subprocess.run(
            [sys.executable, "-I", "-S", zipapp, *arguments],
            input=stdin,
            cwd=checkout,
            env=environment | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        print(f"$ memory {' '.join(arguments)}\n{done.stdout}{done.stderr}")
        assert done.returncode == status
        return done.stdout + done.stderr

    memory("connect", live_server.url, "--agent=claude-code", MEMORY_TOKEN=create_token(developer))
    return memory


@pytest.fixture
def transcript(home, checkout):
    folder = "".join(letter if letter.isalnum() else "-" for letter in str(checkout))
    return home / ".claude/projects" / folder / "s1.jsonl"


@pytest.fixture
def hook(memory, checkout, transcript):
    payload = {"session_id": "s1", "cwd": str(checkout), "transcript_path": str(transcript)}
    return lambda moment: memory("hook", "claude-code", moment, stdin=json.dumps(payload))


def test_reading_and_proposing(memory, write, checkout):
    write(PNPM)
    assert PNPM in memory("pull")
    assert PNPM in memory("search", "pnpm")
    memory("pull", "--check", status=1)
    memory("pull", "--write")
    memory("pull", "--check")
    assert PNPM in (checkout / "AGENTS.md").read_text()
    assert "awaits review" in memory("propose", "Prices are whole cents.", "--path", "billing")
    assert "already says" in memory("propose", PNPM)
    assert "kind: " in memory("propose", "Be nice.", "--kind", "opinion", status=1)
    assert "the server answers" in memory("doctor")
    memory("disconnect")
    assert "memory connect" in memory("pull", status=1)


def test_backfill_handoff_and_private(memory, hook, transcript, checkout):
    say(transcript, f"Remember that prices are whole cents. My key is {SECRET}", checkout)
    os.utime(transcript, (time.time() - 3600,) * 2)
    assert "/p/shop/queue/bulk/" in memory("backfill", "--yes")
    assert "already had 1" in memory("backfill", "--yes")
    distill_due()
    assert Candidate.objects.filter(statement__contains="cents", kind__in=["fact", "invariant"])
    assert SECRET not in Event.objects.get().text

    hook("start")
    say(transcript, "Add a cart to the checkout page.", checkout)
    link = memory("handoff").split()[-1]
    assert link.endswith(Candidate.objects.get(kind="handoff", status="pending").get_absolute_url())
    assert link in hook("start")

    memory("private")
    assert set(Event.objects.values_list("text", flat=True)) == {""}


def test_the_bridge_adds_the_branch_and_makes_paths_relative(memory, checkout):
    arguments = {"objective": "Add a cart.", "files": [str(checkout / "src/cart.py")]}
    params = {"name": "memory_handoff", "arguments": arguments}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    memory("mcp", stdin=json.dumps(call))
    card = Candidate.objects.get()
    assert (card.branch, card.handoff) == ("main", {"files": ["src/cart.py"]})


def test_a_withdrawal_whose_answer_came_too_late_is_told_again(hook, write, lead, monkeypatch):
    note = write(PNPM)
    assert PNPM in hook("start")
    notes.archive(note, lead, wrong=True)
    told = Told.objects.all()
    with monkeypatch.context() as patch:
        patch.setattr(Memory, "as_json", lambda memory: time.sleep(1) or {})
        assert hook("prompt") == ""
        wait_until(told.exists)
    assert "withdrawn as wrong" in hook("start")
    assert "withdrawn as wrong" not in hook("start")
