"""`memory learn docs`: which files to read, and which records have been replaced by which."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.learning.sources import post, source
from memory_app.common.decision_records import ENDED, Record, read_record
from memory_app.common.repository import Repository
from memory_app.transcripts.formats import as_text

LONGEST = 200_000  # bytes
_ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".txt")
_BY_NUMBER = re.compile(r"[\W_]{0,9}(?:by)?[\W_]{0,9}(?:ADR)?\W{0,9}(\d{1,9})", re.IGNORECASE)
_NOT_RECORDS = re.compile(r"readme|index|(?:.*[-_])?template", re.IGNORECASE)


@dataclass
class Documents:
    sources: list[Json] = field(default_factory=list)
    ended: list[Json] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # each with its reason
    need_a_model: int = 0
    whole: bool = True  # whether every file could be read


def documents(repository: Repository, paths: list[Path], *, has_model: bool) -> Documents:
    found, records = Documents(), {}
    for path in dict.fromkeys(_files(paths)):
        name = repository.relative(path) or path.name
        try:
            records[name] = read_record(_text(path))
        except (OSError, ValueError) as error:
            print(f"Not read: {name}: {error}", file=sys.stderr)
            found.whole = False
    successors = _successors(records)
    for name, record in records.items():
        status = "superseded" if name in successors else record.status
        if status in ENDED:
            found.ended.append({"path": name, "status": status, "by": successors.get(name, "")})
        if status in (*ENDED, "proposed"):
            found.passed_over.append(f"{name} is {status}")
        elif record.is_stock or not record.text:
            found.passed_over.append(f"{name} decides nothing of its own")
        elif not (has_model or record.is_accepted):
            found.need_a_model += 1
        else:
            replaced = [old for old, new in successors.items() if new == name]
            found.sources.append(_source(name, record, replaced))
    return found


def _source(name: str, record: Record, replaced: list[str]) -> Json:
    whole = post(f"{name}\n{record.text}", "", record.text, None, name)
    return source(record.title or name, [whole]) | {"replaces": replaced}


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise ClientError(f"There is no file or folder {path}.")
        if not path.is_dir():
            yield path
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if name not in (".git", "node_modules"))
            for file in sorted(Path(folder, name) for name in names if name[0] != "."):
                if file.suffix.lower() in _ENDINGS and not _NOT_RECORDS.fullmatch(file.stem):
                    yield file


def _text(path: Path) -> str:
    if path.stat().st_size > LONGEST:
        raise ValueError(f"it is longer than {LONGEST:,} bytes")
    with path.open("rb") as file, as_text(file) as text:
        content = text.read()
    if re.search("[\0\udc80-\udcff]", content):
        raise ValueError("it is not UTF-8 text")
    return content


def _successors(records: dict[str, Record]) -> dict[str, str]:
    """Either record may say so: people forget to go back to the old one."""
    successors = {}
    for name, record in records.items():
        for new in _named(record.superseded_by, name, records):
            successors[name] = new
        if record.status in ("accepted", "superseded"):
            successors |= dict.fromkeys(_named(record.supersedes, name, records), name)
    return successors


def _named(mentions: list[str], by: str, records: dict[str, Record]) -> Iterator[str]:
    """The records that are linked by file name or, failing that, named by number."""
    for mention in mentions:
        others = [PurePosixPath(name) for name in records if name != by]
        named = [path for path in others if re.search(rf"[(/ ]{re.escape(path.name)}", mention)]
        if not named and (number := _BY_NUMBER.match(mention)):
            starts = re.compile(rf"\D*0*{int(number[1])}(?!\d)")
            named = [path for path in others if starts.match(path.name)]
        beside = [path for path in named if path.parent == PurePosixPath(by).parent]
        yield from map(str, beside or (named if len(named) == 1 else []))
