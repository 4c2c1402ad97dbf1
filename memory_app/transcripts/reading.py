"""Read transcript files into cleaned sessions: whole, or only what is new."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

from memory_app.transcripts import formats, storage
from memory_app.transcripts.agents.opencode import OpenCode
from memory_app.transcripts.events import NotATranscript, Session
from memory_app.transcripts.private_text import PRIVATE_SESSION
from memory_app.transcripts.reader import Reader
from memory_app.transcripts.records import Record, digest, parse

SPECSTORY_FILES = ".specstory/history/*.md"

_PART_WEIGHT = 16_000_000
_SAMPLE_BYTES = 2048
_OPENING_EVENTS = 5
_PLAIN_ID = re.compile(r"[\w-]+")  # one that is safe in a file's name
_CURSOR_VERSION = 2  # raise it when a reader's fields change
_OTHER_FOLDERS = {".git", "node_modules", "tool-results", "rewind-file-snapshots"}
_TRANSCRIPTS = (".jsonl", ".json", ".ndjson", ".jsonl.zst", "chat.history.md")
_NOT_TRANSCRIPTS = (".meta.json", "sessions-index.json", "logs.json")


def read_sessions(file: BinaryIO, name: str) -> Iterator[Session]:
    """The sessions in a seekable file. Raises NotATranscript.

    A session with more than about 16 MB of events comes in several parts under one id.
    """
    kind, document = _recognise(file, name)
    yield from _read(file, kind(name), document)


def read_path(path: str | Path) -> Iterator[Session]:
    """As `read_sessions`, and finds the repository's root if it is on this machine.

    A sub-agent's or a fork's session is private if the one that it came from is.
    """
    if storage.starts_with(Path(path), storage.SQLITE):
        yield from _read_store(Path(path))
        return
    with storage.open_transcript(Path(path)) as file:
        kind, document = _recognise(file, str(path))
        for session in _read(file, kind(str(path), on_disk=True), document):
            if any(ancestor.private for ancestor in ancestors(session, Path(path))):
                session.private, session.events = True, []
            yield session


def opening(path: Path, *, look_ahead: bool = True) -> Session | None:
    """A session with its first few events, private if any of its messages asks for that.

    Without `look_ahead`, only those first messages are heeded. None if the file is missing or is
    no transcript.
    """
    try:
        with storage.open_transcript(path) as file:
            kind, document = _recognise(file, str(path))
            reader = kind(str(path), on_disk=True)
            if document is not None:
                return next(iter(_read_document(reader, document)), None)
            file.seek(0)
            with formats.as_text(file) as text:
                for record in formats.json_lines(text, reader.noise):
                    reader.feed(record)
                    if reader.private or len(reader.events) >= _OPENING_EVENTS:
                        break
            if look_ahead:
                reader.private |= _ends_private(file, kind(str(path), on_disk=True))
            return next(iter(reader.take()), None)
    except (OSError, NotATranscript):
        return None


def ancestors(session: Session, path: Path) -> Iterator[Session]:
    """The opening of the session's parent, then of that one's; only its id if its file is gone."""
    kind = next((kind for kind in formats.READERS if kind.agent == session.agent), Reader)
    seen: set[str] = set()
    while (parent := session.parent) not in seen and _PLAIN_ID.fullmatch(parent):
        seen.add(parent)
        files = kind.parent_files(path.absolute(), parent)
        session = next(filter(None, map(opening, files)), Session(session.agent, parent))
        session.id = parent
        yield session


def origins(path: Path) -> set[str]:
    """The fingerprints of a transcript's steps, even if it is private, to know its copies by."""
    with storage.open_transcript(path) as file:
        kind, document = _recognise(file, str(path))
        reader = kind(str(path), on_disk=True)
        reader.heeds_privacy = False
        sessions = _read(file, reader, document)
        return {event.origin for session in sessions for event in session.events} - {""}


def transcript_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Each file named, and the files that may be transcripts under each folder."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - _OTHER_FOLDERS)
            for name in sorted(names):
                wanted = name.endswith(_TRANSCRIPTS) or Path(folder, name).match(SPECSTORY_FILES)
                if wanted and not name.endswith(_NOT_TRANSCRIPTS):
                    yield Path(folder, name)


def read_new(path: str | Path, cursor: Record | None) -> tuple[list[Session], Record]:
    """What was appended since `cursor`, and the next cursor.

    Starts again if the file was truncated or rewritten. Event ids are those of a whole read.
    """
    with Path(path).open("rb") as file:
        if not cursor or not _continues(file, cursor):
            cursor = {}
        elif cursor["offset"] == file.seek(0, os.SEEK_END):
            return [], cursor
        if "state" in cursor:
            kind = next(kind for kind in formats.READERS if kind.agent == cursor["agent"])
            return _read_lines_from(file, cursor["offset"], kind(**cursor["state"]))
        size = file.seek(0, os.SEEK_END)
        try:
            kind, document = _recognise(file, str(path))
        except NotATranscript:
            file.seek(0)
            if b"\n" in file.read(formats.MAX_RECORD_CHARACTERS).strip():
                raise
            return [], {}  # the first record is still being written
        if document is None:
            return _read_lines_from(file, 0, kind(str(path), on_disk=True))
        sessions = _read_document(kind(str(path), on_disk=True), document)
        total = sum(len(session.events) for session in sessions)
        return _after(cursor.get("events", 0), sessions), _cursor(file, size, events=total)


def _recognise(file: BinaryIO, name: str) -> tuple[type[Reader], list[object] | None]:
    file.seek(0)
    if file.read(4) == storage.ZSTANDARD:  # from a browser, where nothing bounds its true size
        raise NotATranscript(f"{name} is compressed. Unpack it, or use `memory backfill`.")
    file.seek(0)
    with formats.as_text(file) as text:
        document = formats.whole_document(text)
        return formats.reader_for(document or formats.json_lines(text), name), document


def _read(file: BinaryIO, reader: Reader, document: list[object] | None) -> Iterator[Session]:
    if document is not None:
        yield from _read_document(reader, document)
        return
    # No part may be handed over while a later line could still make the session private.
    may_split = cache(lambda: not _ends_private(file, type(reader)(reader.name, reader.on_disk)))
    file.seek(0)
    with formats.as_text(file) as text:
        for record in formats.json_lines(text, reader.noise):
            reader.feed(record)
            if reader.weight > _PART_WEIGHT and may_split():
                yield from reader.take()
    reader.finish()
    yield from reader.take()


def _read_document(reader: Reader, records: list[object]) -> list[Session]:
    for record in records:
        reader.feed(record)
    reader.finish()
    return reader.take()


def _read_store(path: Path) -> Iterator[Session]:
    from memory_app.transcripts.agents.opencode_store import exports  # not every Python has SQLite

    reader = OpenCode(str(path), on_disk=True)
    for export in exports(path):
        yield from _read_document(reader, [export])
        reader.private = False  # it has been handed over


def _ends_private(file: BinaryIO, reader: Reader) -> bool:
    """Look ahead, parsing only the lines that could hold the tag."""
    position = file.tell()
    file.seek(0)
    with formats.as_text(file) as text:
        for line in formats.lines(text):
            if PRIVATE_SESSION in line.lower():
                reader.feed(parse(line))
    file.seek(position)
    return any(session.private for session in reader.take())


def _read_lines_from(file: BinaryIO, offset: int, reader: Reader) -> tuple[list[Session], Record]:
    file.seek(offset)
    unfinished = b""
    with formats.as_text(file) as text:
        for line in formats.lines(text):
            value = parse(line)
            if value is None and line[-1] != "\n" and len(line) < formats.MAX_RECORD_CHARACTERS:
                unfinished = line.encode(errors="surrogateescape")
                break
            for record in formats.records_in(value):
                reader.feed(record)
        end = file.tell() - len(unfinished)
    return reader.take(), _cursor(file, end, agent=reader.agent, state=reader.state())


def _after(count: int, sessions: list[Session]) -> list[Session]:
    """Without the first `count` events."""
    for session in sessions:
        session.events, count = session.events[count:], max(0, count - len(session.events))
    return [session for session in sessions if session.events or session.private]


def _cursor(file: BinaryIO, offset: int, **rest: object) -> Record:
    return {"version": _CURSOR_VERSION, "offset": offset, "sample": _sample(file, offset), **rest}


def _continues(file: BinaryIO, cursor: Record) -> bool:
    if cursor.get("version") != _CURSOR_VERSION:
        return False
    return bool(cursor["sample"] == _sample(file, cursor["offset"]))


def _sample(file: BinaryIO, offset: int) -> str:
    """A digest of both ends of what was read, which a rewritten file would not match."""
    length = min(offset, _SAMPLE_BYTES)
    file.seek(0)
    head = file.read(length)
    file.seek(offset - length)
    return digest((head + file.read(length)).hex())
