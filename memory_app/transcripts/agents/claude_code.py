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
_LINKED = ("user", "assistant", "attachment", "system")
_REJECTION = "The user doesn't want to proceed"
_FEEDBACK = "the user said:\n"
_AFTER_FEEDBACK = "Note: The user's next message"
# A background task's report, a slash command, or an element that the agent queued for itself.
_QUEUED_BY_THE_AGENT = re.compile(r'\{"|/[\w:-]+(?:\s|$)|<[a-z]+[-_]')


@dataclass
class ClaudeCode(Reader):
    agent = "claude-code"
    noise = re.compile(
        r'\{(?:[^{y]++|y(?!pe":))*+(?<="t)ype": ?"(?:progress|file-history-snapshot)",'
    )

    queued: list[str] = field(default_factory=list)  # typed while the agent was working
    delivered: list[list[Any]] = field(default_factory=list)  # left the queue in mid-turn
    openers: list[list[Any]] = field(default_factory=list)  # version 1's, before the first reply
    is_linked: bool = False  # replies name their parents, so a prompt without one starts afresh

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
        kind, is_sub_agents = record["type"], record.get("isSidechain")
        if kind in _LINKED and not is_sub_agents:
            # The results of parallel calls name their calls as parents, which is no rewind.
            parent = None if "toolUseResult" in record else record.get("parentUuid")
            self.turns.link(record.get("uuid"), parent)
        if kind in ("user", "assistant", "attachment"):
            # A resumed file can open with records that name the session it came from.
            if (named := record.get("sessionId")) != self.session_id and string(named):
                self.session_id, self.is_linked = string(named), False
            if is_sub_agents and self.stem != self.session_id:
                self.parent = self.session_id
            if (branch := record.get("gitBranch")) != self.branch:
                self.branch = string(branch) or self.branch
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
        self._add_delivered()

    def _assistant(self, record: Record) -> None:
        message = record["message"]
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        # A fork's copies keep the id of the session in which they were asked for.
        if record.get("requestSessionId", self.session_id) != self.session_id:
            self.parent = self.parent or string(record["requestSessionId"])
        reply = string(message.get("id"))
        if reply != self.anchor:
            self.anchor, self.position = reply, 0
        if self.openers:
            self._add_openers()
        # A reply after the message left the queue shows that no attachment for it is coming.
        if self.delivered:
            self._add_delivered(before=string(record.get("timestamp")))
        self.is_linked = self.is_linked or bool(record.get("parentUuid"))
        content = message["content"]
        # A sub-agent's work counts, but its talk is addressed to the main agent.
        if not record.get("isSidechain") and (text := text_of(content)):
            self.add("assistant", text, id=_id(record), at=record.get("timestamp"))
        for block in objects(content):
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block.get("name"), block.get("input"))

    def _user(self, record: Record) -> None:
        content = record["message"]["content"]
        in_mid_turn = False
        for index, block in enumerate(objects(content)):
            if block.get("type") == "tool_result":
                in_mid_turn = True
                self._tool_result(record, block, index)
        if not (text := text_of(content)) or record.get("isSidechain"):
            return
        if record.get("isMeta") or record.get("isCompactSummary") or not _from_person(record):
            return
        # Editors drive the SDK too, but only `claude -p` has this entry point.
        self.scripted = record.get("entrypoint") == "sdk-cli" and "origin" not in record
        if text := typed_text(text):
            self._seen_in_full(text)
            self._add_delivered()
            if not (in_mid_turn or text.startswith(("[Request interrupted", "<command-"))):
                if self.is_linked and record.get("parentUuid", "") is None:
                    self.rewind(0)
                self.begin_turn(string(record.get("uuid")))
            self._prompt(record, text)

    def _prompt(self, record: Record, text: str) -> None:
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
            self.add("human", typed_text(feedback.partition(_AFTER_FEEDBACK)[0]), id=own, at=at)
        elif "answers" in details and not details.get("afkTimeoutMs"):
            self.calls.pop(call, None)
            for number, (question, answer) in enumerate(_answers(details)):
                self.answer(question, answer, id=own and f"{own}:{number}", at=at)
        else:
            # Reminders, which can hold hook output, are appended to results too.
            if "<" in text:
                text = text.partition("<system-reminder>")[0]
            event = self.result(call, text, ok=not failed, id=own or call, at=at)
            if event and not own:  # version 1's copies keep the call's id, but not its time
                event.origin = digest(f"{self.agent}|{call}|{event.command}")

    def _attachment(self, record: Record) -> None:
        attachment = record["attachment"]
        if attachment.get("type") != "queued_command" or record.get("isSidechain"):
            return
        text = typed_text(text_of(attachment.get("prompt")))
        self._seen_in_full(text)
        if _from_person(attachment) and attachment.get("commandMode", "prompt") == "prompt":
            self._prompt(record, text)

    def _queue(self, record: Record) -> None:
        """Some versions record a message typed in mid-turn nowhere else."""
        operation = record.get("operation")
        text = typed_text(text_of(record.get("content")))
        self.heed(text)
        text = "" if _QUEUED_BY_THE_AGENT.match(text) else self.held_back(text)
        if operation == "enqueue":
            self.queued.append(text)
            del self.queued[:-20]
        elif operation == "popAll":
            self.queued.clear()
        elif self.queued:
            # Newer versions name the message, and may take it out of order.
            named = text if text in self.queued else ""
            if record.get("content") and named not in self.queued:
                return
            taken = self.queued.pop(self.queued.index(named) if record.get("content") else 0)
            if taken and operation == "remove":
                self.delivered.append([taken, string(record.get("timestamp"))])

    def _seen_in_full(self, text: str) -> None:
        """A queued message has come in a record of its own, so the queue must not add it too."""
        if self.delivered or self.queued:
            kept = self.held_back(text)
            self.delivered = [entry for entry in self.delivered if entry[0] != kept]
            self.queued = ["" if waiting == kept else waiting for waiting in self.queued]

    def _add_delivered(self, before: str | None = None) -> None:
        while self.delivered and (before is None or self.delivered[0][1] < before):
            text, at = self.delivered.pop(0)
            self.add("human", text, id=f"queued:{at}:{digest(text)}", at=at)


def _id(record: Record, part: int | str = "") -> str:
    """Version 1 gave new uuids to the history on each resume: only its reply ids can be trusted."""
    uuid, is_old = record.get("uuid"), str(record.get("version"))[:2] in ("0.", "1.")
    return f"{uuid}:{part}" if uuid and isinstance(uuid, str) and not is_old else ""


def _from_person(record: Record) -> bool:
    return bool(mapping(record.get("origin")).get("kind", "human") == "human")


def _answers(details: Record) -> list[tuple[str, str]]:
    answers = []
    for question, answer in mapping(details["answers"]).items():
        notes = mapping(mapping(details.get("annotations")).get(question)).get("notes")
        words = dict.fromkeys([string(answer), string(notes)])
        answers.append((question, "\n".join(words).strip()))
    return [*answers, ("", string(details.get("response")))]
