"""Cut a session into chunks that a distiller can take, losing no text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memory_app.transcripts.events import Event

# Best first: a rule cut in two is found in neither half.
_BOUNDARIES = ("\n\n", "\n", ". ", "。", " ")


def size(event: Event) -> int:
    return len(event.text) + len(event.command) + sum(map(len, event.paths))


def split(events: Iterable[Event], characters: int) -> Iterator[list[Event]]:
    """Yield the events in order, about `characters` of text at a time.

    An event longer than that becomes several pieces that share its id and may fall in different
    chunks, so an event is finished only when the last chunk that names it is.
    """
    if characters < 1:
        raise ValueError(f"A chunk must hold at least one character, not {characters}.")
    chunk: list[Event] = []
    used = 0
    for event in events:
        for piece in _pieces(event, characters):
            if chunk and used + size(piece) > characters:
                yield chunk
                chunk, used = [], 0
            chunk.append(piece)
            used += size(piece)
    if chunk:
        yield chunk


def _pieces(event: Event, characters: int) -> Iterator[Event]:
    if size(event) <= characters:
        yield event
        return
    for command in _cut(event.command, characters):
        yield replace(event, command=command, text="", paths=())
    for text in _cut(event.text, characters):
        yield replace(event, command="", text=text, paths=())
    if event.paths:
        yield replace(event, command="", text="")


def _cut(text: str, characters: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + characters
        if end < len(text):
            end = _last_boundary(text, start + characters // 2, end)
        yield text[start:end]
        start = end


def _last_boundary(text: str, earliest: int, latest: int) -> int:
    for boundary in _BOUNDARIES:
        if (found := text.rfind(boundary, earliest, latest)) >= 0:
            return found + len(boundary)
    return latest
