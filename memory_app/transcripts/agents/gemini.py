"""Gemini CLI: `~/.gemini/tmp/<project>/chats/session-*.jsonl`, or one `.json` document."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path, PurePosixPath, PureWindowsPath

from memory_app.transcripts.prompts import is_template, typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import (
    Record,
    edited_paths,
    mapping,
    objects,
    parse,
    string,
    text_of,
)
from memory_app.transcripts.turns import Turns

_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})", re.MULTILINE)
_PLAN_FEEDBACK = "Plan rejected. User feedback:"
_INIT_TEMPLATE = "You are an AI agent that brings the power of Gemini"


@dataclass
class Gemini(Reader):
    agent = "gemini"

    project_hash: str = ""
    delegated: bool = False

    @staticmethod
    def recognises(record: Record) -> bool:
        if "sessionId" in record and ("projectHash" in record or "startTime" in record):
            return True
        return record.get("type") in ("user", "gemini") and "id" in record and "content" in record

    @staticmethod
    def parent_files(path: Path, parent: str) -> Iterable[Path]:
        return path.parent.parent.glob(f"session-*{parent[:8]}.json*")

    def read(self, record: Record) -> None:
        if "sessionId" in record:
            self.session_id = string(record["sessionId"])
            self.project_hash = string(record.get("projectHash"))
            self.delegated = record.get("kind") == "subagent"
            if self.path and self.delegated:
                self.parent = self.path.absolute().parent.name
            if self.path:
                self.locate(_project_root(self.path, self.project_hash))
            messages = record.get("messages")
        elif "$set" in record:
            messages = record["$set"].get("messages")
        elif "$patch" in record:
            return  # it edits what the model will see, not what was said
        elif "$rewindTo" in record:
            self.rewind(self.turns.records.get(record["$rewindTo"], self.turns.count))
            return
        else:
            self._message(record)
            return
        if messages:
            self.turns = Turns()  # the list replaces the conversation so far
        for message in messages or ():
            self.feed(message)

    def _message(self, message: Record) -> None:
        kind, own, at = message["type"], string(message.get("id")), message.get("timestamp")
        is_new = own not in self.turns.records  # a repeated id replaces the earlier message
        self.turns.records.setdefault(own, self.turns.count)
        if kind == "user" and not self.delegated:
            text = _typed(text_of(message.get("displayContent") or message.get("content")))
            if text and is_new:
                self.begin_turn()
            self.add("human", text, id=own, at=at)
        elif kind == "gemini":
            self.add("assistant", text_of(message.get("content")), id=own, at=at)
            for index, call in enumerate(objects(message.get("toolCalls"))):
                if call.get("status") in ("success", "error", "cancelled"):
                    self._tool(call, own and f"{own}:{index}", at)
        elif kind not in ("user", "info", "error", "warning"):
            self.skipped += 1

    def _tool(self, call: Record, own: str, at: object) -> None:
        name, arguments = string(call.get("name")), mapping(call.get("args"))
        text = _output(call)
        if name == "ask_user" and (answers := mapping(mapping(text).get("answers"))):
            asked = objects(arguments.get("questions"))
            questions = {str(index): one.get("question") for index, one in enumerate(asked)}
            for key, answer in answers.items():
                self.answer(questions.get(key, key), string(answer), id=f"{own}:{key}", at=at)
            return
        for path in edited_paths(name, arguments) if not self.cwd else ():
            self.locate(_folder_with_hash(path, self.project_hash))
        feedback = text.removeprefix(_PLAN_FEEDBACK) if text.startswith(_PLAN_FEEDBACK) else ""
        self.call(own, name, arguments)
        if feedback or call["status"] == "cancelled":
            denied = bool(feedback) or "denied" in text or "did not allow" in text
            self.result(
                own, "", ok=False, id=own, at=at, signal="rejected" if denied else "interrupted"
            )
            self.add("human", feedback, id=own, at=at)
        else:
            # A shell command that fails is still a call that succeeded.
            codes = _EXIT_CODE.findall(text) if name == "run_shell_command" else []
            ok = call["status"] == "success" and codes[-1:] in ([], ["0"])
            self.result(own, text, ok=ok, id=own, at=at)


def _typed(text: str) -> str:
    # Typed prompts are trimmed, whereas a command's template keeps its last line break.
    if text.lstrip().startswith(_INIT_TEMPLATE) or (text.endswith("\n") and is_template(text)):
        return ""
    text = typed_text(text)
    return "" if text in ("Please continue.", "System: Please continue.") else text


def _output(call: Record) -> str:
    parts = (mapping(part.get("functionResponse")) for part in objects(call.get("result")))
    responses = (mapping(part.get("response")) for part in parts)
    text = "\n".join(string(one.get("output") or one.get("error")) for one in responses)
    text = text.partition("<hook_context>")[0]
    return text.replace("<untrusted_context>", "").replace("</untrusted_context>", "").strip()


def _project_root(transcript: Path, project_hash: str) -> str:
    """The transcript does not name its folder, but Gemini's files around it do."""
    for project in transcript.absolute().parents[1:3]:
        with suppress(OSError, ValueError):
            return (project / ".project_root").read_text(encoding="utf-8").strip()
        with suppress(OSError, ValueError):
            listing = (project.parent.parent / "projects.json").read_text(encoding="utf-8")
            for root, name in mapping(mapping(parse(listing)).get("projects")).items():
                if name == project.name or _hash(root) == project_hash:
                    return root
    return ""


def _folder_with_hash(path: str, project_hash: str) -> str:
    parents = (PureWindowsPath if "\\" in path else PurePosixPath)(path[:1000]).parents
    return next((str(folder) for folder in parents if _hash(str(folder)) == project_hash), "")


def _hash(folder: str) -> str:
    return sha256(folder.encode(errors="replace")).hexdigest()
