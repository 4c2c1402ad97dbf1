"""Cursor: `~/.cursor/projects/<slug>/agent-transcripts/<id>.jsonl`. The name is the session id."""

import re

from memory_app.transcripts.prompts import element, typed_text
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, edited_paths, objects, text_of

_SEPARATORS = re.compile(r"[^A-Za-z0-9]+")


def project_slug(folder: str) -> str:
    return _SEPARATORS.sub("-", folder).strip("-")


class Cursor(Reader):
    agent = "cursor"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "role" in record and isinstance(record.get("message"), dict)

    def read(self, record: Record) -> None:
        if record.get("type") == "turn_ended":
            return
        role, content = record["role"], record["message"]["content"]
        text = text_of(content)
        if role == "user" and "/subagents/" not in self._within_transcripts:
            self.add("human", typed_text(element(text, "user_query") or text))
        elif role == "assistant":
            self.add("assistant", text)
            for block in objects(content):
                if block.get("type") == "tool_use":  # no result is ever recorded
                    for path in edited_paths(block["name"], block.get("input")):
                        self._locate_by_slug(path)
                    self.call("", block["name"], block.get("input"))
                    self.result("", "", ok=None)

    @property
    def _within_transcripts(self) -> str:
        return "/" + self.name.replace("\\", "/").rpartition("/agent-transcripts/")[2]

    def _locate_by_slug(self, path: str) -> None:
        """The project's slug spells the path of its folder."""
        folders = self.name.replace("\\", "/").partition("/agent-transcripts/")[0]
        slug = folders.rpartition("/")[2].strip("-").lower()
        for separator in re.finditer(r"[/\\]", path[:1000]):
            folder = path[: separator.start()]
            if project_slug(folder).lower() == slug:
                self.locate(folder)
