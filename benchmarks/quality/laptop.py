"""A laptop whose hooks ask the application over HTTP, with a checkout for each project.

Only the hooks' deadlines are lengthened, so that a busy machine does not change the result.
"""

import json
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.wsgi import get_wsgi_application

from benchmarks.quality.scoring import Row
from benchmarks.scratch import scratch_installation
from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.hooks.calls import Call
from memory_app.client.hooks.delivery import DEADLINES
from memory_app.client.hooks.run import handle
from memory_app.client.settings import load_settings, save_settings
from memory_app.common.repository import find_repository

_NOTE = re.compile(r"- \[(n-\w{8})\]")


class Checkout(NamedTuple):
    folder: Path
    note_ids: dict[str, str]  # those of the data, by public id

    def hook(self, session: str, moment: str, **payload: object) -> list[str]:
        """The notes that it prints."""
        payload |= {"session_id": session, "cwd": str(self.folder)}
        answer = handle(Call(AGENTS["claude-code"], payload), moment)
        return [self.note_ids[public_id] for public_id in _NOTE.findall(json.dumps(answer))]

    def work_on(self, session: str, task: Row) -> list[str]:
        """The notes that come at its prompt, and on touching each of its paths."""
        notes = self.hook(session, "prompt", prompt=task["task"])
        for path in task.get("paths", ()):
            file = {"file_path": str(self.folder / path)}
            notes += self.hook(session, "touch", tool_name="Read", tool_input=file)
        return notes


@contextmanager
def checkouts(notes: list[Row], tasks: list[Row]) -> Iterator[dict[str, Checkout]]:
    """By the projects' names in the data."""
    with scratch_installation() as folder, _serving() as url:
        from benchmarks.quality.loading import load
        from memory_app.recall.catalogue import catalogue_of
        from memory_app.recall.indexes import NoteIndex
        from memory_app.teams.tokens import create_token

        loaded, connected = load(notes, tasks), {}
        ids = {note.public_id: its_id for its_id, note in loaded.notes.items()}
        laptop = patch.dict(os.environ, HOME=str(folder), MEMORY_URL="", MEMORY_TOKEN="")
        with laptop, patch.dict(DEADLINES, dict.fromkeys(DEADLINES, 60)):
            for name, project in loaded.projects.items():
                catalogue_of(project).part(NoteIndex).current()  # as the server does at its start
                connected[name] = Checkout(folder / "src" / project.slug, ids)
                _connect(connected[name].folder, url, create_token(loaded.lead))
            yield connected
            if home.log_file().exists():
                raise RuntimeError(f"A hook failed:\n{home.log_file().read_text()}")


def _connect(checkout: Path, url: str, token: str) -> None:
    subprocess.run(["git", "init", "--quiet", "-b", "main", checkout], check=True)
    repository, settings = find_repository(checkout), load_settings()
    assert repository is not None
    settings.tokens[url] = token
    settings.repositories[repository.key] = {"url": url, "project": checkout.name}
    save_settings(settings)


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
