"""Codex CLI: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, in three generations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import index
from pathlib import Path

from memory_app.transcripts.events import Event, Role
from memory_app.transcripts.prompts import element, typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import (
    Record,
    command_of,
    digest,
    mapping,
    objects,
    parse,
    string,
    text_of,
)

FOLDERS = ("sessions", "archived_sessions")

_BOOKKEEPING = (
    "turn_context",
    "world_state",
    "compacted",
    "retained_context",
    "token_usage_record",
)
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_EXIT_CODE = re.compile(r"(?:Process exited with code|Exit code:) (-?\d{1,10})")
_STILL_RUNNING = re.compile(r"Process running with session ID (\d+)")
_ASK = "request_user_input"
_LATER_ANSWERS = "send_user_message_question_reply"


@dataclass
class Codex(Reader):
    agent = "codex"
    noise = re.compile(
        r'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:turn_context"|\w+","payload":\{"type":'
        r'"(?:token_count|reasoning|agent_reasoning|task_complete|\w+_end)")'
    )

    lineage: str = ""  # the oldest session whose history this file may have copied
    started: str = ""
    paginated: bool = False
    delegated: bool = False  # a sub-agent, whose prompts look exactly like a person's
    announces: bool = False  # prompts also come as events, which hold no injected context
    unannounced: list[list[str]] = field(default_factory=list)
    last: dict[str, list[str]] = field(default_factory=dict)  # role: digest and kind of record
    questions: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") in ("session_meta", "response_item", "event_msg"):
            return "payload" in record
        return _is_oldest_header(record) or "record_type" in record

    @staticmethod
    def parent_files(path: Path, parent: str) -> Iterable[Path]:
        name = f"rollout-*{parent}.jsonl*"
        yield from path.parent.glob(name)
        for folder in path.parents[:4]:  # the parent may have begun on an earlier day
            if folder.name in FOLDERS:
                for other in FOLDERS:
                    yield from folder.with_name(other).rglob(name)

    def read(self, record: Record) -> None:
        kind, at = record.get("type"), record.get("timestamp")
        if kind == "response_item":
            self._response_item(record["payload"], at)
        elif kind == "event_msg":
            self._event(record["payload"], at)
        elif kind == "session_meta":
            self._header(record["payload"])
        elif _is_oldest_header(record):
            self._header(record)
        elif kind in ("message", "reasoning", *_CALLS, *_OUTPUTS):
            self._response_item(record, self.started)
            self.finish()
        elif kind not in _BOOKKEEPING and "record_type" not in record:
            self.skipped += 1

    def finish(self) -> None:
        prompts, self.unannounced = self.unannounced, []
        for text, at in prompts:
            self.add("human", text, at=at)

    def origin_by_position(self, event: Event) -> str:
        return digest(f"{self.agent}|{self.anchor or self.lineage or self.name}|{event.id}")

    def _header(self, header: Record) -> None:
        # A fork that copies history also copies its parent's header, after its own.
        own = string(header.get("id"))
        if not self.session_id:
            git = mapping(header.get("git"))
            self.session_id, self.started = own, string(header.get("timestamp"))
            self.branch, self.remote = string(git.get("branch")), string(git.get("repository_url"))
            self.paginated = header.get("history_mode") == "paginated"
            self.delegated = "subagent" in mapping(header.get("source"))
            self.parent = string(header.get("forked_from_id"))
            if self.delegated:
                self.parent = string(header.get("session_id") or header.get("parent_thread_id"))
            self.locate(header.get("cwd"))
        if own == self.session_id:
            self.scripted = header.get("source") == "exec"
        if not self.position:
            copied = not self.paginated and string(header.get("forked_from_id"))
            self.lineage = copied or own

    def _event(self, event: Record, at: object) -> None:
        kind = event.get("type")
        if kind == "user_message":
            self._message("human", string(event.get("message")), kind, at)
        elif kind == "agent_message":
            self._message("assistant", string(event.get("message")), kind, at)
        elif kind == "item_completed":
            self._item(event["item"], at)
        elif kind == "turn_aborted" and event.get("reason") == "interrupted":
            self.add("tool", "", at=at, signal="interrupted")
        elif kind == "thread_rolled_back":
            self.rewind(self.turns.count - index(event["num_turns"]))
            self.last.clear()
        elif kind == "task_started":
            # Copies get new times, but keep their turn's UUID. Older versions only count turns.
            turn = string(event.get("turn_id"))
            if len(turn) >= 32 and turn != self.anchor:
                self.anchor, self.position = turn, 0

    def _item(self, item: Record, at: object) -> None:
        kind, status = item.get("type"), item.get("status")
        if kind in ("UserMessage", "AgentMessage"):
            role: Role = "human" if kind == "UserMessage" else "assistant"
            self._message(role, text_of(item.get("content")), kind, at)
        elif (
            kind in ("CommandExecution", "FileChange", "McpToolCall")
            and string(item.get("id")) not in self.calls
        ):
            tools = {"CommandExecution": "shell", "FileChange": "apply_patch"}
            output = item.get("aggregated_output") or mapping(item.get("result")).get("content")
            self.add(
                "tool",
                text_of(output),
                at=at,
                tool=tools.get(kind) or f"{item.get('server')}.{item.get('tool')}",
                command=command_of(item),
                ok=status not in ("failed", "declined") and not item.get("exit_code"),
                paths=list(mapping(item.get("changes"))),
                signal="rejected" if status == "declined" else "",
            )

    def _message(self, role: Role, text: str, kind: str, at: object) -> None:
        if role == "human":
            self.announces, self.unannounced = True, []
        else:
            self.finish()
        # A message is logged once in each kind of record. A repeat within one kind is real.
        previous = self.last.get(role, [""])
        fingerprint = digest((self._typed(text) or text) if role == "human" else text)
        if previous[0] == fingerprint and kind not in previous:
            previous.append(kind)
        else:
            self.last[role] = [fingerprint, kind]
            if role == "human":
                self._prompt(text, at)
            else:
                self.add(role, text, at=at)

    def _prompt(self, text: str, at: object) -> None:
        self.begin_turn()
        if not self.delegated:
            for reply in objects(parse(element(text, _LATER_ANSWERS))):
                self.answer(reply.get("question"), string(reply.get("answer")), at=at)
        self.add("human", self._typed(text), at=at)

    def _typed(self, text: str) -> str:
        return "" if self.delegated else typed_text(text)

    def _response_item(self, item: Record, at: object) -> None:
        kind = item.get("type")
        if kind in _CALLS:
            if self.unannounced:
                self.finish()
            self._call(item)
        elif kind in _OUTPUTS:
            self._output(string(item.get("call_id")), item.get("output"), at)
        elif kind == "message" and not self.paginated:
            text = text_of(item.get("content"))
            if item.get("role") == "assistant":
                self._message("assistant", text, kind, at)
            elif item.get("role") == "user" and not self.announces:
                self.locate(element(text, "cwd"))
                self.unannounced.append([self.held_back(self._typed(text)), string(at)])

    def _call(self, item: Record) -> None:
        call, name = string(item.get("call_id")), string(item.get("name")) or "shell"
        raw = item.get("arguments") or item.get("input") or item.get("action")
        arguments = mapping(raw)
        if name == _ASK:
            asked = objects(arguments.get("questions"))
            self.questions = {string(one.get("id")): string(one.get("question")) for one in asked}
        elif self.paginated:
            return  # items report the outcome, even of tools that a script called
        if running := self.calls.pop(f"process:{arguments.get('session_id')}", None):
            self.calls[call] = running
        else:
            self.call(call, string(item.get("namespace")) + name, arguments or raw)

    def _output(self, call: str, output: object, at: object) -> None:
        if call not in self.calls:
            return
        wrapped = mapping(output)
        if self.calls[call][0] == _ASK:
            del self.calls[call]
            for key, answer in mapping(wrapped.get("answers")).items():
                self.answer(self.questions.get(key), "\n".join(answer["answers"]), at=at)
            return
        text = text_of(wrapped.get("output") or wrapped.get("content") or output)
        header, found, body = text.partition("Output:\n")
        if running := _STILL_RUNNING.search(header[:300]):
            # The exit code will come as the output of a later poll.
            self.calls[f"process:{running[1]}"] = self.calls[call]
        code = mapping(wrapped.get("metadata")).get("exit_code")
        if stated := _EXIT_CODE.search(header[:300]):
            code = int(stated[1])
        if found and (stated or running):
            text = body
        if code is None and "rejected by user" in header[:100]:
            self.result(call, "", ok=False, at=at, signal="rejected")
        elif code is None and header.startswith("apply_patch verification failed"):
            self.result(call, text, ok=False, at=at)
        else:
            self.result(call, text, ok=None if code is None else code == 0, at=at)


def _is_oldest_header(record: Record) -> bool:
    return (
        "id" in record
        and "timestamp" in record
        and record.keys() <= {"id", "timestamp", "git", "instructions"}
    )
