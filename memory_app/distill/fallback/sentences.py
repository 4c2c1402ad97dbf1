"""Find the sentences that a person wrote in a turn, leaving out what they pasted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory_app.distill.wording import without_quotations

MAX_SENTENCE_CHARACTERS = 2000  # anything longer is a dump

_BLOCK = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*<([a-z][\w-]*)(?: [^<>\n]{0,200})?>(?! ).*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_LINE = re.compile(r"[^\r\n]+")
_BULLET = re.compile(r"\s*(?:(?:[-*•#]|\d{1,2}[.):]|[a-z]\)|\[Image[^]]{0,20}\])\s+)*")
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
    start: int  # its place in the turn
    listed: bool  # it stands in a bulleted or numbered line

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def sentences(turn: str) -> list[Sentence]:
    typed = _BLOCK.sub(lambda block: "\n" * len(block[0]), turn)
    return [
        sentence
        for line in _LINE.finditer(typed)
        if not _PASTED_LINE.match(line[0]) and not _CODE_LINE.search(line[0])
        for sentence in _split(line[0], line.start())
        if len(sentence.text) <= MAX_SENTENCE_CHARACTERS and _is_prose(sentence.text)
    ]


def _split(line: str, offset: int) -> Iterator[Sentence]:
    bullet = _BULLET.match(line)
    start = bullet.end() if bullet else 0
    listed = bool(line[:start].strip())
    ends = [end.end() for end in _END.finditer(without_quotations(line), start)]
    for end in (*ends, len(line)):
        piece = line[start:end]
        yield Sentence(piece.strip(), offset + end - len(piece.lstrip()), listed)
        start = end


def _is_prose(text: str) -> bool:
    return sum(map(str.isalpha, text)) > len(text) * 0.4
