"""Home-built agents: OpenAI- or Anthropic-style messages, and what `memory inspect` prints."""

from dataclasses import dataclass

from memory_app.transcripts.cleaning import NAME_LIMIT, clean_name, storable
from memory_app.transcripts.events import Session
from memory_app.transcripts.prompts import typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, digest, mapping, objects, string, text_of

_ROLES = ("system", "developer", "user", "human", "assistant", "tool", "function")


@dataclass
class Messages(Reader):
    agent = "generic"

    stated_agent: str = ""
    conversations: int = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        if "agent" in record and "id" in record and isinstance(record.get("events"), list):
            return True
        messages = objects(record.get("messages")) or [record]
        return any(one.get("role") in _ROLES and "content" in one for one in messages)

    def read(self, record: Record) -> None:
        if "events" in record or "messages" in record:
            self.begin(string(record.get("id") or record.get("session_id")))
            self.conversations += 1
            self.stated_agent = string(record.get("agent"))
            self.branch, self.ended = string(record.get("branch")), record.get("ended") is True
            self.private = record.get("private") is True
            self.rewound = [storable(own) for own in record.get("rewound") or () if string(own)]
            self.locate(record.get("cwd"))
            for event in objects(record.get("events")):
                self._event(event)
            for message in record.get("messages") or ():
                self.feed(message)
        elif record.get("type") == "function_call":
            self.call(record.get("call_id"), record.get("name"), record.get("arguments"))
        elif record.get("type") == "function_call_output":
            self.result(record.get("call_id"), text_of(record.get("output")), ok=None)
        elif record["role"] in _ROLES:
            self._message(record)
        else:
            self.skipped += 1

    def _message(self, message: Record) -> None:
        role, content = message["role"], message.get("content")
        text, at = text_of(content), message.get("timestamp") or message.get("created_at")
        if role == "assistant":
            self.add("assistant", text, at=at)
        elif role in ("tool", "function"):
            self.result(message.get("tool_call_id"), text, ok=None, at=at)
        for block in objects(content):
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block.get("name"), block.get("input"))
            elif block.get("type") == "tool_result":
                output, ok = text_of(block.get("content")), not block.get("is_error")
                self.result(block.get("tool_use_id"), output, ok=ok, at=at)
        for call in objects(message.get("tool_calls")):
            function = mapping(call.get("function"))
            self.call(call.get("id"), function.get("name"), function.get("arguments"))
        if role in ("user", "human"):
            event = self.add("human", typed_text(text), at=at)
            if not self.session_id and (event or self.private):
                # Stays the same as the file grows, and differs when a name is used again.
                self.session_id = digest(f"{self.stem}|{self.conversations}|{event and event.id}")

    def _event(self, given: Record) -> None:
        if given.get("role") not in ("human", "assistant", "tool"):
            self.skipped += 1
            return
        event = self.add(
            given["role"],
            string(given.get("text")),
            id=given.get("id"),
            at=given.get("at"),
            tool=string(given.get("tool")),
            command=string(given.get("command")),
            ok=given["ok"] if isinstance(given.get("ok"), bool) else None,
            paths=[string(path) for path in given.get("paths") or ()],
            signal=given["signal"] if given.get("signal") in ("interrupted", "rejected") else "",
        )
        if event:
            # Kept as they are, so that this file and its transcript count as one.
            event.id = storable(string(given.get("id"))) or event.id
            event.origin = storable(string(given.get("origin")))

    def _session(self) -> Session:
        session = super()._session()
        session.agent = clean_name(self.stated_agent, NAME_LIMIT) or self.agent
        return session
