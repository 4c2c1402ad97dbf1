"""The headings and tags that a line of a rule file stands under.

Any of them may turn the line into a ban or limit it, and no list of words can tell which. So all
are kept with the line, except for the few that are known to say nothing.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_SAYS_NOTHING = re.compile(
    r"\W*(?:(?:general|important|key|core|critical|project|other|additional|quick|common) )*"
    r"(?:rules?|guidelines?|notes?|overview|instructions?|reminders?|conventions?|principles?"
    r"|details|important|general|(?:agents|claude|gemini)\.md)?\W*",
    re.IGNORECASE,
)
_SYMBOLS = re.compile(r"[^\w\x00-\x7f：]")  # a cross or a stop sign does say something
_TAG = re.compile(r"""[ \t]*<(?P<name>[A-Za-z][\w.-]*)(?P<rest>\s(?:"[^"]*"|[^">])*)?>""")
_LAYOUT = {"a", "center", "div", "p", "picture", "span"}
_NO_WORDS = re.compile(r"^[ \t]*(?:<(?:br|hr|img|source)\b[^<>\n]*>[ \t]*)+$", re.MULTILINE)
_BULLET = re.compile(r"([ \t]*)(?:[-*+]|\d+[.)])[ \t]")
_FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})")
_MOST_NESTED = 10
_LONGEST_LABEL = 400

OPENS, CLOSES = 0, -1


@dataclass(frozen=True)
class Boundary:
    line: int
    level: int  # a heading's, or OPENS or CLOSES for a tag
    label: str = ""


def says_nothing(label: str) -> bool:
    return len(label) < 100 and not _SYMBOLS.search(label) and bool(_SAYS_NOTHING.fullmatch(label))


def labelled(label: str, text: str) -> str:
    label = label.rstrip(":： ")
    return f"{label} {text}" if label.endswith((".", "?", "!", "。")) else f"{label}: {text}"


def shortened(text: str, limit: int) -> str:
    """Without its middle, since a ban or a condition may stand at either end."""
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"


def labels_in_force(boundaries: Iterable[Boundary]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """From each boundary's line on, the labels in force, the outermost first."""
    above: list[Boundary] = []
    outside: list[list[Boundary]] = []
    for boundary in sorted(boundaries, key=lambda boundary: boundary.line):
        if boundary.level == CLOSES:
            above = outside.pop()
        elif boundary.level == OPENS:
            outside.append(above)
            above = [*above, boundary]
        else:
            above = [*(each for each in above if each.level < boundary.level), boundary]
        labels = (shortened(each.label, _LONGEST_LABEL) for each in above if each.label)
        yield boundary.line, tuple(labels)


def without_tags(markdown: str) -> tuple[str, list[Boundary]]:
    """The text with the same line numbers, and where each enclosing tag opens and closes.

    A tag inside a list item or a code block is part of that, and stays.
    """
    lines = _NO_WORDS.sub("", markdown).split("\n")
    boundaries, names = list[Boundary](), list[str]()
    closed = set(re.findall(r"</([\w:.-]+)>", markdown))
    fence, previous, item_indent = "", "", None
    for number, line in enumerate(lines, 1):
        indent = len(line) - len(line.lstrip())
        in_item = item_indent is not None and indent > item_indent
        if (found := _FENCE.match(line)) and found[1].startswith(fence):
            fence = "" if fence else found[1]
        elif not fence and not in_item and (tag := _opening(line, closed, len(names))):
            names.append(tag["name"].lower())
            boundaries.append(Boundary(number, OPENS, _label(tag)))
            # A rule ends any list that is under way. A lead-in still needs the list that follows.
            end_of_list = "" if previous.endswith(":") else "***"
            lines[number - 1] = line[tag.end() :].strip() or end_of_list
        elif not fence and (name := _closing(line, names)):
            alone = not (words := line.rpartition("</")[0]).strip()
            lines[number - 1] = "***" if alone else words
            while name in names:
                boundaries.append(Boundary(number + (not alone), CLOSES))
                if names.pop() == name:
                    break
        if not (fence or in_item) and line.strip():
            item_indent = indent if _BULLET.match(line) else None
        previous = line.strip() or previous
    return "\n".join(lines), boundaries


def _opening(line: str, closed: set[str], depth: int) -> re.Match[str] | None:
    """A tag alone on its line, or one before words that closes on a later line."""
    tag = _TAG.match(line)
    if not tag or tag[0].endswith("/>") or depth == _MOST_NESTED:
        return None
    name, words = tag["name"], line[tag.end() :].strip()
    return tag if not words or (name in closed and f"</{name}>" not in words) else None


def _closing(line: str, names: list[str]) -> str:
    found = re.search(r"</([\w:.-]+)>\s*$", line)
    if found and found[1].lower() in names and f"<{found[1]}" not in line:
        return found[1].lower()
    return ""


def _label(tag: re.Match[str]) -> str:
    if tag["name"].lower() in _LAYOUT:
        return ""
    name, attributes = tag["name"].replace("_", " "), (tag["rest"] or "").strip()
    return f"{name} ({attributes})" if attributes else name
