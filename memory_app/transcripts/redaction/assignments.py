"""Find secrets that only their name gives away: `DB_PASSWORD=...`, `"apiKey": "..."`, `--token`.

The hard part is source code, where the same names are given variables, types and placeholders.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from memory_app.transcripts.redaction.provider_keys import Span
from memory_app.transcripts.redaction.randomness import is_random

Strength = Literal["password", "secret", "credential", "pass", "token", "key", ""]

_SUFFIX = rb"(?:[_-][a-z0-9]{1,12}){0,2}\d{0,2}"
_SEPARATOR = (
    rb"(?:\\?[\"'`]\]?|\*\*)?(?:: ?str(?:ing)?)?[ \t]{0,40}(?::=|=>|[=:])(?![=:])"
    rb"(?:\*\* )?[ \t]{0,40}"
    rb"|>(?=[^<\s]{1,200}</)"  # XML
    rb"|[\"']?\r?\n[\d\s]{0,40}value: {1,4}"  # a Kubernetes environment variable
    rb"|[\"'],? ?[\"']?value[\"']?[=:] ?"  # the same in JSON or XML
    rb"|`?(?: (?:for|of|to|on) [\w .-]{1,30}?)? (?:is|was):? "
    rb"|(?P<loose> {1,4}(?=\S{3})|[\"'], ?(?=[\"']))"  # two words of a sentence, or two arguments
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
# How strongly the words of a name suggest that its value is secret. The first match decides.
_STRENGTHS: tuple[tuple[Strength, bytes], ...] = (
    ("", rb"\b(?:public|publishable|max|min|page|next|cache|primary|foreign)\b"),
    ("", rb"\b(?:file|path|dir|url|uri|name|ids?|count|type|length|limit|size|env|var|field)$"),
    ("", rb"\b(?:header|endpoint|ttl|expiry|expires|at|prefix|usage|budget|stdin|policy)$"),
    ("", rb"\b(?:label|ref|arn|required|encryption|algorithm|method|scheme|hasher|format)$"),
    ("pass", rb"^(?:pass|pwd?)$"),  # also a test's verdict, and the working directory
    ("token", rb"^token$|\bauth$"),  # also a parser's
    ("password", rb"(?:password|passwd|passphrase|passcode)\b|\b(?:pass|pwd|pw)$"),
    ("secret", rb"secret\b"),
    ("credential", rb"token\b|credentials?$"),
    ("credential", rb"(?:api|access|private|secret|signing|encryption|master|license) ?key\b"),
    ("credential", rb"(?:account|auth|client|app|admin|service|subscription|role|deploy) ?key\b"),
    ("key", rb"key$"),  # usually a map's
)

_LONGEST_JUDGED = 200
_SHORTEST_KEY = 16  # under a name that says no more than "key"
_QUOTED = re.compile(rb"(\\?[\"'`])((?:\\\\|\\\"(?=\w)|[^\n]){1,400}?)\1")
_BARE = re.compile(rb"(?:\\?[\"'`])?([^\s\"'`]{1,%d})" % _LONGEST_JUDGED)
# An escaped line break or quote, a closing tag, or the next parameter.
_BARE_END = re.compile(rb"[\s\"'`]|\\[n\"]|</|&[\w-]{1,30}=|[;,][\w -]{1,30}=")
_PLACEHOLDER = re.compile(
    rb"\[redacted\]|redacted|\$[{(]|\$[a-z_]+$|\$(?-i:[A-Z_][A-Z_\d]*)\b|[<{(\[]|%[s(]|%\w+%$"
    rb"|[^\w?]*$|x{3,}$|.*\.\.\.$|your[_-]|(?:~|\.{1,2})/|/[a-z]+/|\w+://|env[:(]"
    rb"|(?:true|false|null|nil|none|undefined|yes|no|string|str|bytes|int|number|bool|boolean|any"
    rb"|text|required|optional|write|read|include|same-origin|omit|bearer|basic|(?-i:PASS(?:WORD)?|SECRET|TOKEN))\W*$",
    re.IGNORECASE,
)
_CODE = re.compile(
    rb"[&*!]?(?:[A-Za-z_]\w*(?=\(|\.\w+\()|[A-Za-z_]+\d{0,2}|(?<=&))"
    rb"(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?P<call>[(\[<{])?"
)
_TYPE_OR_ENCODING = re.compile(rb"(?:Ui|I)nt\d\d?Array|(?:base|sha|aes|utf)-?\d+-[a-z]+ed")
_NAMES_A_SECRET = re.compile(rb"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)
_LETTER_AND_DIGIT = re.compile(rb"[A-Za-z]\d|\d[A-Za-z]")
_CASE_CHANGE = re.compile(rb"[a-z][A-Z]")
_NOT_A_WORD = re.compile(rb"[\d!@#$%^&*+]")
_LINE_END = re.compile(rb"[ \t]{0,40}(?:$|[\r\n#]|\\n)")


def is_placeholder(value: bytes) -> bool:
    return _PLACEHOLDER.match(value) is not None


def count_names(text: str) -> int:
    """The most values that `named_spans` could have to judge. Counting is far quicker."""
    return sum(map(text.lower().count, NAMES))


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
    before = data[max(0, match.start() - 60) : match.start("separator")]
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    strength = _strength(name)
    found = strength and (_QUOTED.match(data, match.end()) or _BARE.match(data, match.end()))
    if not found:
        return None
    quoted = found.re is _QUOTED
    start, end = found.span(2 if quoted else 1)
    if not quoted and (stop := _BARE_END.search(data, start, end + 32)):
        end = min(end, stop.start())
    # `--token x`, `TOKEN=x`: a shell or a settings file, where a bare word is the value itself.
    literal = name.startswith(b"--") or (match["separator"] == b"=" and name.isupper())
    value = data[start:end]
    if not quoted:
        value = value.rstrip(b",;." if literal and b"(" in value else b",;.)}]")
    certain = literal or (quoted and name.isupper() and b"," not in match["separator"])
    if match["loose"] and not certain and not _stands_out(value, strength, name):
        return None
    if len(value) < (_SHORTEST_KEY if strength == "key" else 3) or is_placeholder(value):
        return None
    if not (quoted or literal) and not _is_bare_value(value, name, match["separator"], data, end):
        return None
    if not _is_secret(value, strength, name, certain=certain):
        return None
    if _is_an_ids_name(before, strength):
        return None
    if not quoted and end - start == _LONGEST_JUDGED:
        stop = _BARE_END.search(data, end)
        return start, stop.start() if stop else len(data)
    return start, start + len(value)


@lru_cache(maxsize=512)
def _strength(name: bytes) -> Strength:
    words = b" ".join(_WORD.findall(name)).lower()
    return next((strength for strength, shape in _STRENGTHS if re.search(shape, words)), "")


def _is_an_ids_name(words: bytes, strength: Strength) -> bool:
    """As in "the cache key is ..." or an ARN, where the telling word is no part of the name."""
    if b"arn:aws" in words.rpartition(b" ")[2]:
        return True
    if words.rpartition(b"/")[0].endswith(b"checksum"):
        return True
    if strength not in ("key", "token"):
        return False
    if strength == "key" and b"cache" in words.rpartition(b"\n")[2].lower():
        return True
    from memory_app.transcripts.redaction import labels  # slow to import, and seldom needed

    return labels.as_words(words.decode()).endswith(" id")


def _stands_out(value: bytes, strength: Strength, name: bytes) -> bool:
    """Whether a value is more than the next word of a sentence, or the next name in a list."""
    if len(value) < 6 or b"=" in value.rstrip(b"="):
        return False
    if strength == "password" or (name.isupper() and b"_" in name):
        return _has_digit_in_word(value)
    return len(value) >= 20 and _is_jumbled(value)


def _is_bare_value(value: bytes, name: bytes, separator: bytes, data: bytes, end: int) -> bool:
    """Whether unquoted text is a value, rather than an expression or the rest of a sentence."""
    code = _CODE.match(value)
    if value == name or (code and code["call"] and not is_random(code[0].decode())):
        return False
    if _TYPE_OR_ENCODING.fullmatch(value):
        return False
    if _is_jumbled(value):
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


def _is_secret(value: bytes, strength: Strength, name: bytes, *, certain: bool) -> bool:
    if strength == "password":
        return True
    if b" " in value:
        return certain and strength == "secret"
    if strength == "pass":
        if b"/" in value or (name == b"PASS" and not certain):
            return False
        return name == b"Pwd" or _has_digit_in_word(value)
    if strength == "key":
        if not _is_jumbled(value):
            return False
        # Not a UUID, a commit hash or a digest, which often serve as keys.
        return certain or not value.islower() or (value.isalnum() and len(value) not in (40, 64))
    if certain or _is_jumbled(value):
        return len(value) >= 6
    unbroken = len(value) >= 16 and value.isalnum() and not _NAMES_A_SECRET.search(value)
    return unbroken or (len(value) >= 8 and (strength == "secret" or _has_digit_in_word(value)))


def _has_digit_in_word(value: bytes) -> bool:
    """Or a symbol, in a word of mixed case."""
    if _LETTER_AND_DIGIT.search(value):
        return True
    return bool(_NOT_A_WORD.search(value) and _CASE_CHANGE.search(value.swapcase()))


def _is_jumbled(value: bytes) -> bool:
    """A rougher test than `is_random`, which is enough for a value that is assigned to a name."""
    if len(value) < 12:
        return False
    changes = 2 * len(_LETTER_AND_DIGIT.findall(value)) + len(_CASE_CHANGE.findall(value))
    return changes >= max(4, len(value) // 5)
