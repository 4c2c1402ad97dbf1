"""Reading a CODEOWNERS file as GitHub and GitLab do, and matching its handles to members."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError

from memory_app.common.globs import clean_glob
from memory_app.teams.models import Membership
from memory_app.teams.owners import EXCLUDED
from memory_app.text.strings import visible

MOST_BYTES = 500_000
MOST_LINES = 5000
TOO_LARGE = f"A CODEOWNERS file is at most {MOST_BYTES // 1000} kB and {MOST_LINES:,} lines."

_WORD = re.compile(r"(?:\\.|\S)+")
_HANDLE = re.compile(r"[^@]*@.+")  # @name, @org/team or an e-mail address
_SECTION = re.compile(r"\^?\[(?P<name>[^\]]+)\](?:\[\d+\])?(?P<owners>\s.*|)")


@dataclass(frozen=True)
class Line:
    number: int
    section: str
    pattern: str  # as it was written
    glob: str
    members: list[Membership]
    unknown: list[str]


@dataclass
class ParsedOwners:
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


def read_codeowners(text: str, members: Iterable[Membership]) -> ParsedOwners:
    rows = visible(text[: MOST_BYTES + 1]).splitlines()
    if len(text) > MOST_BYTES or len(rows) > MOST_LINES:
        raise ValidationError(TOO_LARGE)
    reading, known = ParsedOwners(), _by_handle(members)
    rows = [re.split(r"(?:^|\s)#", row, maxsplit=1)[0].strip() for row in rows]
    is_gitlab = any(map(_SECTION.fullmatch, rows))  # only GitLab has sections
    section, defaults = "", list[str]()
    for number, row in enumerate(rows, 1):
        try:
            if heading := _SECTION.fullmatch(row):
                section, defaults = heading["name"].strip().casefold()[:100], []
                defaults = _handles(heading["owners"].split())
            elif row:
                pattern, *words = _WORD.findall(row)
                handles = [] if pattern.startswith(EXCLUDED) else _handles(words) or defaults
                members = dict.fromkeys(filter(None, (known.get(h.casefold()) for h in handles)))
                unknown = [handle for handle in handles if handle.casefold() not in known]
                glob = _glob(pattern, is_gitlab=is_gitlab)
                reading.lines.append(Line(number, section, pattern, glob, list(members), unknown))
        except ValueError as error:
            reading.skipped.append(f"Line {number}: {error}")
    if reading.skipped and not any(line.members or line.unknown for line in reading.lines):
        raise ValidationError(f"No line names an owner. {reading.skipped[0]}")
    return reading


def _handles(words: list[str]) -> list[str]:
    if strays := [word for word in words if not _HANDLE.fullmatch(word)]:
        raise ValueError(f"{strays[0][:50]!r} is no @username or e-mail address.")
    return words


def _glob(pattern: str, *, is_gitlab: bool) -> str:
    """A leading slash ties a pattern to the root. On GitHub, so does one in the middle."""
    if pattern.startswith(EXCLUDED):
        return EXCLUDED + _glob(pattern.lstrip(EXCLUDED), is_gitlab=is_gitlab)
    if "{" in pattern:
        raise ValueError("CODEOWNERS has no {a,b} choices. Give each path a line of its own.")
    glob = clean_glob(re.sub(r"\\(.)", r"\1", "**" if pattern == "/" else pattern))
    anchored = pattern.startswith("/") or (not is_gitlab and "/" in pattern.rstrip("/"))
    is_wild = "*" in glob or "?" in glob
    is_anywhere = glob.startswith("**") or (is_wild and "/" not in pattern)
    if not (anchored or is_anywhere):
        glob = f"**/{glob}"
    return clean_glob(f"{glob}/**" if is_wild and pattern.endswith("/") else glob)


def _by_handle(members: Iterable[Membership]) -> dict[str, Membership]:
    """People type their own address, so one that two members claim names neither."""
    claims = defaultdict(list)
    for member in members:
        if member.can_propose:
            for handle in {f"@{member.user.username}".casefold(), member.user.email.casefold()}:
                claims[handle].append(member)
    return {handle: found[0] for handle, found in claims.items() if len(found) == 1}
