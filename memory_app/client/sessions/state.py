"""What the laptop remembers about sessions between one hook and the next."""

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_app.client import home
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.common.repository import Repository


def state_file(agent: str, session: str) -> Path:
    return home.file_for("sessions", agent, session)


@contextmanager
def in_turn(agent: str, session: str, seconds: float) -> Iterator[None]:
    """Wait for the session's other hooks, which would overwrite its state, but only so long."""
    path, deadline = home.file_for("turns", agent, session), time.monotonic() + seconds
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("wb") as file:
        while time.monotonic() < deadline:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                time.sleep(0.005)
        yield


def find_session(repository: Repository, session: str | None) -> Json:
    """The state of that session, or of the one that was last prompted in this checkout."""
    states = [s for s in map(home.load, home.files("sessions")) if s.get("key") == repository.key]
    if session:
        here = [state for state in states if state["id"] == session]
    else:
        here = [state for state in states if state["root"] == str(repository.root)]
    if session and not here:
        raise ClientError(f"No hook has seen a session {session} in this repository.")
    if not here:
        raise ClientError(
            "No agent session has run here since `memory connect`. If one has, run `memory doctor`."
        )
    return max(here, key=lambda state: state.get("active_at", 0))


def is_private(session: str) -> bool:
    return home.file_for("private", session).exists()


def mark_private(session: str) -> None:
    home.save(home.file_for("private", session), {})


def queue_upload(state: Json, *, ended: bool = False) -> None:
    """Note that a transcript has news. Each call has its own file, so no two hooks can race."""
    job = {name: state.get(name, "") for name in ("agent", "id", "transcript", "key", "branch")}
    name = f"{time.time_ns()}-{os.getpid()}.json"
    home.save(home.folder() / "waiting" / name, {**job, "ended": ended})


def start_uploader() -> None:
    """Work through the waiting uploads in a process that outlives the hook and the agent."""
    import subprocess  # the hooks that start no uploader should not pay for this

    package_parent = str(Path(__file__).parents[3])  # the zipapp, or site-packages
    program = (
        "import sys; sys.path.append(sys.argv[1]); "
        "from memory_app.client.sessions.uploads import upload_after_hook; upload_after_hook()"
    )
    subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", program, package_parent],
        cwd=home.folder(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
