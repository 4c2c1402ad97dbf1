"""Cut Markdown into passages that each state one thing and can be read alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from memory_app.rule_files.context import (
    Boundary,
    labelled,
    labels_in_force,
    says_nothing,
    without_tags,
)
from memory_app.text.strings import estimate_tokens, one_line

# Emphasis would eat the marks of `__tests__` and `src/**/*.py`, and HTML those of `List<T>`.
# What is indented inside a tag is no code.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["emphasis", "code"])
_BOLD = re.compile(r"(`+).*?\1|(?P<bold>(?<![/*])\*\*(?![/*]))")
_COMMENT = re.compile(r"`[^`\n]*`|(?P<comment><!--.*?(?:-->|\Z))", re.DOTALL)
_SUMMARY = re.compile(r"^[ \t]*(<details>)?<summary>(.*)</summary>[ \t]*$", re.MULTILINE)
_LIST_MARK = re.compile(r"^([ \t]*)[•·▪◦][ \t]+", re.MULTILINE)
# An import, a link that Git checked out as its target's name, a stock preamble, or no words.
_NO_RULE = re.compile(r"(?:@\S+ ?)+|[\w./-]+\.md|This file provides guidance to [^,]{0,99}|[\W_]*")
_LAST_SENTENCE = re.compile(r"(.*(?:(?<!e\.g)(?<!i\.e)[.!?] |。))([A-Z\u4e00-\u9fff][^`]*)")
_ANNOUNCES = re.compile(
    r"\b(?:the following|these)\b[^.]{0,40}\.?$|^\W*(?:never|do not|don.t|avoid)\W*$", re.IGNORECASE
)
_CONTINUES = re.compile(
    r"(?:exceptions?|except|unless|otherwise|why:|reason:|examples?:|e\.g\.|for example"
    r"|this (?:applies|means|ensures|keeps|prevents|includes))(?!\w)|示例：|例如|(?:`[^`]+`, ){3}",
    re.IGNORECASE,
)
_SHELLS = {"sh", "bash", "shell", "zsh", "console", "powershell"}
_LISTS = {"bullet_list", "ordered_list"}
# Up to this many characters, a rule stays in one piece with its steps or its example.
_WHOLE = 700
_EXAMPLE = 300


@dataclass(frozen=True)
class Passage:
    text: str
    line: int
    chain: tuple[str, ...] = ()  # the headings and tags above it, the outermost first
    lead_in: str = ""


def passages(markdown: str) -> list[Passage]:
    markdown = _LIST_MARK.sub(r"\1- ", _COMMENT.sub(_blank_comment, markdown))
    markdown, boundaries = without_tags(_SUMMARY.sub(_as_tag, markdown))
    blocks = [
        block
        for node in Node(_MARKDOWN.parse(markdown)).children
        for block in (node.children if node.type == "blockquote" else [node])
    ]
    headings = [Boundary(_line(b), int(b.tag[1]), _title(b)) for b in blocks if b.type == "heading"]
    starts, above = zip((0, ()), *labels_in_force([*boundaries, *headings]), strict=True)

    def chain_at(line: int) -> tuple[str, ...]:
        return tuple(above[bisect_right(starts, line) - 1])

    found: list[Passage] = []
    for heading, section in _sections(blocks):
        for text, lead_in, line in _read(section, "", _title(heading) if heading else ""):
            if found and found[-1].chain == chain_at(line) and _CONTINUES.match(text):
                found[-1] = replace(found[-1], text=f"{found[-1].text.rstrip('.')}. {text}")
            elif not _NO_RULE.fullmatch(text):
                found.append(Passage(text, line, chain_at(line), lead_in))
    # Some teams write the rule as a heading, with nothing but an example under it.
    used = {passage.chain[:depth] for passage in found for depth in range(len(passage.chain) + 1)}
    used |= {chain_at(heading.line)[:-1] for heading in headings}
    found += [
        Passage(heading.label, heading.line, chain_at(heading.line)[:-1])
        for heading in headings
        if chain_at(heading.line) not in used and len(heading.label.split()) >= 3
    ]
    return sorted(found, key=lambda passage: passage.line)


def _as_tag(summary: re.Match[str]) -> str:
    """A summary is the heading of its `<details>`."""
    return f"{summary[1] or ''}###### {re.sub(r'</?(?:b|strong)>', '', summary[2])}"


def _blank_comment(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n") if match["comment"] else match[0]


def _sections(blocks: Sequence[Node]) -> Iterator[tuple[Node | None, list[Node]]]:
    heading, section = None, list[Node]()
    for node in blocks:
        if node.type == "heading":
            yield heading, section
            heading, section = node, []
        else:
            section.append(node)
    yield heading, section


def _title(heading: Node) -> str:
    return re.sub(r"^\d+[.)] ", "", _text(heading))


def _read(blocks: Sequence[Node], outer: str, heading: str) -> Iterator[tuple[str, str, int]]:
    """Yield each statement with its lead-in and line."""
    lead_in = outer
    for node, following in zip(blocks, [*blocks[1:], None], strict=False):
        if node.type == "paragraph" and following and _introduces(node, following):
            match = _LAST_SENTENCE.fullmatch(text := _text(node))
            if match and following.type != "fence":
                yield match[1].strip(), outer, _line(node)
                text = match[2]
            lead_in = labelled(outer, text) if outer else text
            continue
        if node.type in _LISTS:
            yield from _read_list(node, lead_in, heading)
        elif node.type == "table":
            yield from ((text, lead_in, line) for text, line in _rows(node))
        elif node.type == "fence":
            yield from _read_code(node, lead_in)
        else:
            yield _text(node), lead_in, _line(node)
        lead_in = outer


def _introduces(paragraph: Node, following: Node) -> bool:
    source = paragraph.children[0].content.strip()
    is_title = re.fullmatch(r"\W{0,3}\*\*[^*.。]{1,60}\*\*", source) is not None
    announces = source.rstrip("*").endswith((":", "：")) or (
        following.type in _LISTS and _ANNOUNCES.search(source) is not None
    )
    return following.type != "hr" and (announces or (is_title and following.type != "paragraph"))


def _read_list(node: Node, lead_in: str, heading: str) -> Iterator[tuple[str, str, int]]:
    whole = _text(node)
    title = lead_in or heading
    steps = node.type == "ordered_list" and not (says_nothing(title) or "rule" in title.lower())
    names = all(estimate_tokens(_text(item)) <= 5 for item in node.children)
    if len(whole) <= _WHOLE and (steps or (names and lead_in)):
        yield whole, lead_in, _line(node)
        return
    for item in node.children:
        text = _text(item)
        if len(text) <= _WHOLE or len(item.children) == 1:
            yield text, lead_in, _line(item)
        else:
            yield from _read(item.children, lead_in, heading)


def _read_code(node: Node, lead_in: str) -> Iterator[tuple[str, str, int]]:
    if node.info.strip() in _SHELLS and "#" in node.content:
        yield from ((text, lead_in, line) for text, line in _commands(node))
    elif lead_in or len(node.content) <= _EXAMPLE:
        yield _text(node), lead_in, _line(node)


def _commands(node: Node) -> Iterator[tuple[str, int]]:
    """A shell block that explains its commands in comments gives a statement for each."""
    purpose = ""
    for match in re.finditer(r"^((?:.*\\\n)*.*)$", node.content, re.MULTILINE):
        command, *remark = re.split(r"(?:^|\s)#+ ?", match[0].replace("\\\n", " "), maxsplit=1)
        if not command.strip():
            purpose = one_line(f"{purpose} {remark[0]}") if remark else ""
            continue
        label = ": ".join(filter(None, [purpose, *map(one_line, remark)]))
        line = _line(node) + 1 + node.content.count("\n", 0, match.start())
        yield labelled(label, _quoted(command)) if label else _quoted(command), line


def _rows(table: Node) -> Iterator[tuple[str, int]]:
    head, *bodies = table.children
    titles = [_text(cell) for cell in head.children[0].children]
    for row in (row for body in bodies for row in body.children):
        cells = zip(titles, map(_text, row.children), strict=False)
        yield "; ".join(labelled(t, cell) if t else cell for t, cell in cells if cell), _line(row)


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 1


def _text(node: Node) -> str:
    """A block and all that it holds, on one line. A long example is left in the file."""
    if node.type == "inline" and node.token:
        text = "".join(_inline(node.token.children or []))
        return one_line(_BOLD.sub(lambda match: "" if match["bold"] else match[0], text))
    if node.type == "fence":
        return (
            _quoted(node.content)
            if len(node.content) <= _EXAMPLE
            else f"(see line {_line(node)} of the rule file)"
        )
    parts = [text for child in node.children if (text := _text(child))]
    if node.type == "ordered_list":
        parts = [f"({number}) {part}" for number, part in enumerate(parts, 1)]
    if node.type in _LISTS:
        return "; ".join(part.rstrip(".;") for part in parts)
    if node.type == "list_item" and len(parts) > 1:
        return labelled(parts[0], " ".join(parts[1:])).removeprefix("[ ] ")
    return " ".join(parts).removeprefix("[ ] ")


def _inline(tokens: list[Token]) -> Iterator[str]:
    address = ""
    for token in tokens:
        if token.type == "code_inline":
            yield _quoted(token.content)
        elif token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        elif token.type == "link_close":
            yield address
        elif token.type.endswith("break"):
            yield " "
        elif token.type != "image":
            yield token.content


def _quoted(code: str) -> str:
    lines = [one_line(line) for line in code.splitlines() if line.strip()]
    return " ".join(f"`` {line} ``" if "`" in line else f"`{line}`" for line in lines)
