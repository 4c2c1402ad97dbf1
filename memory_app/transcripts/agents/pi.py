"""pi: `~/.pi/agent/sessions/--<path>--/<time>_<id>.jsonl`."""

from pathlib import PurePosixPath

from memory_app.transcripts.cleaning import timestamp
from memory_app.transcripts.prompts import typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, objects, string, text_of

_BOOKKEEPING = (
    *("compaction", "branch_summary", "custom", "custom_message", "label", "session_info"),
    *("model_change", "thinking_level_change"),
)


class Pi(Reader):
    agent = "pi"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session" and "id" in record

    def read(self, record: Record) -> None:
        self.turns.link(record.get("id"), record.get("parentId"))
        if record["type"] == "session":
            self.session_id = string(record["id"])
            source = PurePosixPath(string(record.get("parentSession")))  # <time>_<id>.jsonl
            self.parent = source.stem.rpartition("_")[2]
            self.locate(record.get("cwd"))
        elif record["type"] == "message":
            self._message(record, record["message"])
        elif record["type"] not in _BOOKKEEPING:
            self.skipped += 1

    def _message(self, record: Record, message: Record) -> None:
        role, text, at = message["role"], text_of(message.get("content")), record.get("timestamp")
        # Forks keep entries' ids and times. The first format had no ids.
        own = record.get("id")
        if not own and (moment := timestamp(at) or self.session_id) != self.anchor:
            self.anchor, self.position = moment, 0
        if role == "user":
            self.begin_turn(string(own))
            self.add("human", typed_text(text), id=own, at=at)
        elif role == "assistant":
            self.add("assistant", text, id=own, at=at)
            for block in objects(message.get("content")):
                if block.get("type") == "toolCall":
                    self.call(block.get("id"), block.get("name"), block.get("arguments"))
            if message.get("stopReason") == "aborted":
                self.add("tool", "", id=own, at=at, signal="interrupted")
        elif role == "toolResult":
            ok = not message.get("isError")
            self.result(message.get("toolCallId"), text, ok=ok, id=own, at=at)
