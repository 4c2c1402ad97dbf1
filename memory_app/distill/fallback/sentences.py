"""Find the sentences that a person wrote in a turn, leaving out what they pasted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_SENTENCE_CHARACTERS = 2000  # anything longer is a dump
# What people say before they come to the point. "No" and "stop" need a comma: "no mocks" is a rule.
LEAD_IN = (
    r"(?:(?:(?:ok(?:ay)?|so|and|but|also|now|then|please|well|hm+|oh|yes|yeah|yep|nope|hey"
    r"|actually|btw|fyi|ugh|again)(?![\w'/-]|\.\w)"
    r"|(?:no+|wait|stop|right|great|good|thanks|note|important)(?=\s*[,.:!](?:\W|$)|\s+-))"
    r"[\s,.:;!-]*){0,4}"
)

_QUOTED = re.compile(r"`[^`]{1,200}`|\"[^\"]{1,300}\"|“[^”]{1,300}”")
_BLOCK = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*<([a-z][\w-]*)(?: [^<>\n]{0,200})?>(?! ).*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_BULLET = re.compile(
    r"\s*(?:(?:[-*•#]|\d{1,2}[.):]|[a-z]\)|\[Image[^]]{0,20}\])\s+|\d{1,2}[、．）]\s*)*"
)
# Chinese and Japanese number the items of a list within one line.
_INLINE_ITEM = re.compile(r"(?<=[\s：；。，])(?=\d{1,2}[、．）]\D)")
_PASTED_LINE = re.compile(
    r"""
    \s*(?: [>$❯➜│┃|⎿⏺●✓✔✗✘❌⚠+{}] | \[(?!Image) | \#+\s(?![Rr]emember)
      | // | /\* | @@ | at\ \S+\ \( | File\ "
      | [\w.-]+@[\w.-]+[ :] | \S+:\d+[:\s] | \d{4}-\d\d-\d\d[T\ ]\d | \d\d:\d\d:\d\d | \d+\s*[|→]
      | (?:\w*(?:Error|Exception|Warning)|error|warning|fatal|panic|remote|hint|usage)(?:\[\w+\])?:
      | (?:ERROR|WARN|INFO|DEBUG|FAIL|FAILED|PASS)\b | npm\ (?:ERR|WARN|error|warn) )
    """,
    re.VERBOSE,
)
_CODE_LINE = re.compile(r"(?:[{}]|\);|\) =>)\s*$|\S {4,}\S")
_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<![\s.!?])[.!?]+[\"”')]?(?=\s)"
    r"|[。！？]| [!?]+(?=\s)"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str  # verbatim
    paragraph: int
    listed: bool  # it stands in a bulleted or numbered line


def sentences(turn: str) -> list[Sentence]:
    paragraphs = re.split(r"\n\s*\n", _BLOCK.sub("\n\n", turn))
    return [
        sentence
        for number, paragraph in enumerate(paragraphs)
        for line in paragraph.splitlines()
        if not _PASTED_LINE.match(line) and not _CODE_LINE.search(line)
        for item in _INLINE_ITEM.split(line)
        for sentence in _split(item, number)
        if len(sentence.text) <= MAX_SENTENCE_CHARACTERS and _is_prose(sentence.text)
    ]


def without_quotations(text: str) -> str:
    """The text with code and quoted words blanked, at the same length: they are not its voice."""
    return _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)


def _split(line: str, paragraph: int) -> Iterator[Sentence]:
    bullet = _BULLET.match(line)
    start = bullet.end() if bullet else 0
    listed = bool(line[:start].strip())
    ends = [end.end() for end in _END.finditer(without_quotations(line), start)]
    for end in (*ends, len(line)):
        yield Sentence(line[start:end].strip(), paragraph, listed)
        start = end


def _is_prose(text: str) -> bool:
    return sum(map(str.isalpha, text)) > len(text) * 0.4
