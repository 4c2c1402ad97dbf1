"""Find secrets by their place: in a URL, a header, SQL or a well-known command."""

import re
from collections.abc import Iterator

from memory_app.transcripts.redaction.assignments import is_placeholder
from memory_app.transcripts.redaction.provider_keys import Span

_ARGUMENT = rb"(?:\"([^\"\n]{1,200})\"|'([^'\n]{1,200})'|([^\s\"'`]+))"
_SAME_COMMAND = rb"[^\n|;&]{0,200}?"
_TAKE_A_PASSWORD = (b" login", b"mongosh", b"sqlcmd")
_AUTHORIZATION = rb"authorization\\?[\"']?\]? ?[:=,] {0,4}\\?[\"'`]?"
_COOKIE = rb"[\w.-]{1,60}=[^\s\"'`]+"

# Each pattern runs over lower-cased text, and only if the word that it is listed under occurs
# there. The group that matches is the secret.
_SOURCES = {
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
    "-u": (rb"-(?<= -)(?:u ?|-user[ =])[\"']?[\w.@-]{1,100}:(?!\d{1,6}\b|//)([^\s\"'`]{4,})",),
    " -p": (
        rb"m(?:ysql|ariadb)" + _SAME_COMMAND + rb" -p(?!\d{1,5}\b)" + _ARGUMENT,
        *(program + _SAME_COMMAND + rb" -p " + _ARGUMENT for program in _TAKE_A_PASSWORD),
    ),
    "redis-cli": (rb"redis-cli" + _SAME_COMMAND + rb" -a " + _ARGUMENT,),
}
PLACES = {word: [re.compile(source) for source in sources] for word, sources in _SOURCES.items()}


def placed_spans(word: str, data: bytes, lowered: bytes) -> Iterator[Span]:
    """The secrets in the places that are listed under `word`, one of PLACES."""
    for pattern in PLACES[word]:
        for match in pattern.finditer(lowered):
            span = match.span(match.lastindex or 0)
            if not is_placeholder(data[slice(*span)]):
                yield span
