"""Things that a developer and their agents do on a laptop."""

import json
import subprocess
import time
from pathlib import Path

from memory_app.client.install.agent_settings import client_command

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def make_repository(folder, remote):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def hook(moment, agent="claude-code", **payload):
    """Run the installed zipapp as an agent would, and return its answer."""
    payload = {"session_id": "s1", "cwd": str(Path.cwd()), **payload}
    done = subprocess.run(
        client_command("hook", agent, moment),
        input=json.dumps(payload, default=str),
        capture_output=True,
        text=True,
        timeout=20,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def injected(moment, agent="claude-code", **payload):
    answer = hook(moment, agent, **payload)
    return answer["hookSpecificOutput"]["additionalContext"] if answer else ""


def say(transcript, text, cwd=None):
    """Append a typed prompt to a Claude Code transcript."""
    transcript.parent.mkdir(parents=True, exist_ok=True)
    record = {
        "type": "user",
        "uuid": f"u{time.time_ns()}",
        "sessionId": transcript.stem,
        "timestamp": "2026-12-01T09:00:00.000Z",
        "cwd": str(cwd or Path.cwd()),
        "message": {"role": "user", "content": text},
    }
    with transcript.open("a") as file:
        file.write(json.dumps(record) + "\n")
    return transcript


def write_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
