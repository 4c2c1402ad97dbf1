"""OpenCode: the document that `opencode export` prints, which `opencode_store` also makes."""

from dataclasses import dataclass, field

from memory_app.transcripts.events import SLASH_COMMAND
from memory_app.transcripts.prompts import is_template, typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, mapping, objects, string, text_of

_END_OF_SKILL = "are relative to this base directory."


@dataclass
class OpenCode(Reader):
    agent = "opencode"

    private_ids: list[str] = field(default_factory=list)  # of earlier sessions in the same store

    @staticmethod
    def recognises(record: Record) -> bool:
        return isinstance(record.get("info"), dict) and "messages" in record

    def read(self, record: Record) -> None:
        info = record["info"]
        if "messages" not in record:
            self._message(info, objects(record["parts"]))
            return
        self.begin(string(info.get("id")))
        self.parent = string(info.get("parentID"))
        self.private = self.parent in self.private_ids
        self.cwd = ""
        self.locate(info.get("directory"))
        for message in record["messages"]:
            self.feed(message)
        # `/undo` hides messages, and deletes them only at the next prompt.
        undone_from = string(mapping(info.get("revert")).get("messageID"))
        if undone_from and undone_from in self.turns.records:
            self.rewind(self.turns.records[undone_from])
        if self.private:
            self.private_ids.append(self.session_id)

    def _message(self, info: Record, parts: list[Record]) -> None:
        time = mapping(info.get("time"))
        at = time.get("created")
        # A fork gives its copies new ids, but keeps their times, to the millisecond.
        own = f"{at}:{info['role']}" if at else f"{self.session_id}:{info.get('id')}"
        if info["role"] == "user":
            text = text_of([p for p in parts if not p.get("synthetic") and not p.get("ignored")])
            self.turns.records[string(info.get("id"))] = self.turns.count
            self.begin_turn()
            if self.parent:
                return
            if _END_OF_SKILL in text:  # a skill that was run as a command, and then its arguments
                if arguments := text.rpartition(_END_OF_SKILL)[2].strip():
                    self.add("tool", arguments, id=own, at=at, tool=SLASH_COMMAND)
            elif not is_template(text):
                self.add("human", typed_text(text), id=own, at=at)
        elif info.get("summary") is not True:  # which marks a compaction
            for index, part in enumerate(parts):
                self._part(part, f"{own}:{index}", at)

    def _part(self, part: Record, own: str, at: object) -> None:
        kind, state = part.get("type"), mapping(part.get("state"))
        if kind == "text":
            streaming = "time" in part and "end" not in mapping(part["time"])
            if not streaming and not part.get("synthetic"):
                self.add("assistant", string(part.get("text")), id=own, at=at)
        elif kind == "patch":
            files = [string(path) for path in part["files"]]
            self.add("tool", "", id=own, at=at, tool="patch", ok=True, paths=files)
        elif kind == "tool" and state.get("status") in ("completed", "error"):
            metadata = mapping(state.get("metadata"))
            if part.get("tool") == "question" and metadata.get("answers"):
                asked = zip(state["input"]["questions"], metadata["answers"], strict=False)
                for number, (one, answers) in enumerate(asked):
                    self.answer(one["question"], "\n".join(answers), id=f"{own}:{number}", at=at)
                return
            ok = state["status"] == "completed" and not metadata.get("exit")
            self.call(own, part.get("tool"), state.get("input"))
            self.result(
                own, string(state.get("output") or state.get("error")), ok=ok, id=own, at=at
            )
