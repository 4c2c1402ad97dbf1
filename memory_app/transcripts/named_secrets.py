"""Find secrets that only their name gives away: `DB_PASSWORD=...`, `"apiKey": "..."`, `--token ...`.

The hard part is source code, where the same names are given variables, types and placeholders.
"""

import re
from collections.abc import Iterator

from memory_app.transcripts.provider_keys import Span

_SUFFIX = rb"(?:[_-][a-z0-9]{1,12}){0,2}\d{0,2}"
_SEPARATOR = (
    rb"(?:\\?[\"'`]\]?|\*\*)?(?:: ?str(?:ing)?)?[ \t]{0,40}(?::=|=>|[=:])(?![=:])(?:\*\* )?[ \t]{0,40}"
    rb"|>(?=[^<\s]{1,200}</)"  # XML
    rb"|[\"']?\r?\n[\d\s]{0,40}value: {1,4}"  # a Kubernetes environment variable
    rb"|(?: (?:for|of|to|on) [\w .-]{1,30}?)? (?:is|was):? "
    rb"| {1,4}"
)
# One pattern to a word, because `re` skips quickly only to a literal prefix.
NAMES = {
    word: re.compile(b"%s%s%s(?P<separator>%s)" % (word.encode(), ending, _SUFFIX, _SEPARATOR))
    for word, ending in (
        ("pass", rb"(?:word|wd|phrase|code)?"),
        ("pw", b"d?"),
        ("secret", b""),
        ("token", b""),
        ("key", b""),
        ("credential", b"s?"),
        ("auth", b""),
    )
}
_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_WORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(rb"(?:password|passwd|passphrase|passcode)\b|\b(?:pass|pwd|pw)$")
_CREDENTIAL = re.compile(
    rb"secret\b|token\b|credentials?$|\bauth$"
    rb"|(?:api|access|private|secret|signing|encryption|master|license|account|auth|client|app"
    rb"|admin|service|subscription|shared|role|deploy|session) ?key\b"
)
_ABOUT_A_SECRET = re.compile(
    rb"\b(?:file|path|dir|url|uri|name|id|ids|count|type|length|limit|size|env|var|field|header"
    rb"|endpoint|ttl|expiry|expires|at|prefix|usage|budget|stdin|policy|label|ref|arn|required)$"
    rb"|\b(?:public|publishable|max|min|page|next|cache|primary|foreign)\b"
)
_QUOTED = re.compile(rb"(\\?[\"'`])((?:\\\\|\\[^\"'\n]|(?<!\\[\"'])\\\"(?=\w)|[^\n]){1,400}?)\1")
_BARE = re.compile(rb"(?:\\?[\"'`])?((?:(?!\\[n\"]|</|[&;,][\w-]{1,30}=)[^\s\"'`]){1,200})")
_REST = re.compile(rb"(?:(?!\\[n\"]|</|[&;,][\w-]{1,30}=)[^\s\"'`])*")
_PLACEHOLDER = re.compile(
    rb"\[redacted\]|redacted|\$[{(]|\$[a-z_]+$|\$(?-i:[A-Z_][A-Z_\d]*)\b|[<{(\[]|%[s(]|%\w+%$|\W*$"
    rb"|x{3,}$|.*\.\.\.$|(?:your|my)[_-]|(?:~|\.{1,2})/|/[a-z]+/|\w+://|env[:(]"
    rb"|(?:true|false|null|nil|none|undefined|yes|no|string|str|bytes|int|number|bool|boolean|any"
    rb"|text|required|optional|write|read|include|same-origin|omit|bearer|basic)\W*$",
    re.IGNORECASE,
)
_CODE = re.compile(rb"[&*!]?[A-Za-z_]+\d{0,2}(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?P<call>[(\[<{])?")
_NAMES_A_SECRET = re.compile(rb"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)
_LETTER_AND_DIGIT = re.compile(rb"[A-Za-z]\d|\d[A-Za-z]")
_CASE_CHANGE = re.compile(rb"[a-z][A-Z]")
_NOT_A_WORD = re.compile(rb"\d|[!@#$%^&*+]")
_LINE_END = re.compile(rb"[ \t]{0,40}(?:$|[\r\n#]|\\n)")


def is_placeholder(value: bytes) -> bool:
    return _PLACEHOLDER.match(value) is not None


def named_spans(word: str, data: bytes, lowered: bytes) -> Iterator[Span]:
    """The secrets whose names hold `word`, one of NAMES."""
    position = 0
    while match := NAMES[word].search(lowered, position):
        span = _secret_after(data, match)
        if span:
            yield span
        position = span[1] if span else match.start() + len(word)


def _secret_after(data: bytes, match: re.Match[bytes]) -> Span | None:
    """The value that follows a name, if the two together make it a secret."""
    quoted = _QUOTED.match(data, match.end())
    found = quoted or _BARE.match(data, match.end())
    if not found:
        return None
    start, end = found.span(2 if quoted else 1)
    value = data[start:end] if quoted else data[start:end].rstrip(b",;.)}]")
    if len(value) < 3 or is_placeholder(value):
        return None

    before = data[max(0, match.start() - 60) : match.start("separator")]
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    separator = match["separator"]
    # `--token x`, `TOKEN=x`: a shell or a settings file, where a bare word is the value itself.
    literal = name.startswith(b"--") or (separator == b"=" and name.isupper())
    if separator.isspace() and not literal and not _could_stand_in_prose(name, value, bool(quoted)):
        return None
    if not (quoted or literal) and not _is_bare_value(value, separator, data, end):
        return None
    if not _is_secret(name, value, certain=literal or (bool(quoted) and name.isupper())):
        return None
    if quoted:
        return start, end
    if end - start == 200:  # longer than we needed to judge it
        return start, _REST.match(data, end).end()  # type: ignore[union-attr]
    return start, start + len(value)


def _could_stand_in_prose(name: bytes, value: bytes, quoted: bool) -> bool:
    """Whether `name value`, with only a space between, is more than two words of a sentence."""
    if name.lower().endswith(b"password") or (name.isupper() and b"_" in name):
        return (quoted and name.isupper()) or (len(value) >= 6 and _has_digit_in_word(value))
    return len(value) >= 20 and b"=" not in value.rstrip(b"=") and _looks_random(value)


def _is_bare_value(value: bytes, separator: bytes, data: bytes, end: int) -> bool:
    """Whether unquoted text is a value, rather than an expression or the rest of a sentence."""
    code = _CODE.match(value)
    if code and code["call"]:
        return False
    if _looks_random(value):
        return True
    if code and code.end() >= len(value.rstrip(b"!?")) and b"." in value:
        return False
    if _NOT_A_WORD.search(value.lstrip(b"&*!")):
        return True
    if _NAMES_A_SECRET.search(value) and (b"_" in value or _CASE_CHANGE.search(value)):
        return False
    if separator.endswith((b" is ", b" was ")) or data[end - 1 : end] in b",;.)}]":
        return False
    return separator in (b"=", b">") or _LINE_END.match(data, end) is not None


def _is_secret(name: bytes, value: bytes, *, certain: bool) -> bool:
    words = b" ".join(_WORD.findall(name)).lower()
    if _ABOUT_A_SECRET.search(words):
        return False
    if words in (b"pass", b"pw", b"pwd"):  # also a test's verdict, and the working directory
        if name == b"PASS" and not certain:
            return False
        return b" " not in value and b"/" not in value and _has_digit_in_word(value)
    if _PASSWORD.search(words):
        return True
    if b" " in value:
        return certain and b"secret" in words
    if _CREDENTIAL.search(words):
        if certain or _looks_random(value):
            return len(value) >= 6
        specific = words not in (b"token", b"auth") and not words.endswith(b" auth")
        return len(value) >= 8 and (_has_digit_in_word(value) or (specific and b"secret" in words))
    # Any other key is usually a map's or a cache's.
    if not words.endswith(b"key") or len(value) < 16 or not _looks_random(value):
        return False
    return certain or (value.isalnum() and len(value) not in (40, 64)) or not value.islower()


def _has_digit_in_word(value: bytes) -> bool:
    return _LETTER_AND_DIGIT.search(value) is not None or (
        _NOT_A_WORD.search(value) is not None and _CASE_CHANGE.search(value.swapcase()) is not None
    )


def _looks_random(value: bytes) -> bool:
    if len(value) < 12:
        return False
    changes = 2 * len(_LETTER_AND_DIGIT.findall(value)) + len(_CASE_CHANGE.findall(value))
    return changes >= max(4, len(value) // 5)
