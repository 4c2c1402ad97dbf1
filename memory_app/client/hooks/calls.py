"""One hook call, in the same terms whichever agent made it."""

import json
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memory_app.client import home
from memory_app.client.agents import Agent
from memory_app.client.home import Json

_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_MOST_WORDS = 200
_OPENING_RECORDS = 20


class Call(NamedTuple):
    agent: Agent
    payload: Json

    @property
    def session(self) -> str:
        """For a sub-agent, that of the session which it works for."""
        if parent := self.text("parentAgentId"):  # Copilot, where the parent may be a sub-agent too
            return str(home.load(_parent_file(parent)).get("session", parent))
        return self.text("conversation_id", "session_id", "sessionId")

    @property
    def folder(self) -> Path:
        roots = self.payload.get("workspace_roots") or [os.curdir]
        return Path(self.text("cwd") or roots[0])

    @property
    def prompt(self) -> str:
        """What the person typed, without the files, reports and context that agents add to it."""
        prompt = self.text("prompt")
        if not prompt:
            return ""
        from memory_app.transcripts.prompts import typed_text  # other moments need none of it

        return typed_text(prompt)

    @property
    def is_resume(self) -> bool:
        return self.text("source") == "resume"

    @property
    def begins_session(self) -> bool:
        """Whether a start hook is the session's first, and not one after compaction or a pause."""
        return self.text("source") not in ("resume", "compact")

    @property
    def is_foreign(self) -> bool:
        """Cursor also runs Claude Code's hooks, beside its own."""
        return "cursor_version" in self.payload and self.agent.name != "cursor"

    @property
    def sub_agent(self) -> str:
        return self.text("agent_id", "agentId")[:200]

    def note_parent(self) -> None:
        """So that the calls of this sub-agent's own sub-agents lead back to the session."""
        if self.text("parentAgentId"):
            home.save(_parent_file(self.sub_agent), {"session": self.session})

    def sub_agents_task(self) -> str:
        """The first message of a Claude Code sub-agent, once its transcript has been written."""
        if not self.sub_agent or self.agent.name != "claude-code":
            return ""
        path = f"{self.transcript.removesuffix('.jsonl')}/subagents/agent-{self.sub_agent}.jsonl"
        with suppress(OSError, ValueError, LookupError, TypeError), Path(path).open("rb") as file:
            for record in map(json.loads, islice(file, _OPENING_RECORDS)):
                if record["type"] == "user":
                    task = record["message"]["content"]
                    return task if isinstance(task, str) else str(task[0]["text"])
        return ""

    @property
    def tool(self) -> str:
        return self.text("tool_name", "toolName")

    @property
    def arguments(self) -> Json:
        """Of the tool call."""
        arguments = self.payload.get("tool_input") or self.payload.get("toolArgs") or {}
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments)
            except ValueError:
                arguments = {"command": arguments}
        return arguments if isinstance(arguments, dict) else {}

    @property
    def command(self) -> str:
        return str(self.arguments.get("command") or "")

    @property
    def transcript(self) -> str:
        path = self.text("transcript_path", "transcriptPath")
        if not path and self.agent.name == "copilot":  # it names the file only at some events
            return str(self.agent.folder / "session-state" / self.session / "events.jsonl")
        return path and str((self.folder / path).absolute())

    def touched_files(self) -> list[Path]:
        """The files that a tool call read or edited."""
        from memory_app.transcripts.records import patched_paths  # other moments need none of it

        arguments, command = self.arguments, self.command
        names = [arguments[key] for key in _PATH_KEYS if isinstance(arguments.get(key), str)]
        patched = patched_paths(f"\n{command}")
        # Codex reads through the shell, so any word of a command that names a file counts.
        words = [] if patched else re.split(r"""[\s'";|&<>()]+""", command)[:_MOST_WORDS]
        read = [word for word in words if os.path.isfile(self.folder / word)]
        return [self.folder / name.strip() for name in (*names, *patched, *read)]

    def text(self, *keys: str) -> str:
        values = (self.payload.get(key) for key in keys)
        return next((value for value in values if value and isinstance(value, str)), "")


def _parent_file(sub_agent: str) -> Path:
    return home.file_for("sessions", "parent", sub_agent)
