"""What the hooks cost an agent, measured on the installed zipapp against a loopback server."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median

from memory_app.client.install.agent_settings import interpreter
from memory_app.client.install.bundle import build_zipapp

ROUNDS = 60
FILES = 300
_NOTES = [f"- [n-{n:08}] Run the suite of part {n} with a real database." * 5 for n in range(20)]
GUARDS = 200
_GUARDED: list[dict[str, object]] = [
    {
        "id": f"n-{n:08}",
        "revision": 1,
        "statement": f"Part {n} is built by its own tool, and its output is never edited.",
        "line": f"- [n-{n:08}] Part {n} is built by its own tool, and its output is never edited.",
        "guard": {
            "commands": [f"npm run part{n}*"],
            "paths": [f"built{n}/**"],
            "text": [f"old{n}("],
        },
        "paths": [],
        "branch": "",
        "expires": None,
    }
    for n in range(GUARDS)
]
_GUARDS_ANSWER = json.dumps({"stamp": "1", "notes": _GUARDED}).encode()
# One body serves as the answer to every other route.
_ANSWER = json.dumps(
    {
        "user": "dev",
        "projects": [{"slug": "shop", "role": "viewer", "remotes": ["example.com/acme/shop"]}],
        "text": "\n".join(["# Team memory: shop", *_NOTES]),
        "globs": [f"services/{n}/**" for n in range(50)],
        "guards": "1",
    }
).encode()
_MINIMAL = """\
import json, sys, urllib.request
json.load(sys.stdin)
request = urllib.request.Request(sys.argv[1], headers={"Authorization": "Bearer token"})
text = json.load(urllib.request.urlopen(request, timeout=2))["text"]
output = {"hookEventName": "SessionStart", "additionalContext": text}
print(json.dumps({"hookSpecificOutput": output}))
"""
_UPLOADER = """\
import sys, time
sys.path.append(sys.argv[1])
from memory_app.client.sessions.uploads import upload_waiting
started = time.perf_counter()
assert not upload_waiting()
print(time.perf_counter() - started)
"""


class _Handler(BaseHTTPRequestHandler):
    last_path = ""

    def do_GET(self) -> None:
        _Handler.last_path = self.path
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        answer = _GUARDS_ANSWER if "/guards" in self.path else _ANSWER
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """Quiet."""


class _Laptop:
    """A scratch home with one connected repository that has uncommitted work."""

    def __init__(self, folder: Path, url: str) -> None:
        self.root = folder / "shop"
        self.zipapp = str(folder / ".team-memory/memory.pyz")
        self.environment = {"HOME": str(folder), "PATH": os.environ["PATH"]}
        for number in range(FILES):
            path = self.root / f"part{number % 20}/file{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"NUMBER = {number}\n")
            os.utime(path, (time.time() - 3600,) * 2)  # git rereads files as new as its index
        self.run("git", "init", "-q", "-b", "main")
        self.run("git", "remote", "add", "origin", "git@example.com:acme/shop.git")
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=Dev", "-c", "user.email=d@example.com", "commit", "-m.")
        (self.root / "part0/file0.py").write_text("NUMBER = -1\n")
        (folder / "download.pyz").write_bytes(build_zipapp())
        self.python(str(folder / "download.pyz"), "connect", url, "--agent=codex", stdin="token")

    def run(self, *command: str, stdin: str = "") -> bytes:
        return subprocess.check_output(
            command, cwd=self.root, env=self.environment, input=stdin.encode()
        )

    def python(self, *arguments: str, stdin: str = "") -> bytes:
        return self.run(interpreter(), "-I", "-S", *arguments, stdin=stdin)

    def hook(self, moment: str, **payload: object) -> bytes:
        stdin = json.dumps({"session_id": "s1", "cwd": str(self.root), **payload})
        return self.python(self.zipapp, "hook", "claude-code", moment, stdin=stdin)


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            laptop = _Laptop(Path(folder), url)
            ratios = {"hook_vs_minimal": _hooks(laptop, url), "upload_growth": _uploads(laptop)}
            ratios["guard_vs_bare"] = _guards(laptop)
        finally:
            server.shutdown()
        _report_hanging(laptop)  # the port still accepts connections, but nothing answers
    return ratios


def _report_hanging(laptop: _Laptop) -> None:
    started = time.perf_counter()
    if b"cached" not in laptop.hook("start"):
        raise RuntimeError("The hook did not fall back on its cache.")
    print(f"start hook, server hanging: {time.perf_counter() - started:.2f} s", file=sys.stderr)


def _hooks(laptop: _Laptop, url: str) -> float:
    """The start hook over a script that makes its very request, with the same Python flags."""
    laptop.hook("start")  # the first also fetches the guards
    answer = laptop.hook("start")
    minimal = ("-c", _MINIMAL, url + _Handler.last_path)
    notes = laptop.python(*minimal, stdin="{}").rstrip(b'"}\n')  # the hook adds a line after them
    if not answer.startswith(notes) or "file0.py" not in _Handler.last_path:
        raise RuntimeError("The hook did not do all that is being measured.")
    runs: dict[str, Callable[[], bytes]] = {
        "minimal script": lambda: laptop.python(*minimal, stdin="{}"),
        "start hook": lambda: laptop.hook("start"),
        "tool hook": lambda: laptop.hook("touch", tool_input={"file_path": "part0/file0.py"}),
    }
    medians = _medians(runs)
    return medians["start hook"] / medians["minimal script"]


def _guards(laptop: _Laptop) -> float:
    """The before-tool hook on the slower of a command and an edit that no guard refuses."""
    command = {"tool_name": "Bash", "tool_input": {"command": "cd web && npm run lint | tail -5"}}
    change = {"file_path": "part0/file0.py", "old_string": "-1", "new_string": "2"}
    edit = {"tool_name": "Edit", "tool_input": change}
    refused = laptop.hook("guard", tool_name="Bash", tool_input={"command": "npm run part199"})
    if b"deny" not in refused or laptop.hook("guard", **command) or laptop.hook("guard", **edit):
        raise RuntimeError("The guards are not in force.")
    bare = ("-c", "import json, sys; json.load(sys.stdin)")
    medians = _medians(
        {
            "bare Python": lambda: laptop.python(*bare, stdin=json.dumps(command)),
            "guard, command": lambda: laptop.hook("guard", **command),
            "guard, edit": lambda: laptop.hook("guard", **edit),
        }
    )
    return max(medians["guard, command"], medians["guard, edit"]) / medians["bare Python"]


def _medians(runs: dict[str, Callable[[], bytes]]) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):  # in turns, so that other load falls on each alike
        for name, run in runs.items():
            started = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - started)
    for name, times in seconds.items():
        print(f"{name}: {median(times) * 1000:.0f} ms", file=sys.stderr)
    return {name: median(times) for name, times in seconds.items()}


def _uploads(laptop: _Laptop) -> float:
    """Uploading ten new lines after 50,000 old ones, over the same after 500."""
    seconds: dict[int, list[float]] = {500: [], 50_000: []}
    for old in seconds:
        _upload_turn(laptop, f"s{old}", old)
    for _ in range(25):
        for old, times in seconds.items():
            times.append(_upload_turn(laptop, f"s{old}", 10))
    for old, times in seconds.items():
        print(f"upload after {old:,} lines: {median(times) * 1000:.1f} ms", file=sys.stderr)
    return median(seconds[50_000]) / median(seconds[500])


def _upload_turn(laptop: _Laptop, session: str, lines: int) -> float:
    transcript = laptop.root.parent / f"{session}.jsonl"
    message = {"role": "user", "content": "Please tidy the cart module. " * 10}
    with transcript.open("a") as file:
        for _ in range(lines):
            record = {"type": "user", "uuid": os.urandom(8).hex(), "sessionId": session}
            file.write(json.dumps({**record, "message": message}) + "\n")
    laptop.hook("prompt", session_id=session, transcript_path=str(transcript))
    seconds = float(laptop.python("-c", _UPLOADER, laptop.zipapp))
    if not _Handler.last_path.endswith("/sessions"):
        raise RuntimeError("Nothing was uploaded.")
    return seconds


if __name__ == "__main__":
    print(json.dumps(measure()))
