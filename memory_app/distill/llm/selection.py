"""Which of a session's events the model is sent. Most of a transcript is routine tool output."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_app.distill.checks import speaker
from memory_app.transcripts.events import Event

_LONGEST_CLOSING = 3000  # characters; the person's reply may agree to any part of it
_LONGEST_UNANSWERED = 1000
_LONGEST_COMMAND = 240
_LONGEST_FAILURE = 400
_LONGEST_SUCCESS = 100
_MOST_PATHS = 5
_MOST_MENDING_STEPS = 3
_MENDED_WITHIN = 100  # events


def selected(events: Sequence[Event]) -> list[Event]:
    """People's words whole, each turn's closing message, and failures with what mended them."""
    return [event for _, event in selected_with_places(events)]


def selected_with_places(events: Sequence[Event]) -> Iterator[tuple[int, Event]]:
    closing = set(_closing_messages(events))
    mending = {step for place, _ in enumerate(events) for step in _mending(events, place)}
    last_said = max((place for place, event in enumerate(events) if _is_said(event)), default=-1)
    for place, event in enumerate(events):
        if _is_said(event):
            yield place, event
        elif place in closing:
            longest = _LONGEST_CLOSING if place < last_said else _LONGEST_UNANSWERED
            yield place, replace(event, text=_ends(event.text, longest))
        elif _failed(event):
            yield place, _brief(event, _LONGEST_FAILURE)
        elif place in mending:
            yield place, _brief(event, _LONGEST_SUCCESS)


def worth_a_call(events: Sequence[Event]) -> bool:
    """Nothing is learned where no person spoke and nothing failed."""
    return any(_is_said(event) or _failed(event) for event in events)


def _is_said(event: Event) -> bool:
    return speaker(event) == "human" and bool(event.text.strip())


def _failed(event: Event) -> bool:
    return event.role == "tool" and (event.ok is False or bool(event.signal))


def _closing_messages(events: Sequence[Event]) -> Iterator[int]:
    closed = False
    for place, event in reversed(list(enumerate(events))):
        if _is_said(event):
            closed = False
        elif event.role == "assistant" and event.text.strip() and not closed:
            closed = True
            yield place


def _mending(events: Sequence[Event], place: int) -> list[int]:
    """After a failure: the first steps that changed anything, and the same program's success."""
    failure = events[place]
    if failure.ok is not False or failure.signal:
        return []
    steps: list[int] = []
    for later in range(place + 1, min(place + _MENDED_WITHIN, len(events))):
        event = events[later]
        if event.role != "tool" or _is_said(event):
            continue
        if _program(event) == _program(failure):
            return steps if _failed(event) else [*steps, later]
        acts = failure.command and (event.command or event.paths) and not _failed(event)
        if acts and len(steps) < _MOST_MENDING_STEPS:
            steps.append(later)
    return steps


def _program(event: Event) -> tuple[str, list[str]]:
    """What was run, past any `cd` before it."""
    return event.tool, event.command.rpartition("&&")[2].split()[:1]


def _brief(event: Event, characters: int) -> Event:
    return replace(
        event,
        command=_ends(event.command, _LONGEST_COMMAND),
        text="" if event.paths and not _failed(event) else _ends(event.text, characters),
        paths=event.paths[:_MOST_PATHS],
    )


def _ends(text: str, characters: int) -> str:
    """Errors and conclusions stand at the start or the end."""
    half = characters // 2
    return text if len(text) <= characters else f"{text[:half]} […] {text[-half:]}"
