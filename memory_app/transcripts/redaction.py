"""Replace secrets in text, in time linear in its length (law 8)."""

import re
from collections.abc import Iterator

from memory_app.transcripts.named_secrets import is_placeholder, named_spans
from memory_app.transcripts.provider_keys import Span, key_spans

REDACTED = "[REDACTED]"

_ARGUMENT = rb"(?:\"([^\"\n]{1,200})\"|'([^'\n]{1,200})'|([^\s\"'`]+))"
_SAME_COMMAND = rb"[^\n|;&]{0,200}?"

# Secrets told by their place, as (a literal that must occur, a pattern over lower-cased text).
# The group that matches is the secret.
_PLACES = [
    (literal, re.compile(pattern))
    for literal, pattern in (
        (b"@", rb"://[^\s:/@\"']{0,100}:(?!\d{1,5}/)([^\s\"'`]{1,200}?)@(?=[\w.\[\]:$-]{1,200}(?![^\s/?\"',]{0,200}@))"),
        (b"@", rb"://([a-z0-9_-]{20,200})@"),
        (b"authorization", rb"authorization\\?[\"']?\]? ?[:=,] {0,4}\\?[\"'`]?(?:basic|bearer|token|bot|apikey|key|negotiate) ([\w.~+/=:-]{6,})"),
        (b"authorization", rb"authorization\\?[\"']? ?[:=] {0,4}\\?[\"']?((?=[a-z_-]{0,40}\d)[\w.~+/=-]{16,})"),
        (b"bearer ", rb"bearer ((?=[a-z._-]{0,40}\d)[\w.~+/=-]{12,})"),
        (b"cookie", rb"cookie[\"']?: {0,4}[\"']?([\w.-]{1,60}=[^\s\"'`]{6,}(?: [\w.-]{1,60}=[^\s\"'`]+)*)"),
        (b"sig", rb"sig(?:nature)?=([\w%+/=-]{20,})"),
        (b"hooks", rb"hooks(?:\.slack\.com/(?:services|workflows|triggers)|/\d{17,20})/([\w/-]{20,})"),
        (b"identified ", rb"identified (?:with \w{1,40} )?by " + _ARGUMENT),
        (b"requirepass ", rb"requirepass " + _ARGUMENT),
        (b"machine ", rb"machine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password (\S+)"),
        (b" -u", rb" -u ?[\"']?[\w.@-]{1,100}:(?!\d{1,6}\b|//)([^\s\"'`]{4,})"),
        (b" --user", rb" --user[ =][\"']?[\w.@-]{1,100}:(?!\d{1,6}\b)([^\s\"'`]{4,})"),
        (b" -p", rb"(?:mysql|mariadb)" + _SAME_COMMAND + rb" -p(?!\d{1,5}\b|\d{1,5}:)" + _ARGUMENT),
        (b" -p", rb"sshpass -p ?" + _ARGUMENT),
        (b" -p", rb"(?:login|mongosh|sqlcmd) " + _SAME_COMMAND + rb"(?<= )-p " + _ARGUMENT),
        (b"redis-cli", rb"redis-cli" + _SAME_COMMAND + rb" -a " + _ARGUMENT),
    )
]  # fmt: skip


def redact(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED]`."""
    # One byte to a character, so that offsets carry over, and bytes are faster to search.
    spans = sorted(_secret_spans(text.encode("ascii", "replace")))
    if not spans:
        return text
    pieces = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _secret_spans(data: bytes) -> Iterator[Span]:
    if len(data) < 8:
        return
    lowered = data.lower()
    yield from key_spans(data)
    yield from named_spans(data, lowered)
    for literal, pattern in _PLACES:
        if literal in lowered:
            for match in pattern.finditer(lowered):
                start, end = match.span(match.lastindex or 0)
                if not is_placeholder(data[start:end]):
                    yield start, end
