"""Make an event fit to leave the laptop, and to be stored. Cleaning twice changes nothing."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

from memory_app.transcripts.events import PERSONS_TOOLS, Event
from memory_app.transcripts.private_text import without_private
from memory_app.transcripts.records import digest
from memory_app.transcripts.redaction import redact
from memory_app.transcripts.redaction.assignments import count_names
from memory_app.transcripts.redaction.randomness import random_values
from memory_app.transcripts.served import serves_memory, strip_served

TEXT_LIMITS = {"human": 50_000, "assistant": 20_000, "tool": 1_500}
SUCCESS_LIMIT = 800  # a tool that worked has less to teach than one that failed
COMMAND_LIMIT = 1_500
PATH_LIMIT = 500
MAX_PATHS = 100
NAME_LIMIT = 100
ID_LIMIT = 200

_NAMED_FROM_ABOVE = 240  # characters
_USUAL_TIME = re.compile(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.ASCII)
GAP = "\n[... trimmed ...]\n"
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[\d;?]{0,40}[A-Za-z])?")
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean_event(event: Event) -> Event:
    """A copy without private text, served memory, unstorable characters, secrets or bulk."""
    copy = replace(event, id=_storable_id(event.id), origin=_storable_id(event.origin))
    copy.at = timestamp(event.at)
    clean_content(copy)
    return copy


def clean_content(event: Event) -> None:
    """Clean, in place, the fields that hold what was said or done."""
    limit = TEXT_LIMITS[event.role]
    if event.tool or event.command:
        if serves_memory(event.tool, event.command):
            event.text = ""
        elif event.tool in PERSONS_TOOLS:
            limit = TEXT_LIMITS["human"]
        elif event.role == "tool" and event.ok:
            limit = SUCCESS_LIMIT
        event.tool = clean_name(event.tool, NAME_LIMIT)
        event.command = event.command and clean_text(event.command, COMMAND_LIMIT)
    event.text = event.text and clean_text(event.text, limit)
    if event.paths:
        event.paths = tuple(clean_name(path, PATH_LIMIT) for path in event.paths[:MAX_PATHS])


def clean_text(text: str, limit: int) -> str:
    text = strip_served(without_private(storable(_without_colours(text)))).strip()
    if len(text) > limit:
        text = _outer_lines(text, limit)
    text = redact(text)
    while len(text) > limit:
        # Cutting can leave words that look like a secret in their new setting.
        text = redact(text[: limit // 4] + GAP + text[-limit // 2 :])
    return text


def clean_name(name: str, limit: int) -> str:
    """For a tool, a branch or a path."""
    return (_clean_short_name if len(name) <= limit else _clean_name)(name)[:limit]


def _clean_name(name: str) -> str:
    return redact(without_private(storable(name)))


_clean_short_name = lru_cache(maxsize=256)(_clean_name)  # they repeat throughout a session


def secret_names(event: Event) -> int:
    """How often it says "key", "token" and the like, each of which takes time to clean."""
    fields = (event.text, event.tool, event.command, *event.paths[:MAX_PATHS])
    return count_names(_without_colours("\n".join(fields)))


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which databases refuse."""
    text = text.replace("\0", "")
    if not text.isascii():
        try:
            text.encode()  # many times faster than searching
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text


def timestamp(value: object) -> str | None:
    """ISO 8601 in UTC, from ISO text or from epoch seconds or milliseconds. None if implausible."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            if _USUAL_TIME.fullmatch(value):
                return value
        elif isinstance(value, int | float):
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            return None
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
    if not 2000 <= moment.year < 2100:
        return None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _storable_id(text: str) -> str:
    """A file may state an id of any length. Cutting it could make two the same."""
    return storable(text) if len(text) <= ID_LIMIT else digest(text)


def _without_colours(text: str) -> str:
    """A colour code before a secret would hide where it starts."""
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def _outer_lines(text: str, limit: int) -> str:
    """Drop the middle before redacting, which is faster, but only where no secret is cut in two."""
    head_end = text.find("\n", limit // 4)
    tail_start = text.rfind("\n", 0, -limit // 2) + 1
    if not 0 <= head_end < tail_start - len(GAP):
        return text
    tail = text[tail_start:]
    # A key block spans lines, and a line in the middle may name a value in the tail's first lines.
    opening = tail[:_NAMED_FROM_ABOVE].encode("ascii", "replace")
    if "PRIVATE KEY" in text or "value:" in tail[:60] or random_values(opening):
        return text
    return text[:head_end] + GAP + tail
