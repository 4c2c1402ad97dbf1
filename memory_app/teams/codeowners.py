"""Reading a CODEOWNERS file as GitHub does, and matching its handles to members."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError

from memory_app.common.globs import clean_glob
from memory_app.teams.models import Membership
from memory_app.teams.owners import ROOT_ONLY
from memory_app.text.strings import visible

MOST_BYTES = 500_000
MOST_LINES = 5000
TOO_LARGE = f"A CODEOWNERS file is at most {MOST_BYTES // 1000} kB and {MOST_LINES:,} lines."

_WORD = re.compile(r"(?:\\.|\S)+")
_HANDLE = re.compile(r"[^@]*@.+")  # @name, @org/team or an e-mail address
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?:\s|$)")


@dataclass(frozen=True)
class Line:
    number: int
    pattern: str
    glob: str
    members: list[Membership]
    unknown: list[str]


@dataclass
class Reading:
    lines: list[Line] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def unknown(self) -> list[str]:
        return sorted({handle for line in self.lines for handle in line.unknown})


def decode(content: bytes, name: str) -> str:
    if len(content) > MOST_BYTES:
        raise ValidationError(TOO_LARGE)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValidationError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error


def read_codeowners(text: str, members: Iterable[Membership]) -> Reading:
    rows = visible(text[: MOST_BYTES + 1]).splitlines()
    if len(text) > MOST_BYTES or len(rows) > MOST_LINES:
        raise ValidationError(TOO_LARGE)
    reading, known = Reading(), _by_handle(members)
    for number, row in enumerate(rows, 1):
        try:
            if line := _read_line(number, row, known):
                reading.lines.append(line)
        except ValueError as error:
            reading.skipped.append(f"Line {number}: {error}")
    if reading.skipped and not any(line.members or line.unknown for line in reading.lines):
        raise ValidationError(f"No line names an owner. {reading.skipped[0]}")
    return reading


def _read_line(number: int, row: str, known: dict[str, Membership]) -> Line | None:
    content = re.split(r"(?:^|\s)#", row, maxsplit=1)[0].strip()
    if not content:
        return None
    if _SECTION.match(content):
        raise ValueError("sections are not supported. Name the owners on each line.")
    pattern, *handles = _WORD.findall(content)
    if strays := [handle for handle in handles if not _HANDLE.fullmatch(handle)]:
        raise ValueError(f"{strays[0][:50]!r} is no @username or e-mail address.")
    members = [known[handle.casefold()] for handle in handles if handle.casefold() in known]
    unknown = [handle for handle in handles if handle.casefold() not in known]
    return Line(number, pattern, _glob(pattern), list(dict.fromkeys(members)), unknown)


def _glob(pattern: str) -> str:
    """As in .gitignore, a pattern is tied to the root only by a slash before its end."""
    glob = clean_glob(re.sub(r"\\(.)", r"\1", "**" if pattern == "/" else pattern))
    anchored, wild = "/" in pattern.rstrip("/"), "*" in glob or "?" in glob
    lone = "/" not in glob
    if lone and not anchored and glob != "**" and (not wild or pattern.endswith("/")):
        glob = f"**/{glob}"
    if pattern.endswith("/") and wild:
        glob = f"{glob}/**"
    elif lone and anchored and wild and glob != "**":
        return ROOT_ONLY + glob
    return clean_glob(glob)


def _by_handle(members: Iterable[Membership]) -> dict[str, Membership]:
    """People type their own address, so one that two members claim names neither."""
    claims = defaultdict(list)
    for member in members:
        if member.can_propose:
            for handle in {f"@{member.user.username}".casefold(), member.user.email.casefold()}:
                claims[handle].append(member)
    return {handle: found[0] for handle, found in claims.items() if len(found) == 1}
