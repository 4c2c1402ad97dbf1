"""Reading a decision record by its template: Nygard's (adr-tools), or MADR 2 to 4.

Only what the templates define is read here. Any other status, and any other document, such as an
incident report, is left for a model to judge.
"""

import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

ENDED = ("superseded", "deprecated", "rejected")

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_UNDERLINE = re.compile(r"([=~^#*+-])\1{2,}")  # Markdown's other headings, and reStructuredText's
_FIELD = re.compile(r"^[\W_]{0,8}status[*_ ]{0,4}[:|](.*)", re.IGNORECASE | re.MULTILINE)
_STRUCK_OUT = re.compile(r"~~[^~]*~~")
# adr-tools spells both with a c.
_SUPERSEDED = re.compile(r"super[cs]eded(.*)", re.IGNORECASE)
_SUPERSEDES = re.compile(r"super[cs]edes(.*)", re.IGNORECASE)
_NUMBER = re.compile(r"\A(?:ADR[- ]?)?\d+[.:]?[ \t]+(?:[-–—][ \t]+)?", re.IGNORECASE)
_DECISION_HEADINGS = ("decision", "decision outcome")
_OPTIONS_HEADINGS = ("considered options", "pros and cons of the options")
# The first record that the tools write, which only adopts the format.
_STOCK_TITLE = re.compile(
    r"record architecture decisions|use markdown \w+ decision records",
    re.IGNORECASE,
)


class Section(NamedTuple):
    level: int
    heading: str
    lines: list[str]


@dataclass(frozen=True)
class Record:
    title: str
    status_text: str
    text: str  # without the options that lost, which would reverse the decision if read as rules
    decision: str  # the Decision section, if there is one

    @property
    def status(self) -> str:
        """One of the templates' statuses, or "" for none or another."""
        if _SUPERSEDED.search(self.status_text):
            return "superseded"
        lines = self.status_text.lower().splitlines()
        first_words = {word for line in lines for word in re.findall(r"[^\W\d_]+", line)[:1]}
        return next((name for name in (*ENDED, "accepted", "proposed") if name in first_words), "")

    @property
    def is_accepted(self) -> bool:
        """And says what was decided where the templates put it, so that no model is needed."""
        return self.status == "accepted" and bool(self.decision)

    @property
    def is_stock(self) -> bool:
        is_placeholder = self.title[:1] + self.title[-1:] in ("{}", "[]")
        return is_placeholder or bool(_STOCK_TITLE.fullmatch(self.title))

    @property
    def superseded_by(self) -> list[str]:
        """The rest of each line that says so, which names a record by link or number."""
        return _SUPERSEDED.findall(self.status_text)

    @property
    def supersedes(self) -> list[str]:
        return _SUPERSEDES.findall(self.status_text)


def read_record(text: str) -> Record:
    front = _FRONT_MATTER.match(text)
    sections = _sections(_COMMENT.sub("", text[front.end() :] if front else text))
    title = next((section for section in sections if section.level), sections[0])
    opening = [front[1] if front else "", *sections[0].lines, *title.lines]
    fields = _FIELD.findall("\n".join([*opening, *(section.heading for section in sections)]))
    status = "\n".join([*fields, _body(_under(sections, ("status",)))])
    lost = _under(sections, _OPTIONS_HEADINGS)
    kept = [section for section in sections if not any(section is other for other in lost)]
    return Record(
        title=_NUMBER.sub("", title.heading),
        status_text=_STRUCK_OUT.sub("", status).strip(),
        text=_whole([Section(0, "", [f"status:{field}" for field in fields[:1] if front]), *kept]),
        decision=_body(_under(kept, _DECISION_HEADINGS)[:1]),
    )


def _sections(text: str) -> list[Section]:
    sections, lines = [Section(0, "", [])], text.split("\n")
    underlines: dict[str, int] = {}  # each mark has the level at which it first appears
    in_code = False
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        in_code ^= line.lstrip().startswith("```")
        if not in_code and _UNDERLINE.fullmatch(line.strip()):
            continue
        if not in_code and (heading := _HEADING.match(line)):
            sections.append(Section(len(heading[1]), heading[2].strip("#* \t"), []))
        elif not in_code and line.strip() and (under := _UNDERLINE.fullmatch(following.strip())):
            level = underlines.setdefault(under[1], len(underlines) + 1)
            sections.append(Section(level, line.strip(), []))
        else:
            sections[-1].lines.append(line)
    return sections


def _under(sections: list[Section], headings: tuple[str, ...]) -> list[Section]:
    """The sections of these names, with their subsections."""
    found, level = [], 0
    for section in sections:
        if not level or section.level <= level:
            level = section.level if section.heading.lower().rstrip(": ") in headings else 0
        if level:
            found.append(section)
    return found


def _body(sections: list[Section]) -> str:
    return "\n".join(line for section in sections for line in section.lines).strip()


def _whole(sections: list[Section]) -> str:
    parts = (f"{'#' * each.level} {each.heading}\n{_body([each])}".strip() for each in sections)
    return "\n\n".join(filter(None, parts))
