"""Which notes reach an agent when each task is played as a session.

The hooks' own code asks the application over HTTP: at the start, after a greeting, after the task,
on touching each of its paths, and after "continue". Only the hooks' deadlines are lengthened, so
that a busy machine does not change the result.
"""

import json
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.wsgi import get_wsgi_application

from benchmarks.quality import scoring
from benchmarks.quality.scoring import Row
from benchmarks.scratch import scratch_installation
from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.hooks.calls import Call
from memory_app.client.hooks.delivery import DEADLINES
from memory_app.client.hooks.run import handle
from memory_app.client.settings import load_settings, save_settings
from memory_app.common.repository import find_repository

GREETINGS = ["hi", "Hello!", "good morning", "hey, are you there?", "Hi, I have a task for you."]
FEW = 2
_NOTE = re.compile(r"- \[(n-\w{8})\]")


class Session(NamedTuple):
    at_start: list[str]
    for_task: list[str]  # at its prompt and its paths
    for_chatter: list[str]  # at the greeting and at "continue"

    @property
    def delivered(self) -> list[str]:
        return [*self.at_start, *self.for_task, *self.for_chatter]


def run(data: Path, *, predictions: bool) -> None:
    notes, tasks = scoring.notes_and_tasks(data)
    with scratch_installation() as folder, _serving() as url:
        sessions = _play_all(notes, tasks, folder, url)
    if predictions:
        scoring.print_predictions(tasks, "delivered", [each.delivered for each in sessions])
        return
    for name, places in scoring.groups(tasks):
        print(f"{name}: {summary([tasks[n] for n in places], [sessions[n] for n in places])}")


def summary(tasks: list[Row], sessions: list[Session]) -> str:
    delivered = [session.delivered for session in sessions]
    idle = [len(ids) for task, ids in zip(tasks, delivered, strict=True) if not task["relevant"]]
    return (
        f"{scoring.recall(tasks, delivered)} of needed notes, in "
        f"{mean(map(len, delivered)):.1f} notes a session; "
        f"{sum(count <= FEW for count in idle)} of {len(idle)} tasks with no relevant note got at "
        f"most {FEW}; chatter brought {sum(len(each.for_chatter) for each in sessions)}"
    )


def _play_all(notes: list[Row], tasks: list[Row], folder: Path, url: str) -> list[Session]:
    from benchmarks.quality.loading import load
    from memory_app.recall.catalogue import catalogue_of
    from memory_app.recall.indexes import NoteIndex
    from memory_app.teams.tokens import create_token

    loaded = load(notes, tasks)
    ids = {note.public_id: its_id for its_id, note in loaded.notes.items()}
    laptop = patch.dict(os.environ, HOME=str(folder), MEMORY_URL="", MEMORY_TOKEN="")
    with laptop, patch.dict(DEADLINES, dict.fromkeys(DEADLINES, 60)):
        for project in loaded.projects.values():
            catalogue_of(project).part(NoteIndex).current()  # as the server does when it starts
            _connect(folder / "src" / project.slug, url, create_token(loaded.lead))
        sessions = [
            _play(folder / "src" / loaded.projects[task["project"]].slug, task, number, ids)
            for number, task in enumerate(tasks)
        ]
        if home.log_file().exists():
            raise RuntimeError(f"A hook failed:\n{home.log_file().read_text()}")
    return sessions


def _connect(checkout: Path, url: str, token: str) -> None:
    subprocess.run(["git", "init", "--quiet", "-b", "main", checkout], check=True)
    repository, settings = find_repository(checkout), load_settings()
    assert repository is not None
    settings.tokens[url] = token
    settings.repositories[repository.key] = {"url": url, "project": checkout.name}
    save_settings(settings)


def _play(checkout: Path, task: Row, number: int, ids: dict[str, str]) -> Session:
    def hook(moment: str, **payload: object) -> list[str]:
        payload |= {"session_id": f"session-{number}", "cwd": str(checkout)}
        answer = handle(Call(AGENTS["claude-code"], payload), moment)
        return [ids[public_id] for public_id in _NOTE.findall(json.dumps(answer))]

    at_start = hook("start", source="startup")
    for_chatter = hook("prompt", prompt=GREETINGS[number % len(GREETINGS)])
    for_task = hook("prompt", prompt=task["task"])
    for path in task.get("paths", ()):
        for_task += hook("touch", tool_name="Read", tool_input={"file_path": str(checkout / path)})
    return Session(at_start, for_task, for_chatter + hook("prompt", prompt="continue"))


@contextmanager
def _serving() -> Iterator[str]:
    class Quiet(WSGIRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    with make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
