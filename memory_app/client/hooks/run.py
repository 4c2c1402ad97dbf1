"""`memory hook AGENT MOMENT`: what an agent runs at each step of a session.

The agent waits for this, often many times a turn. Whatever only some moments need (HTTP, git,
redaction) is therefore imported where it is used.
"""

import json
import os
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path

from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.errors import ServerRefused, Unreachable
from memory_app.client.home import Json
from memory_app.client.hooks import cache, injection
from memory_app.client.hooks.calls import Call
from memory_app.client.sessions import privacy, state
from memory_app.client.settings import Connection, load_settings
from memory_app.common.protocol import ASKED_FOR
from memory_app.common.repository import Repository

# Seconds that each request may take. With git's share, a start stays under two.
DEADLINES = {"start": 1.2, "prompt": 1.0, "touch": 0.6, "notices": 0.3}
_GIT_SECONDS = 0.25
# Copilot runs its start and first prompt hooks at once, and every agent calls tools in parallel.
# A hook waits for another for as long as a start can take, unless it is listed here.
_PATIENCE = {"start": 0.2, "stop": 0.2, "end": 0.2}
_TASK_BYTES = 1500  # the task travels in a URL
_SERVER = "memory_app.client.server"  # takes about as long to import as git takes to answer


def run_hook(arguments: list[str]) -> int:
    """Always 0, and silent on failure: anything else may block the agent's prompt (law 10)."""
    try:
        name, moment = arguments
        agent = AGENTS[name]
        call = Call(agent, dict(json.loads(sys.stdin.buffer.read())))
        if moment in agent.events and (answer := _handle(call, moment)):
            os.write(sys.stdout.fileno(), json.dumps(answer).encode() + b"\n")
    except Exception as error:
        home.log(f"hook {' '.join(arguments)}: {type(error).__name__}: {error}")
    return 0


def _handle(call: Call, moment: str) -> Json:
    if call.is_foreign or (call.is_sub_agent and moment != "start"):
        return {}
    state_file = state.state_file(call.agent.name, call.session)
    is_new = moment == "start" and call.begins_session
    repository = state.repository_of({} if is_new else home.load(state_file), call.folder)
    connection = repository and load_settings().connection(repository.key)
    if not repository or not connection:
        return {}
    with state.in_turn(call.agent.name, call.session, _PATIENCE.get(moment, 1.5)):
        saved = home.load(state_file)
        hook = Hook(call, moment, repository, connection, saved)
        text: str = getattr(hook, moment)()
        answer = call.agent.answer(moment, text) if text else {}
        if call.agent.shows_messages and (notice := privacy.notice(moment, hook.state)):
            answer["systemMessage"] = notice
        if call.session and hook.state != saved:
            home.save(state_file, hook.state)
    return answer


class Hook:
    """One method for each moment, returning the text to inject."""

    def __init__(
        self, call: Call, moment: str, repository: Repository, connection: Connection, saved: Json
    ):
        self.call = call
        self.repository = repository
        self.connection = connection
        self.state: Json = {
            "given": [],  # the note lines that this context holds
            "globs": [],  # the scopes of notes that it does not
            "asked": False,  # whether the task has been sent
            "compacted": False,
            "missed": False,  # whether the server was away when this context began
            "unheard": False,  # whether the last answer was lost, perhaps with a notice in it
            **saved,
            "agent": call.agent.name,
            "id": call.session,
            "transcript": call.transcript or saved.get("transcript", ""),
            "root": str(repository.root),
            "key": repository.key,
            "branch": repository.branch,
        }
        self.private = privacy.decide(call, moment, self.state)

    def start(self) -> str:
        if not (self.call.is_resume and self.call.agent.replays_context):
            self.state["given"] = []
        self.state.update(asked=False, active_at=time.time(), scanned=self._transcript_size())
        text = self._whole_memory()
        if home.files("waiting") and not cache.failed_lately(self.connection):
            state.start_uploader()
        return text

    def prompt(self) -> str:
        self.state["active_at"] = time.time()
        # An interrupted turn fires no stop hook, and a closed terminal no end hook.
        state.queue_upload(self.state)
        if self.state["compacted"] or self._gemini_compacted():
            return self._after_compaction()
        if self.private or cache.failed_lately(self.connection):
            return ""
        task = "" if self.state["asked"] else _task(self.call.prompt)
        self.state["asked"] |= bool(task)
        answer = self._ask("prompt", task=task) if task else self._ask("notices")
        if answer is None:
            return ""
        text = self._serve(answer)
        # The server is back, and this context still lacks the rules or holds only cached ones.
        return self._whole_memory(after=text) if self.state["missed"] else text

    def touch(self) -> str:
        if self.state["compacted"]:
            return self._after_compaction()
        if self.private or not self.state["globs"]:
            return ""
        from memory_app.common.globs import matches

        paths = filter(None, map(self.repository.relative, self.call.touched_files()))
        hits = {path: [g for g in self.state["globs"] if matches(g, path)] for path in paths}
        in_scope = [path for path, globs in hits.items() if globs][:20]
        if not in_scope or cache.failed_lately(self.connection):
            return ""
        answer = self._ask("touch", path=in_scope)
        if answer is None:
            return ""
        # Each glob costs one request in a context, even if the server had nothing more to say.
        spent = {glob for path in in_scope for glob in hits[path]}
        self.state["globs"] = [glob for glob in self.state["globs"] if glob not in spent]
        return self._serve(answer)

    def compact(self) -> str:
        """This event cannot inject, so the next one that can will."""
        self.state["compacted"] = True
        return ""

    def stop(self) -> str:
        state.queue_upload(self.state)
        state.start_uploader()
        return ""

    def end(self) -> str:
        state.queue_upload(self.state, ended=True)
        state.start_uploader()
        return ""

    def _after_compaction(self) -> str:
        self.state.update(given=[], asked=False)
        return self._whole_memory()

    def _whole_memory(self, after: str = "") -> str:
        from memory_app.client.hooks.changed_paths import changed_paths

        folder = self.repository.relative(self.call.folder)
        paths = [f"{folder}/"] if folder else []
        if not self.private:
            paths += changed_paths(self.repository, _GIT_SECONDS, partial(import_module, _SERVER))
        answer = self._ask("start", path=paths)
        self.state["missed"] = answer is None
        if answer is None:
            answer = {"text": cache.recall(self.connection, self.repository.branch)}
        else:
            cache.remember(self.connection, self.repository.branch, answer)
        self.state.update(globs=answer.get("globs", []), compacted=False)
        return self._serve(answer, after)

    def _ask(self, moment: str, **query: object) -> Json | None:
        from memory_app.client import server

        query.update(
            format="json",
            moment=moment,
            agent=self.call.agent.name,
            session="" if self.private else self.call.session,
            branch=self.repository.branch,
            max_bytes=ASKED_FOR,
            retell=self.state["unheard"],
        )
        self.state["unheard"] = True
        try:
            answer = server.get(self.connection, "memory", query, DEADLINES[moment])
            if not isinstance(answer.get("text"), str):
                raise Unreachable(f"{self.connection.url} answered without a memory file.")
        except (ServerRefused, Unreachable) as error:
            if isinstance(error, ServerRefused) and error.no_access:
                cache.forget(self.connection)
            cache.note_failure(self.connection)
            home.log(f"{moment}: {error}")
            return None
        self.state["unheard"] = False
        cache.note_success(self.connection)
        if answer.get("notices"):  # a cached file may hold the note that was withdrawn
            cache.forget(self.connection)
        return answer

    def _serve(self, answer: Json, after: str = "") -> str:
        given = self.state["given"]
        fresh = injection.without(answer["text"], given) if given else answer["text"]
        text = injection.fit(fresh, f"{after}\n{answer.get('notices') or ''}".strip())
        self.state["given"] = given + injection.note_lines(text)
        return text

    def _transcript_size(self) -> int:
        path = self.state["transcript"]
        return Path(path).stat().st_size if os.path.isfile(path) else 0

    def _gemini_compacted(self) -> bool:
        """Gemini has no usable event for this, but writes its summary into the transcript."""
        if self.call.agent.name != "gemini" or not self._transcript_size():
            return False
        with Path(self.state["transcript"]).open("rb") as file:
            file.seek(self.state.get("scanned", 0))
            found = any(b"<state_snapshot>" in line for line in file)
            self.state["scanned"] = file.tell()
        return found


def _task(prompt: str) -> str:
    """The start of the prompt, as it may leave the laptop (law 8)."""
    from memory_app.client.outgoing import outgoing

    return outgoing(prompt).encode()[:_TASK_BYTES].decode(errors="ignore")
