"""Read the rule files of coding agents as separate statements, each with its scope and line."""

import re
import textwrap
from dataclasses import dataclass

from memory_app.rule_files.context import labelled, says_nothing, shortened
from memory_app.rule_files.markdown import Passage, passages
from memory_app.rule_files.scope import Scope, scope_of
from memory_app.transcripts.served import BLOCK_BEGIN, BLOCK_END, NOTE_BULLET

MOST_CHARACTERS = 500_000
MOST_LINES = 10_000
LONGEST_STATEMENT = 2_000
_LONGEST_CONTEXT = 1_000

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?=\s*[\w-]+:|#).*?\n)?---[ \t]*$", re.S | re.M)
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n(?:[ \t-].*)?$)*)", re.M)
_OUR_FRAME = ("> ", "# Team memory:", "## Notes: ", "## Handoff")
_MEMORY_TYPE = re.compile(r"^\s*type:\s*[\"']?(user|feedback|project|reference)\b", re.M)


@dataclass(frozen=True)
class RuleFileLine:
    statement: str  # it begins with the headings, tags and lead-in that it stands under
    heading: str
    paths: tuple[str, ...]
    file: str
    line: int
    is_manual: bool = False  # agents are not given it unless someone asks for it


def parse_rules(path: str, text: str, project: str = "") -> list[RuleFileLine]:
    """Split a file into rules. `path` counts from the repository's root and sets their scope.

    A title that is only the `project`'s name is left out of the statements.
    Raises ValueError, naming the file and the cause, when the file cannot be read as rules.
    """
    if len(text) > MOST_CHARACTERS or len(text.splitlines()) > MOST_LINES:
        raise ValueError(
            f"{path}: a rule file holds at most {MOST_CHARACTERS:,} characters "
            f"and {MOST_LINES:,} lines."
        )
    if "\0" in text:
        raise ValueError(f"{path} holds NUL characters, so it is not UTF-8 text.")
    file = path.replace("\\", "/").removeprefix("./")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).replace("\u00a0", " ")
    front, body = _split_front_matter(text)
    fields = {key.lower(): value.strip() for key, value in _FIELD.findall(front)}
    found = passages(without_our_block(body))
    if _MEMORY_TYPE.search(front):
        return _one_memory(file, fields, found)
    try:
        scope = scope_of(file, fields)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    occasion = _occasion(file, fields) if scope.is_manual else ""
    return [
        RuleFileLine(
            statement, " > ".join(passage.chain), scope.paths, file, passage.line, scope.is_manual
        )
        for passage in found
        for statement in _statements(passage, scope, [occasion, *passage.chain], project)
    ]


def _occasion(file: str, fields: dict[str, str]) -> str:
    description = " ".join(fields.get("description", "").lstrip("|>-").split()).strip("\"'")
    return f"Only for this ({description})" if description else f"Only when asked to follow {file}"


def _statements(passage: Passage, scope: Scope, above: list[str], project: str) -> list[str]:
    """Each piece of a long passage has the whole context."""
    labels = [a for a in above if not says_nothing(a) and a.casefold() != project.casefold()]
    context = " > ".join(label.rstrip(":： ") for label in labels)
    if not says_nothing(passage.lead_in):
        context = labelled(context, passage.lead_in) if context else passage.lead_in
    before = labelled(shortened(context, _LONGEST_CONTEXT), "") if context else ""
    excluded = ", ".join(f"`{glob}`" for glob in scope.excluded)
    after = f" (except in {excluded[:500]})" if excluded else ""
    pieces = _fitted(passage.text, LONGEST_STATEMENT - len(before) - len(after))
    return [before + piece + after for piece in pieces]


def memory_type(text: str) -> str:
    """For a file of Claude Code's auto-memory: user, feedback, project or reference. Else ""."""
    front, _ = _split_front_matter(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    match = _MEMORY_TYPE.search(front)
    return match[1] if match else ""


def _split_front_matter(text: str) -> tuple[str, str]:
    """The body keeps its line numbers."""
    if match := _FRONT_MATTER.match(text):
        return match[1] or "", "\n" * match[0].count("\n") + text[match.end() :]
    return "", text


def without_our_block(text: str) -> str:
    """Served memory must not come back as a rule, even if someone deleted one of the markers."""
    lines = text.split("\n")
    begin = None
    for number, line in enumerate(lines):
        if line.strip() == BLOCK_BEGIN:
            begin = number
        elif line.strip() == BLOCK_END and begin is not None:
            lines[begin + 1 : number] = [""] * (number - begin - 1)
            begin = None
        elif NOTE_BULLET.match(line) or (begin is not None and line.startswith(_OUR_FRAME)):
            lines[number] = ""
    return "\n".join(lines)


def _one_memory(file: str, fields: dict[str, str], found: list[Passage]) -> list[RuleFileLine]:
    """A file of Claude Code's auto-memory is one note, with its "Why" and "How to apply"."""
    name, description = (fields.get(key, "").strip("\"'") for key in ("name", "description"))
    found = found or passages(description)
    parts = [part for p in found for part in _statements(p, Scope(), list(p.chain), name)]
    text = " ".join(part if part.endswith(tuple(".!?。")) else f"{part}." for part in parts)
    pieces = _fitted(text, LONGEST_STATEMENT) if found else []
    return [RuleFileLine(piece, name, (), file, found[0].line) for piece in pieces]


def _fitted(text: str, limit: int) -> list[str]:
    """Cut an overlong passage between sentences, so that none of it is lost."""
    pieces = [""]
    for sentence in re.split(r"(?<=[.!?;。]) ", text) if len(text) > limit else [text]:
        for part in textwrap.wrap(sentence, limit) if len(sentence) > limit else [sentence]:
            if pieces[-1] and len(pieces[-1]) + len(part) >= limit:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {part}".lstrip()
    return pieces
