"""Asking the server for the notes that one context needs at one moment."""

import os
from functools import partial
from importlib import import_module
from pathlib import Path
from zlib import crc32

from memory_app.client import home
from memory_app.client.errors import ServerRefused, Unreachable
from memory_app.client.guarding.saved import forget_guards, keep_current
from memory_app.client.home import Json
from memory_app.client.hooks import cache, injection
from memory_app.client.hooks.calls import Call
from memory_app.client.hooks.context import Context
from memory_app.client.settings import Connection
from memory_app.common.protocol import ASKED_FOR, INVITATION, READING_TOOLS, with_invitation
from memory_app.common.repository import Repository

# Seconds that each request may take. With git's share, a start stays under two.
DEADLINES = {"start": 1.2, "prompt": 1.0, "touch": 0.8, "failure": 0.8, "notices": 0.3}
_GIT_SECONDS = 0.25
_TEXT_BYTES = 1500  # of a task or an error, which travels in a URL
_COMMAND_BYTES = 200
_MOST_PATHS = 20
_MOST_LOST = 20
_LEAST_ROOM = 500  # bytes
_SERVER = "memory_app.client.server"  # takes about as long to import as git takes to answer


class NoteFetcher:
    """`start`, `prompt` and `after_tool` return the text to inject. `state` is the session's."""

    def __init__(
        self,
        call: Call,
        repository: Repository,
        connection: Connection,
        state: Json,
        *,
        private: bool,
        sub_agent: str,
    ) -> None:
        self.call, self.repository, self.connection = call, repository, connection
        self.state, self.private, self.sub_agent = state, private, sub_agent
        contexts = state.setdefault("contexts", {})
        self.context = Context(contexts.setdefault(sub_agent, {}))
        # A private session's prompts stay here, so it gets all that it can at the start.
        self.asks_again = "prompt" in call.agent.events and not private
        self._room = ASKED_FOR  # in this hook's output, which may hold more than one answer

    def start(self, task: str = "", *, unconfirmed: bool = False) -> str:
        """With `unconfirmed`, the agent may drop the text, so it is sent again at the next hook."""
        context, whole = self.context, self.context.is_empty
        if task := self.leaving(task):
            context.prompted(task)
        paths = self._starting_paths()
        work = context.work() if self.asks_again else {}
        invites = whole and not (self.private or self.sub_agent)
        if invites:
            work["max_bytes"] = ASKED_FOR - len(INVITATION)
        answer = self._ask("start", path=paths, unconfirmed=unconfirmed, **work)
        if answer is None:
            cached = cache.recall(self.connection, self.repository.branch) if whole else {}
            return injection.fit(cached.get("text", ""), "") if unconfirmed else self._serve(cached)
        if whole:
            cache.remember(self.connection, self.repository.branch, answer.get("offline", answer))
        if invites:
            answer = {**answer, "text": with_invitation(answer["text"])}
        if unconfirmed:
            return injection.fit(answer["text"], "")
        context.started(answer)
        context.worked_in([path for path in paths if not path.endswith("/")])
        return self._serve(answer if whole or answer.get("notes") else {**answer, "text": ""})

    def prompt(self, prompt: str) -> str:
        context = self.context
        if self.private and context.is_lean:
            context.needs_start = True
        if context.needs_start and self._may_ask():
            return self.start(prompt)
        if task := self.leaving(prompt):
            context.prompted(task)
        if self.private:
            self.refresh_guards()
        if self.private or not self._may_ask():
            return ""
        if not task:
            return self._serve(self._ask("notices"))
        work = context.work()
        return self._serve(
            self._ask("prompt", **work | {"earlier": work["earlier"][:-1]}, task=task)
        )

    def after_tool(self) -> str:
        if self.call.tool.endswith(READING_TOOLS):
            from memory_app.client.hooks.found import looked_up

            self.context.found(looked_up(self.call))
        if self._room < _LEAST_ROOM:
            return ""
        if self.context.needs_start and self._may_ask():
            return self.start()
        if self.private:
            return ""
        return self._after_failure() or self._after_touch()

    def refresh_guards(self) -> None:
        """For when no pull brings word of a change. The request says nothing of the session."""
        if self._may_ask():
            keep_current(self.connection, self.repository.root, None)

    def _after_failure(self) -> str:
        if not self.call.command:
            return ""
        from memory_app.client.hooks.failures import failed_output

        output = failed_output(self.call)
        if not output or not self._may_ask():
            return ""
        from memory_app.client.outgoing import outgoing

        # Redacted before it is cut, so that no secret is left in halves. Errors come last.
        command = outgoing(self.call.command).encode()[:_COMMAND_BYTES]
        error = command + b"\n" + outgoing(output).encode()[_COMMAND_BYTES - _TEXT_BYTES :]
        if not self.context.is_new_error(crc32(error)):
            return ""
        return self._serve(self._ask("failure", task=error.decode(errors="ignore")))

    def _after_touch(self) -> str:
        context = self.context
        if not context.has_scopes:
            return ""
        paths = list(filter(None, map(self.repository.relative, self.call.touched_files())))
        first = context.first_touches(paths)[:_MOST_PATHS] if paths and self._may_ask() else []
        if not first:
            return ""
        context.worked_in(first)
        return self._serve(self._ask("touch", path=first, **context.work()))

    def _starting_paths(self) -> list[str]:
        from memory_app.client.hooks.changed_paths import changed_paths

        folder = self.repository.relative(self.call.folder)
        paths = [f"{folder}/"] if folder else []
        if not self.private:
            paths += changed_paths(self.repository, _GIT_SECONDS, partial(import_module, _SERVER))
        return paths

    def leaving(self, prompt: str) -> str:
        """The start of the prompt, as it may leave the laptop."""
        if self.private or not prompt:
            return ""
        from memory_app.client.outgoing import outgoing

        return outgoing(prompt).encode()[:_TEXT_BYTES].decode(errors="ignore")

    def _read_copy(self) -> None:
        """Claude Code writes a fork's transcript only after the hook of its first prompt."""
        if self.context.has_unread_copy and os.path.isfile(self.state["transcript"]):
            from memory_app.client.hooks.found import copied

            self.context.found(copied(Path(self.state["transcript"])))
            self.context.has_unread_copy = False

    def _may_ask(self) -> bool:
        return not cache.failed_lately(self.connection)

    def _ask(self, moment: str, **query: object) -> Json | None:
        from memory_app.client import server

        self._read_copy()
        # The server may have written a receipt for an answer that came too late, or told a notice.
        lost, request = list(self.state.get("lost", ())), os.urandom(6).hex()
        query = {"max_bytes": self._room, **query, **self.context.held()}
        query.update(
            format="json",
            moment=moment,
            agent=self.call.agent.name,
            branch=self.repository.branch,
            asks_again=self.asks_again,
        )
        if not self.private:
            query.update(session=self.call.session, sub_agent=self.sub_agent, request=request)
            query.update(lost=" ".join(lost), retell=bool(lost))
        # As keys, so that those of hooks which run side by side add up.
        self.state["lost"] = dict.fromkeys([*lost, request][-_MOST_LOST:])
        try:
            answer = server.get(self.connection, "memory", query, DEADLINES[moment])
            if not isinstance(answer.get("text"), str):
                raise Unreachable(f"{self.connection.url} answered without a memory file.")
        except (ServerRefused, Unreachable) as error:
            if isinstance(error, ServerRefused) and error.no_access:
                cache.forget(self.connection)
                forget_guards(self.connection)
            cache.note_failure(self.connection)
            self.context.got_no_answer()
            home.log(f"{moment}: {error}")
            return None
        # Only the session's own context is told of withdrawals, so it must ask once more.
        self.state["lost"] = dict.fromkeys(
            lost if self.sub_agent or query.get("unconfirmed") else ()
        )
        cache.note_success(self.connection)
        keep_current(self.connection, self.repository.root, answer.get("guards", ""))
        if answer.get("notices"):  # a cached file may hold the note that was withdrawn
            cache.forget(self.connection)
        return answer

    def _serve(self, answer: Json | None) -> str:
        if not answer:
            return ""
        text = injection.fit(self._without_found(answer["text"]), answer.get("notices") or "")
        self.context.received(answer, text)
        self._room -= len(text.encode(errors="replace"))
        return text

    def _without_found(self, text: str) -> str:
        """A header with no note left under it is worth sending only to an empty context."""
        rest = "\n".join(line for line in text.split("\n") if not self.context.has_found(line))
        return rest if rest == text or "\n- [n-" in rest or self.context.is_empty else ""
