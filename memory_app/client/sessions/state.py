"""What the laptop remembers about sessions between one hook and the next."""

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_app.client import home
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.settings import cloud_project
from memory_app.common.repository import Repository, find_repository

CLOUD_UPLOAD_SECONDS = 30
_SAVE_SECONDS = 0.5
_JOB_FIELDS = ("agent", "id", "transcript", "root", "key", "branch")


def state_file(agent: str, session: str) -> Path:
    return home.file_for("sessions", agent, session)


def save_changes(agent: str, session: str, before: Json, after: Json) -> None:
    """Write only what one hook changed, since others of the session may have saved meanwhile."""
    path = state_file(agent, session)
    with in_turn(agent, session, _SAVE_SECONDS, "saving"):
        home.save(path, _merged(home.load(path), before, after, depth=1))


def _merged(latest: Json, before: Json, after: Json, depth: int) -> Json:
    """Dictionaries are merged to `depth`. Anything deeper, such as one context, is taken whole."""
    merged = {key: value for key, value in latest.items() if key in after or key not in before}
    for key, value in after.items():
        sides = latest.get(key, {}), before.get(key, {}), value
        if depth and all(isinstance(side, dict) for side in sides):
            merged[key] = _merged(*sides, depth=depth - 1)
        elif key not in before or before[key] != value:
            merged[key] = value
    return merged


@contextmanager
def in_turn(agent: str, session: str, seconds: float, *part: str) -> Iterator[bool]:
    """Wait for other hooks that work on this part of the session. False if they took too long."""
    path, deadline = home.file_for("turns", agent, session, *part), time.monotonic() + seconds
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = path.open("wb")
    except OSError:  # no state can be written either, so there is none to overwrite
        yield True
        return
    with file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() < deadline:
                    time.sleep(0.005)
                    continue
                yield False
            else:
                yield True
            return


def repository_of(state: Json, folder: Path) -> Repository | None:
    """A session stays with the repository that it began in, wherever its shell wanders.

    If its worktree is removed, it goes on in the checkout that it moved to, or else in none.
    """
    if "root" not in state:
        return find_repository(folder)
    for place in (Path(state["root"]), folder):
        if (found := find_repository(place)) and found.key == state["key"]:
            return found
    return Repository(Path(state["root"]), state["key"], state["branch"])


def in_repository(key: str) -> list[Json]:
    """The states of its sessions, the one that was prompted last at the end."""
    states = (state for state in map(home.load, home.files("sessions")) if state.get("key") == key)
    return sorted(states, key=lambda state: state.get("active_at", 0))


def in_checkout(repository: Repository) -> list[Json]:
    return [s for s in in_repository(repository.key) if s["root"] == str(repository.root)]


def find_session(repository: Repository, session: str | None) -> Json:
    """The state of that session, or of the one that was last prompted in this checkout."""
    if session:
        found = [state for state in in_repository(repository.key) if state["id"] == session]
        problem = f"No hook has seen a session {session} in this repository."
    else:
        found = in_checkout(repository)
        problem = (
            "No agent session has run here since `memory connect`. If one has, run `memory doctor`."
        )
    if not found:
        raise ClientError(problem)
    return found[-1]


def queue_upload(state: Json, *, ended: bool = False) -> None:
    """Note that a transcript has news. Each call has its own file, so no two hooks can race."""
    job = {name: state.get(name, "") for name in _JOB_FIELDS}
    name = f"{time.time_ns()}-{os.getpid()}.json"
    home.save(home.folder() / "waiting" / name, {**job, "ended": ended})


def start_uploader() -> None:
    """Work through the waiting uploads in a process that outlives the hook and the agent.

    A cloud agent's machine is thrown away when its job ends, so there the hook waits for it.
    """
    import subprocess  # the hooks that start no uploader should not pay for this

    package_parent = str(Path(__file__).parents[3])  # the zipapp, or site-packages
    program = (
        "import sys; sys.path.append(sys.argv[1]); "
        "from memory_app.client.sessions.uploads import upload_after_hook; upload_after_hook()"
    )
    uploader = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", program, package_parent],
        cwd=home.folder(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if cloud_project():
        with suppress(subprocess.TimeoutExpired):
            uploader.wait(CLOUD_UPLOAD_SECONDS)
