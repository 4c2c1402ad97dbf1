"""Cut Markdown into passages that each state one thing and can be read alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from memory_app.rule_files.context import (
    continues,
    in_context,
    is_instruction,
    is_procedure,
    labelled,
)
from memory_app.text.strings import estimate_tokens, one_line

# Emphasis would eat the marks of `__tests__` and `src/**/*.py`, and HTML those of `List<T>`.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("emphasis")
_BOLD = re.compile(r"(`+).*?\1|(?P<bold>(?<![/*])\*\*(?![/*]))")
_COMMENT = re.compile(r"`[^`\n]*`|(?P<comment><!--.*?(?:-->|\Z))", re.DOTALL)
_TAG_LINE = re.compile(r"^[ \t]*</?[A-Za-z][^<>\n]*>[ \t]*$", re.MULTILINE)
_LIST_MARK = re.compile(r"^([ \t]*)[•·▪◦][ \t]+", re.MULTILINE)
# An import, a link that Git checked out as its target's name, a stock preamble, or no words.
_NO_RULE = re.compile(r"(?:@\S+ ?)+|[\w./-]+\.md|This file provides guidance to [^,]{0,99}|[\W_]*")
_LAST_SENTENCE = re.compile(r"(.*(?:(?<!e\.g)(?<!i\.e)[.!?] |。))([A-Z\u4e00-\u9fff][^`]*)")
_ANNOUNCES = re.compile(
    r"\b(?:the following|these)\b[^.]{0,40}\.?$|^\W*(?:never|do not|don.t|avoid)\W*$", re.IGNORECASE
)
_SHELLS = {"sh", "bash", "shell", "zsh", "console", "powershell"}
_LISTS = {"bullet_list", "ordered_list"}
_CODE = {"fence", "code_block"}
# Up to this many characters, a rule stays in one piece with its steps or its example.
_WHOLE = 700
_EXAMPLE = 300


@dataclass(frozen=True)
class Passage:
    text: str
    heading: str
    line: int


def passages(markdown: str) -> list[Passage]:
    markdown = _COMMENT.sub(_blank_comment, markdown)
    markdown = _LIST_MARK.sub(r"\1- ", _TAG_LINE.sub("", markdown))
    return [
        passage
        for headings, line, blocks in _sections(Node(_MARKDOWN.parse(markdown)))
        for passage in _read_section(headings, line, blocks)
    ]


def _read_section(headings: list[str], heading_line: int, blocks: list[Node]) -> list[Passage]:
    heading = headings[-1] if headings else ""
    # "Changelog > Format" says more than "Format". The outermost is usually the file's title.
    trail = " > ".join(headings[1:] or headings)
    found = [Passage(heading, trail, heading_line)] if is_instruction(heading) else []
    for text, lead_in, line in _read(blocks, "", heading):
        if found and continues(text):
            found[-1] = replace(found[-1], text=f"{found[-1].text.rstrip('.')}. {text}")
        elif not _NO_RULE.fullmatch(text):
            found.append(Passage(in_context(text, lead_in, headings), trail, line))
    return found


def _blank_comment(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n") if match["comment"] else match[0]


def _sections(root: Node) -> Iterator[tuple[list[str], int, list[Node]]]:
    """Each run of blocks with the headings above it and the line of the nearest."""
    above: dict[str, str] = {}
    blocks: list[Node] = []
    line = 1
    for node in root.children:
        if node.type != "heading":
            blocks += node.children if node.type == "blockquote" else [node]
            continue
        yield list(above.values()), line, blocks
        above = {tag: text for tag, text in above.items() if tag < node.tag}
        above[node.tag] = re.sub(r"^\d+[.)] ", "", _text(node))
        blocks, line = [], _line(node)
    yield list(above.values()), line, blocks


def _read(blocks: Sequence[Node], outer: str, heading: str) -> Iterator[tuple[str, str, int]]:
    """Yield each statement with its lead-in and line."""
    lead_in = outer
    for node, following in zip(blocks, [*blocks[1:], None], strict=False):
        if node.type == "paragraph" and following and _introduces(node, following):
            match = _LAST_SENTENCE.fullmatch(text := _text(node))
            if match and following.type not in _CODE:
                yield match[1].strip(), outer, _line(node)
                text = match[2]
            lead_in = labelled(outer, text) if outer else text
            continue
        if node.type in _LISTS:
            yield from _read_list(node, lead_in, heading)
        elif node.type == "table":
            yield from ((text, lead_in or heading, line) for text, line in _rows(node))
        elif node.type in _CODE:
            yield from _read_code(node, lead_in, heading)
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
    steps = node.type == "ordered_list" and is_procedure(lead_in or heading)
    names = all(estimate_tokens(_text(item)) <= 5 for item in node.children)
    if len(whole) <= _WHOLE and (steps or (names and lead_in)):
        yield whole, lead_in or heading, _line(node)
        return
    for item in node.children:
        text = _text(item)
        if len(text) <= _WHOLE or len(item.children) == 1:
            yield text, lead_in or (heading if steps else ""), _line(item)
        else:
            yield from _read(item.children, lead_in, heading)


def _read_code(node: Node, lead_in: str, heading: str) -> Iterator[tuple[str, str, int]]:
    if node.type == "fence" and node.info.strip() in _SHELLS and "#" in node.content:
        yield from ((text, lead_in, line) for text, line in _commands(node))
    elif lead_in or len(node.content) <= _EXAMPLE:
        yield _text(node), lead_in or heading, _line(node)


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
    if node.type in _CODE:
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
