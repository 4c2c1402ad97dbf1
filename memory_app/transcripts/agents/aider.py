"""Aider: `.aider.chat.history.md`, one Markdown log of all the sessions in a repository."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, digest

HEADER = "# aider chat started at "

_PREFIXES = {"start": HEADER, "user": "#### ", "output": "> "}
_CHAT_COMMANDS = ("/ask ", "/code ", "/architect ")
_AUTOMATIC = ("<blank>", "# Fix any errors below", "I ran this command:")
_EDIT = "Applied edit to "


def blocks(lines: Iterable[str]) -> Iterator[Record]:
    """The log as records: runs of lines with the same prefix, without it."""
    for kind, run in groupby(_classified(lines), key=lambda pair: pair[0]):
        yield {"aider": kind, "text": "\n".join(line for _, line in run).strip()}


def _classified(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    # Aider ends its own lines with two spaces, which tells a prompt from a heading in a reply.
    # An editor may have trimmed them all; the first line of output shows whether it has.
    padded = None
    for raw in lines:
        raw = raw.replace("\xa0", " ")  # as a copy from a web page has them
        line = raw.rstrip()
        kind = next((k for k, mark in _PREFIXES.items() if f"{line} ".startswith(mark)), "reply")
        if kind in ("user", "output"):
            has_padding = raw.rstrip("\n").endswith("  ")
            padded = has_padding if padded is None else padded
            if padded and not has_padding:
                kind = "reply"
        yield kind, line[len(_PREFIXES.get(kind, "")) :]


@dataclass
class Aider(Reader):
    agent = "aider"

    started: str = ""  # local time; the log gives no zone and no later times
    echo: str = ""  # `/ask X` is logged again as `X`

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("aider") == "start"

    def read(self, record: Record) -> None:
        kind, text = record["aider"], record["text"].strip()
        if kind == "start":
            self.started = text.replace(" ", "T")
            self.begin(self.started)
            self.anchor = self.started
            if self.path and self.path.name.startswith(".aider"):
                self.locate(str(self.path.absolute().parent))
        elif kind == "user":
            self._prompt(text)
        elif kind == "reply":
            self.add("assistant", text, at=self.started)
        else:
            for line in text.split("\n"):
                if line.startswith(_EDIT):
                    paths = [line.removeprefix(_EDIT)]
                    self.add("tool", line, at=self.started, tool="edit", ok=True, paths=paths)

    def _prompt(self, text: str) -> None:
        echo, self.echo = self.echo, ""
        if text.startswith(_CHAT_COMMANDS):
            text = text.partition(" ")[2].strip()
            self.echo = digest(text)
        elif digest(text) == echo or text.startswith(("/", "!", *_AUTOMATIC)):
            return
        self.add("human", text, at=self.started)
