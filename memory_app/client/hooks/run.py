"""`memory hook AGENT MOMENT`: what an agent runs at each step of a session.

The agent waits for this, often many times a turn. Whatever only some moments need (HTTP, git,
redaction) is therefore imported where it is used.
"""

import json
import os
import sys
import time
from pathlib import Path

from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.home import Json
from memory_app.client.hooks import cache
from memory_app.client.hooks.calls import Call
from memory_app.client.hooks.delivery import NoteFetcher
from memory_app.client.sessions import privacy, state
from memory_app.client.settings import Connection, load_settings
from memory_app.common.repository import Repository

# Copilot runs its start and first prompt hooks at once, and every agent calls tools in parallel.
# A hook waits for another of its context for as long as a start can take, unless it is listed here.
_PATIENCE = {"start": 0.2, "stop": 0.2, "end": 0.2, "delegate": 0}
_MOST_SUB_AGENTS = 30  # whose contexts are remembered


def run_hook(arguments: list[str]) -> int:
    """Always 0, and silent on failure: anything else may block the agent's prompt."""
    try:
        name, moment = arguments
        agent = AGENTS[name]
        call = Call(agent, dict(json.loads(sys.stdin.buffer.read())))
        if moment in agent.events and (answer := handle(call, moment)):
            os.write(sys.stdout.fileno(), json.dumps(answer).encode() + b"\n")
    except Exception as error:
        home.log(f"hook {' '.join(arguments)}: {type(error).__name__}: {error}")
    return 0


def handle(call: Call, moment: str) -> Json:
    if call.is_foreign or (call.sub_agent and moment in ("stop", "end")):
        return {}
    state_file = state.state_file(call.agent.name, call.session)
    is_new = moment == "start" and call.begins_session and not call.sub_agent
    repository = state.repository_of({} if is_new else home.load(state_file), call.folder)
    connection = repository and load_settings().connection(repository.key)
    if not repository or not connection:
        return {}
    patience = _PATIENCE.get(moment, 1.5)
    with state.in_turn(call.agent.name, call.session, patience, call.sub_agent) as has_turn:
        saved = home.load(state_file)
        before = json.dumps(saved)
        hook = Hook(call, moment, repository, connection, saved, has_turn=has_turn)
        text: str = getattr(hook, moment)()
        answer = call.agent.answer(moment, text, call.arguments) if text else {}
        if call.agent.shows_messages and (notice := privacy.notice(moment, hook.state)):
            answer["systemMessage"] = notice
        if call.session and json.dumps(hook.state) != before:
            state.save_changes(call.agent.name, call.session, json.loads(before), hook.state)
    return answer


class Hook:
    """One method for each moment, returning the text to inject."""

    def __init__(
        self,
        call: Call,
        moment: str,
        repository: Repository,
        connection: Connection,
        saved: Json,
        *,
        has_turn: bool,
    ):
        self.call = call
        self.has_turn = has_turn
        self.repository = repository
        self.connection = connection
        self.state: Json = {
            **saved,
            "agent": call.agent.name,
            "id": call.session,
            "transcript": (not call.sub_agent and call.transcript) or saved.get("transcript", ""),
            "root": str(repository.root),
            "key": repository.key,
            "branch": repository.branch,
        }
        self.private = privacy.must_stay_private(call, moment, self.state)

    def start(self) -> str:
        call = self.call
        if not call.sub_agent:
            self.state.update(active_at=time.time(), scanned=self._transcript_size(), running={})
            self.state["has_copy"] = call.text("source") == "fork"
        if call.begins_session and not call.sub_agent:
            self.state["contexts"] = {}
        delivery = self._delivery()
        if not (call.is_resume and call.agent.replays_context):
            delivery.context.empty()
            delivery.context.has_unread_copy = call.text("source") == "fork" and not call.sub_agent
        if call.text("source") in call.agent.discards_start or self._awaits_source():
            return ""
        text = delivery.start(unconfirmed=call.agent.may_miss_start)
        if home.files("waiting") and not cache.failed_lately(self.connection):
            state.start_uploader()
        return text

    def prompt(self) -> str:
        if not self.call.sub_agent:
            self.state.update(active_at=time.time(), running={}, handed_out={})
            # An interrupted turn fires no stop hook, and a closed terminal no end hook.
            state.queue_upload(self.state)
        if self._gemini_compacted():
            self.compact()
        return "" if self._awaits_source() else self._delivery().prompt(self.call.prompt)

    def touch(self) -> str:
        """After a tool call."""
        if self.call.tool in self.call.agent.delegating_tools:
            if running := self.state.get("running"):
                del running[next(iter(running))]
            return ""
        if not self.has_turn:  # the hook that has it may be sending the same notes
            return ""
        if self._awaits_source():
            return ""
        delivery = self._delivery()
        return "\n\n".join(filter(None, [self._for_late_task(delivery), delivery.after_tool()]))

    failure = touch  # Claude Code has a separate event for a call that failed

    def delegate(self) -> str:
        """Before the tool call that starts a sub-agent, which alone names its task."""
        arguments = self.call.arguments
        task = str(arguments.get("prompt") or "")
        if self.call.tool not in self.call.agent.delegating_tools:
            return ""
        name = os.urandom(6).hex()
        if "subagent" not in self.call.agent.events:
            # This agent's hooks never name a sub-agent. Until every such call has ended, they count
            # as the latest one's, since the session's own model may not see their text.
            self.state.setdefault("running", {})[name] = True
            return self._start_sub_agent(task)
        kind = arguments.get("subagent_type") or "general-purpose"
        self.state.setdefault("handed_out", {})[name] = [kind, self._delivery().leaving(task)]
        return ""

    def subagent(self) -> str:
        """At its start. Those that start together do so in any order, so their tasks must wait."""
        if not self.call.sub_agent:
            return ""
        self.call.note_parent()
        tasks, kind = self.state.get("handed_out", {}), self.call.text("agent_type")
        names = [name for name, (wanted, _) in tasks.items() if wanted == kind]
        return self._start_sub_agent(tasks.pop(names[0])[1] if len(names) == 1 else "")

    def compact(self) -> str:
        """This event cannot inject, so the next one that can will."""
        self._delivery().context.empty()
        return ""

    def stop(self) -> str:
        if "prompt" not in self.call.agent.events:
            self._delivery().refresh_guards()
        state.queue_upload(self.state)
        state.start_uploader()
        return ""

    def end(self) -> str:
        state.queue_upload(self.state, ended=True)
        state.start_uploader()
        return ""

    def _start_sub_agent(self, task: str) -> str:
        delivery, contexts = self._delivery(), self.state["contexts"]
        others = [name for name in contexts if name not in ("", delivery.sub_agent)]
        for name in others[:-_MOST_SUB_AGENTS]:
            del contexts[name]
        delivery.context.needs_start = True
        return delivery.start(task)

    def _awaits_source(self) -> bool:
        """A fork counts as private until its transcript shows its source.

        A private start would spend the whole budget on no task.
        Until then, the memory in its copied history serves.
        """
        has_copy = self.state.get("has_copy") and not self.call.sub_agent
        return bool(has_copy and self.private) and not privacy.is_known_private(self.call.session)

    def _for_late_task(self, delivery: NoteFetcher) -> str:
        """By a sub-agent's first tool call, its transcript names the task that its start lacked."""
        if self.private or delivery.context.has_task or not (task := self.call.sub_agents_task()):
            return ""
        tasks, taken = self.state.get("handed_out", {}), delivery.leaving(task)
        tasks.pop(next((name for name in tasks if tasks[name][1] == taken), ""), None)
        return delivery.prompt(task)

    def _delivery(self) -> NoteFetcher:
        return NoteFetcher(
            self.call,
            self.repository,
            self.connection,
            self.state,
            private=self.private,
            sub_agent=self.call.sub_agent or next(reversed(self.state.get("running", {})), ""),
        )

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
