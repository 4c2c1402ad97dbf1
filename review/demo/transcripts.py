"""Write an invented conversation as Claude Code, Codex or Gemini CLI would have."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import BytesIO
from typing import Any

from memory_app.pipeline.sessions.files import TranscriptLoader
from memory_app.teams.models import Membership
from memory_app.transcripts.reading import read_sessions

ROOT = "/src/demo"
Record = dict[str, Any]


@dataclass(frozen=True)
class Person:
    text: str


@dataclass(frozen=True)
class Agent:
    text: str


@dataclass(frozen=True)
class Run:
    command: str
    output: str
    status: int = 0


@dataclass(frozen=True)
class Edit:
    path: str


Step = Person | Agent | Run | Edit


@dataclass(frozen=True)
class Conversation:
    id: str
    username: str
    agent: str
    hours_ago: int
    steps: Sequence[Step]
    branch: str = "main"

    def upload_as(self, member: Membership, now: datetime) -> None:
        file = BytesIO(self.transcript(now))
        TranscriptLoader(member).load(self.id, read_sessions(file, f"{self.id}.jsonl"))

    def transcript(self, now: datetime) -> bytes:
        start = now - timedelta(hours=self.hours_ago)
        header, records_of = _FORMATS[self.agent]
        records = [header(self, start.isoformat())]
        for number, step in enumerate(self.steps):
            at = (start + timedelta(minutes=number)).isoformat()
            own = records_of(self, step, f"{self.id}-{number}")
            records += [{"timestamp": at} | record for record in own]
        return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def _claude_header(talk: Conversation, at: str) -> Record:
    return {"type": "file-history-snapshot", "snapshot": {}}


def _claude(talk: Conversation, step: Step, key: str) -> Iterator[Record]:
    def record(role: str, content: object, uuid: str = key) -> Record:
        place = {"sessionId": talk.id, "cwd": ROOT, "gitBranch": talk.branch, "version": "2.1.0"}
        return {"type": role, "uuid": uuid, "message": {"role": role, "content": content}} | place

    def tool(name: str, arguments: Record, output: str, status: int = 0) -> Iterator[Record]:
        result = {"tool_use_id": key, "content": output, "is_error": bool(status)}
        yield record(
            "assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}]
        )
        yield record("user", [{"type": "tool_result"} | result], f"{key}-result")

    match step:
        case Person(text):
            yield record("user", text)
        case Agent(text):
            yield record("assistant", [{"type": "text", "text": text}])
        case Run(command, output, status):
            yield from tool("Bash", {"command": command}, output, status)
        case Edit(path):
            yield from tool("Edit", {"file_path": f"{ROOT}/{path}"}, "The file has been updated.")


def _codex_header(talk: Conversation, at: str) -> Record:
    meta = {"id": talk.id, "cwd": ROOT, "git": {"branch": talk.branch}, "history_mode": "paginated"}
    return {"timestamp": at, "type": "session_meta", "payload": meta}


def _codex(talk: Conversation, step: Step, key: str) -> Iterator[Record]:
    item: Record
    match step:
        case Person(text):
            item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
        case Agent(text):
            item = {"type": "AgentMessage", "content": [{"type": "Text", "text": text}]}
        case Run(command, output, status):
            item = {
                "type": "CommandExecution",
                "command": ["sh", "-lc", command],
                "aggregated_output": output,
                "status": "failed" if status else "completed",
                "exit_code": status,
            }
        case Edit(path):
            item = {"type": "FileChange", "changes": {f"{ROOT}/{path}": {}}, "status": "completed"}
    yield {"type": "event_msg", "payload": {"type": "item_completed", "item": item | {"id": key}}}


def _gemini_header(talk: Conversation, at: str) -> Record:
    return {"sessionId": talk.id, "projectHash": "demo", "startTime": at, "kind": "main"}


def _gemini(talk: Conversation, step: Step, key: str) -> Iterator[Record]:
    def tool(name: str, arguments: Record, output: str) -> Record:
        result = [{"functionResponse": {"response": {"output": output}}}]
        call = {"id": key, "name": name, "args": arguments, "status": "success", "result": result}
        return {"id": key, "type": "gemini", "content": "", "toolCalls": [call]}

    match step:
        case Person(text):
            yield {"id": key, "type": "user", "content": [{"text": text}]}
        case Agent(text):
            yield {"id": key, "type": "gemini", "content": text}
        case Run(command, output, status):
            shown = f"Output: {output}\nExit Code: {status}"
            yield tool("run_shell_command", {"command": command}, shown)
        case Edit(path):
            yield tool("replace", {"file_path": path}, "Successfully modified the file.")


_FORMATS = {
    "claude-code": (_claude_header, _claude),
    "codex": (_codex_header, _codex),
    "gemini": (_gemini_header, _gemini),
}
