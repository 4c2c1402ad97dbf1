"""Tell from a file's content how its records are laid out, and which agent wrote them."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse, islice
from typing import BinaryIO, TextIO

from memory_app.transcripts.agents import aider, specstory, vscode
from memory_app.transcripts.agents.claude_code import ClaudeCode
from memory_app.transcripts.agents.codex import Codex
from memory_app.transcripts.agents.copilot import Copilot
from memory_app.transcripts.agents.cursor import Cursor
from memory_app.transcripts.agents.gemini import Gemini
from memory_app.transcripts.agents.messages import Messages
from memory_app.transcripts.agents.opencode import OpenCode
from memory_app.transcripts.agents.pi import Pi
from memory_app.transcripts.events import NotATranscript
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import parse

# The first that recognises a record reads the file, so the loosest shape comes last.
READERS: tuple[type[Reader], ...] = (
    vscode.VSCode,
    *(ClaudeCode, Codex, Copilot, Cursor, Gemini, OpenCode, Pi, aider.Aider, specstory.SpecStory),
    Messages,
)

MAX_RECORD_CHARACTERS = 64_000_000  # one line, or a file that is one JSON document
_RECORDS_TO_RECOGNISE = 200


@contextmanager
def as_text(file: BinaryIO) -> Iterator[TextIO]:
    """The file from its current position, keeping a trace of undecodable bytes."""
    start = file.tell()
    encoding = json.detect_encoding(file.read(4))
    file.seek(start)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(file, encoding, errors)
    try:
        yield text
    except UnicodeError as error:
        raise NotATranscript(f"{getattr(file, 'name', 'The file')} is not text.") from error
    finally:
        if not file.closed:
            text.detach()  # the caller still owns the file


def lines(text: TextIO) -> Iterator[str]:
    """Lines that are not blank. One past the limit comes in pieces, which do not parse."""
    return filterfalse(str.isspace, iter(partial(text.readline, MAX_RECORD_CHARACTERS), ""))


def json_lines(text: TextIO, noise: re.Pattern[str] | None = None) -> Iterator[object]:
    """Each line's record, or None for a damaged one."""
    for line in lines(text):
        if noise and noise.match(line) and line.endswith("}\n"):
            continue
        value = parse(line)
        if isinstance(value, list):
            yield from value
        else:
            yield value


def records_in(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def whole_document(text: TextIO) -> list[object] | None:
    """The records of a file that cannot be read line by line. None for JSON Lines."""
    opening = list(islice(lines(text), 5))
    text.seek(0)
    first = parse(opening[0]) if opening else []
    if any(map(vscode.opens_log, records_in(first or parse("".join(opening[1:2]))))):
        return vscode.apply_change_log(json_lines(text))
    if isinstance(first, dict | list):
        return None
    if any(line.replace("\xa0", " ").startswith(aider.HEADER) for line in opening):
        return list(aider.blocks(text))
    if specstory.opens(opening):
        return list(specstory.blocks(text))
    # `opencode export` prints a line of its own before the document.
    preamble = opening[0].startswith("Exporting session")
    opens_document = preamble or opening[0].rstrip().endswith(("[", ","))
    if not opens_document and any(line[0] == "{" and parse(line) for line in opening[1:3]):
        return None  # only the first line is damaged
    content = text.read(MAX_RECORD_CHARACTERS)
    text.seek(0)
    document = parse(content[content.find("{") :] if preamble else content)
    if document is None:
        return None
    records = records_in(document)
    return vscode.apply_change_log(records) if any(map(vscode.opens_log, records[:1])) else records


def reader_for(records: Iterable[object], name: str) -> type[Reader]:
    parsed = 0
    seen = 0
    for record in islice(records, _RECORDS_TO_RECOGNISE):
        seen += 1
        if isinstance(record, dict):
            parsed += 1
            for reader in READERS:
                if reader.recognises(record):
                    return reader
    if not seen:
        cause = "it is empty"
    elif parsed:
        cause = "its JSON is in no format that we read"
    else:
        cause = (
            "it is neither an Aider or SpecStory history nor complete JSON of at most "
            f"{MAX_RECORD_CHARACTERS // 1_000_000} MB a record"
        )
    raise NotATranscript(f"{name} is not a transcript: {cause}.")
