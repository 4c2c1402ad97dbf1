"""Copilot CLI: `~/.copilot/session-state/<id>/events.jsonl`."""

from memory_app.transcripts.prompts import typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, mapping, objects, string

_FAMILIES = ("session.", "user.", "assistant.", "tool.")
_BOOKKEEPING = (*_FAMILIES, "hook.", "system.", "permission.", "skill.", "subagent.", "model.")


class Copilot(Reader):
    agent = "copilot"

    @staticmethod
    def recognises(record: Record) -> bool:
        return string(record.get("type")).startswith(_FAMILIES) and "data" in record

    def read(self, record: Record) -> None:
        kind, data = record["type"], record["data"]
        own, at = string(record.get("id")), record.get("timestamp")
        delegated = record.get("agentId") or data.get("parentToolCallId")
        if kind in ("session.start", "session.resume"):
            self._start(data)
        elif kind == "session.shutdown":
            self.ended = True
        elif kind == "user.message":
            generated = data.get("source") not in (None, "", "user")
            if not (generated or delegated or data.get("isAutopilotContinuation")):
                self.add("human", typed_text(string(data.get("content"))), id=own, at=at)
        elif kind == "assistant.message" and not delegated:
            self.add("assistant", string(data.get("content")), id=own, at=at)
        elif kind == "tool.execution_start":
            arguments = data.get("arguments")
            if data.get("toolName") == "ask_user":
                arguments = {"command": mapping(arguments).get("question")}
            self.call(data.get("toolCallId"), data.get("toolName"), arguments)
        elif kind == "tool.execution_complete":
            self._complete(data, own, at)
        elif kind == "abort":
            self.add("tool", "", id=own, at=at, signal="interrupted")
        elif not kind.startswith(_BOOKKEEPING):
            self.skipped += 1

    def _start(self, data: Record) -> None:
        context = mapping(data.get("context"))
        self.session_id = self.session_id or string(data.get("sessionId"))
        self.branch = string(context.get("branch")) or self.branch
        self.ended = False
        self.locate(context.get("cwd"), context.get("gitRoot"))
        if context.get("repositoryHost") and context.get("repository"):
            self.remote = f"https://{context['repositoryHost']}/{context['repository']}"

    def _complete(self, data: Record, own: str, at: object) -> None:
        call = string(data.get("toolCallId"))
        result, error = mapping(data.get("result")), mapping(data.get("error"))
        text = string(result.get("content") or error.get("message"))
        if call in self.calls:
            self.calls[call][2] += [
                string(one.get("path")) for one in objects(data.get("fileEdits"))
            ]
        # `success` stays true when a shell command fails.
        shell = mapping(data.get("shellExecution") or result.get("shellExecution"))
        ok = bool(data.get("success")) and not shell.get("exitCode")
        rejected = error.get("code") in ("rejected", "denied")
        text = text.removeprefix("User selected: ").removeprefix("User responded: ")
        self.result(call, text, ok=ok, id=own, at=at, signal="rejected" if rejected else "")
