"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memory_app.transcripts.events import SLASH_COMMAND
from memory_app.transcripts.prompts import element, typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, digest, mapping, objects, string, text_of

_BOOKKEEPING = (
    *("progress", "system", "summary", "file-history", "last-prompt", "call-started"),
    *("api-request", "permission-mode", "mode", "ai-title", "custom-title", "agent-", "pr-link"),
    *("tools-used", "cost-state", "atis-latch"),
)
_REJECTION = "The user doesn't want to proceed"
_FEEDBACK = "the user said:\n"


@dataclass
class ClaudeCode(Reader):
    agent = "claude-code"
    noise = re.compile(r'\{[^{]*"type": ?"(?:progress|file-history-snapshot)",')

    queued: list[str] = field(default_factory=list)  # typed while the agent was working
    delivered: list[list[Any]] = field(default_factory=list)  # left the queue in mid-turn
    openers: list[list[Any]] = field(default_factory=list)  # version 1's, before the first reply

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return "message" in record and ("sessionId" in record or "uuid" in record)
        return kind in ("file-history-snapshot", "queue-operation") or "leafUuid" in record

    @staticmethod
    def parent_files(path: Path, parent: str) -> Iterable[Path]:
        # Beside it in older versions; now it is in <parent>/subagents/, or a folder further down.
        return (folder / f"{parent}.jsonl" for folder in path.parents)

    def read(self, record: Record) -> None:
        kind = record["type"]
        if kind in ("user", "assistant", "attachment"):
            # A resumed file can open with records that name the session it came from.
            self.session_id = string(record.get("sessionId")) or self.session_id
            if record.get("isSidechain") and self.stem != self.session_id:
                self.parent = self.session_id
            self.branch = string(record.get("gitBranch")) or self.branch
            if not self.cwd:
                self.locate(record.get("cwd"))
            if kind == "assistant":
                self._assistant(record)
            elif kind == "user":
                self._user(record)
            else:
                self._attachment(record)
        elif kind == "queue-operation":
            self._queue(record)
        elif not kind.startswith(_BOOKKEEPING):
            self.skipped += 1

    def finish(self) -> None:
        self._add_openers()

    def _assistant(self, record: Record) -> None:
        message = record["message"]
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        asked_in = string(record.get("requestSessionId"))  # a fork's copies keep the original's
        if asked_in != self.session_id:
            self.parent = self.parent or asked_in
        reply = string(message.get("id"))
        if reply != self.anchor:
            self.anchor, self.position = reply, 0
        if self.openers:
            self._add_openers()
        # A reply after the message left the queue shows that no attachment for it is coming.
        while self.delivered and self.delivered[0][1] < string(record.get("timestamp")):
            text, at = self.delivered.pop(0)
            self.add("human", text, id=f"queued:{at}:{digest(text)}", at=at)
        content = message["content"]
        # A sub-agent's work counts, but its talk is addressed to the main agent.
        if not record.get("isSidechain") and (text := text_of(content)):
            self.add("assistant", text, id=_id(record), at=record.get("timestamp"))
        for block in objects(content):
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block.get("name"), block.get("input"))

    def _user(self, record: Record) -> None:
        content = record["message"]["content"]
        for index, block in enumerate(objects(content)):
            if block.get("type") == "tool_result":
                self._tool_result(record, block, index)
        text = text_of(content)
        generated = record.get("isMeta") or record.get("isCompactSummary")
        if text and not generated and not record.get("isSidechain") and _from_person(record):
            self._prompt(record, text)

    def _prompt(self, record: Record, text: str) -> None:
        text = typed_text(text)
        own, at = _id(record), record.get("timestamp")
        if not text or text == "Tool loaded.":
            return
        if text.startswith("[Request interrupted by user"):
            self.add("tool", "", id=own, at=at, signal="interrupted")
            text = text.partition("]")[2].strip()
        if text.startswith("<command-"):
            if arguments := element(text, "command-args"):
                name = element(text, "command-name")
                self.add("tool", arguments, id=own, at=at, tool=SLASH_COMMAND, command=name)
        elif text.startswith("<bash-input>"):
            self.add("tool", "", id=own, at=at, tool="shell", command=element(text, "bash-input"))
        elif own or self.anchor:
            self.add("human", element(text, "user-memory-input") or text, id=own, at=at)
        else:
            self.openers.append([self.held_back(text), string(at), string(record.get("uuid"))])

    def _add_openers(self) -> None:
        """Only the reply that follows an opening prompt tells its copies from the same words."""
        openers, self.openers = self.openers, []
        for index, (text, at, uuid) in enumerate(openers):
            if (event := self.add("human", text, id=uuid, at=at)) and self.anchor:
                event.origin = digest(f"{self.agent}|{self.anchor}|opener {index}|{event.text}")

    def _tool_result(self, record: Record, block: Record, index: int) -> None:
        call, at = string(block.get("tool_use_id")), record.get("timestamp")
        own = _id(record, index)
        text = text_of(block.get("content"))
        details = mapping(record.get("toolUseResult"))
        failed = bool(block.get("is_error"))
        if record.get("toolDenialKind") == "user-rejected" or (
            failed and text.startswith(_REJECTION)
        ):
            self.result(call, "", ok=False, id=own, at=at, signal="rejected")
            feedback = string(record.get("userFeedback")) or text.partition(_FEEDBACK)[2]
            self.add("human", typed_text(feedback), id=own, at=at)
        elif "answers" in details and not details.get("afkTimeoutMs"):
            self.calls.pop(call, None)
            for number, (question, answer) in enumerate(_answers(details)):
                self.answer(question, answer, id=own and f"{own}:{number}", at=at)
        else:
            # Reminders, which can hold hook output, are appended to results too.
            text = text.partition("<system-reminder>")[0]
            event = self.result(call, text, ok=not failed, id=own or call, at=at)
            if event and not own:  # version 1's copies keep the call's id, but not its time
                event.origin = digest(f"{self.agent}|{call}|{event.command}")

    def _attachment(self, record: Record) -> None:
        attachment = record["attachment"]
        if attachment.get("type") != "queued_command" or record.get("isSidechain"):
            return
        text = text_of(attachment.get("prompt"))
        kept = self.held_back(typed_text(text))
        self.delivered = [entry for entry in self.delivered if entry[0] != kept]
        if _from_person(attachment) and attachment.get("commandMode", "prompt") == "prompt":
            self._prompt(record, text)

    def _queue(self, record: Record) -> None:
        """Some versions record a message typed in mid-turn nowhere else."""
        operation = record.get("operation")
        if operation == "enqueue":
            text = typed_text(text_of(record.get("content")))
            self.heed(text)
            self.queued.append("" if text.startswith(("{", "<", "/")) else self.held_back(text))
            del self.queued[:-20]
        elif operation == "popAll":
            self.queued.clear()
        elif self.queued and (text := self.queued.pop(0)) and operation == "remove":
            self.delivered.append([text, string(record.get("timestamp"))])


def _id(record: Record, part: int | str = "") -> str:
    """Version 1 gave new uuids to the history on each resume: only its reply ids can be trusted."""
    uuid = string(record.get("uuid"))
    return (
        f"{uuid}:{part}"
        if uuid and not string(record.get("version")).startswith(("0.", "1."))
        else ""
    )


def _from_person(record: Record) -> bool:
    return bool(mapping(record.get("origin")).get("kind", "human") == "human")


def _answers(details: Record) -> list[tuple[str, str]]:
    answers = []
    for question, answer in mapping(details["answers"]).items():
        notes = mapping(mapping(details.get("annotations")).get(question)).get("notes")
        words = dict.fromkeys([string(answer), string(notes)])
        answers.append((question, "\n".join(words).strip()))
    return [*answers, ("", string(details.get("response")))]
