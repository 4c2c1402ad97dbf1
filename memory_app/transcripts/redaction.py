"""Replace secrets in text, in time linear in its length (law 8)."""

import re

from memory_app.transcripts.named_secrets import NAMES, is_placeholder, named_spans
from memory_app.transcripts.provider_keys import Span, key_spans

REDACTED = "[REDACTED]"

_ARGUMENT = rb"(?:\"([^\"\n]{1,200})\"|'([^'\n]{1,200})'|([^\s\"'`]+))"
_SAME_COMMAND = rb"[^\n|;&]{0,200}?"
_TAKE_A_PASSWORD = (b" login", b"mongosh", b"sqlcmd")
_AUTHORIZATION = rb"authorization\\?[\"']?\]? ?[:=,] {0,4}\\?[\"'`]?"
_COOKIE = rb"[\w.-]{1,60}=[^\s\"'`]+"

# Secrets told by their place. Each pattern runs over lower-cased text, and only if the word
# that it is listed under occurs there. The group that matches is the secret.
_PLACES = {
    "@": (
        # The password runs to the last @ before the host, since it may hold one itself.
        rb"://[^\s:/\"']{0,100}:(?!\d{1,5}/)([^\s\"'`@]{1,1000}+(?:@[^\s\"'`@/,]{0,100}){0,3})@",
        rb"://((?=[a-z_-]{0,40}\d)[\w-]{20,200})@",
    ),
    "auth": (
        _AUTHORIZATION + rb"(?:basic|bearer|token|bot|apikey|key|negotiate) ([\w.~+/=:-]{6,})",
        _AUTHORIZATION + rb"((?=[a-z_-]{0,40}\d)[\w.~+/=-]{16,})",
    ),
    "bearer ": (rb"bearer ((?=[a-z._-]{0,40}\d|[a-z]{20})[\w.~+/=-]{12,})",),
    "cookie": (rb"cookie[\"']?: {0,4}[\"']?(" + _COOKIE + rb"(?: " + _COOKIE + rb")*)",),
    "sig": (rb"sig(?:nature)?=([\w%+/=-]{20,})",),
    "hooks": (rb"hooks(?:\.slack\.com/(?:services|workflows|triggers)|/\d{17,20})/([\w/-]{20,})",),
    "identified ": (rb"identified (?:with \w{1,40} )?by (?=[\"'])" + _ARGUMENT,),
    "pass": (
        rb"requirepass " + _ARGUMENT,
        rb"machine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password (\S+)",
        rb"echo " + _ARGUMENT + rb" ?\|" + _SAME_COMMAND + b"--password-stdin",
        rb"sshpass -p ?" + _ARGUMENT,
    ),
    " -": (
        rb" -(?:u ?|-user[ =])[\"']?[\w.@-]{1,100}:(?!\d{1,6}\b|//)([^\s\"'`]{4,})",
        rb"m(?:ysql|ariadb)" + _SAME_COMMAND + rb" -p(?!\d{1,5}\b)" + _ARGUMENT,
        *(program + _SAME_COMMAND + rb" -p " + _ARGUMENT for program in _TAKE_A_PASSWORD),
        rb"redis-cli" + _SAME_COMMAND + rb" -a " + _ARGUMENT,
    ),
}
_PATTERNS = {word: [re.compile(source) for source in sources] for word, sources in _PLACES.items()}
_WORDS = tuple(dict.fromkeys([*NAMES, *_PLACES]))


def redact(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED]`."""
    spans = secret_spans(text)
    if not spans:
        return text
    pieces = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order. Spans may overlap."""
    if len(text) < 8:
        return []
    # One byte to a character, so that offsets carry over, and `translate` is fast.
    data = text.encode("ascii", "replace")
    lowered = data.lower()
    searched = lowered.decode()  # `in` is several times faster on short text than on bytes
    spans = list(key_spans(data, searched))
    for word in filter(searched.__contains__, _WORDS):
        if word in NAMES:
            spans += named_spans(word, data, lowered)
        for pattern in _PATTERNS.get(word, ()):
            found = (match.span(match.lastindex or 0) for match in pattern.finditer(lowered))
            spans += (span for span in found if not is_placeholder(data[slice(*span)]))
    return sorted(spans)
