"""Which of a person's words are still part of the conversation, after any rewinding."""

from collections import Counter
from dataclasses import dataclass, field

_TURNS_SAVED = 30  # how far back a hook can follow a rewind; a whole read has no limit
_RECORDS_SAVED = 4  # of each turn's last; a prompt's parent is among them


@dataclass
class Turns:
    count: int = 0  # of the prompts on the live branch
    said: dict[str, int] = field(default_factory=dict)  # a person's event, and its turn
    records: dict[str, int] = field(default_factory=dict)  # a record, and the prompts up to it
    latest: int = 0  # the prompts up to the latest record

    def link(self, record: object, parent: object) -> None:
        """Place a record of a transcript that is a tree. An unknown parent is the latest record."""
        if isinstance(parent, str):
            self.latest = self.records.setdefault(parent, self.latest)
        if isinstance(record, str):
            self.records[record] = self.latest

    def begin(self, record: str = "") -> None:
        self.latest = self.records[record] = self.count = self.count + 1

    def rewind(self, count: int) -> list[str]:
        """Keep the first `count` prompts. Returns the person's events that are undone."""
        undone = []
        while self.said and next(reversed(self.said.values())) > count:
            undone.append(self.said.popitem()[0])
        self.latest = self.count = max(0, min(self.count, count))
        return undone[::-1]

    def recent(self) -> "Turns":
        """A copy that stays small however long the session is, to save in a cursor."""
        oldest, kept = self.count - _TURNS_SAVED, Counter[int]()
        records = {}
        for record, turn in reversed(self.records.items()):
            kept[turn] += 1
            if turn >= oldest and (kept[turn] <= _RECORDS_SAVED or turn == self.count):
                records[record] = turn
        said = {event: turn for event, turn in self.said.items() if turn > oldest}
        return Turns(self.count, said, dict(reversed(records.items())), self.latest)
