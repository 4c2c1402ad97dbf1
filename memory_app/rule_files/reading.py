"""Read the rule files of coding agents as separate statements, each with its scope and line."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import PurePosixPath, PureWindowsPath

from memory_app.common.globs import clean_glob
from memory_app.common.rule_paths import is_rule_file
from memory_app.rule_files.markdown import Passage, passages
from memory_app.transcripts.served import BLOCK_BEGIN, BLOCK_END, NOTE_BULLET

MOST_CHARACTERS = 500_000
MOST_LINES = 10_000
LONGEST_STATEMENT = 2_000

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?=\s*[\w-]+:|#).*?\n)?---[ \t]*$", re.S | re.M)
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n(?:[ \t-].*)?$)*)", re.M)
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")
_MEMORY_TYPE = re.compile(r"^\s*type:\s*[\"']?(user|feedback|project|reference)\b", re.M)
_AGENT_FOLDERS = {".claude", ".cursor", ".github", ".gemini", ".codex"}
_EVERYWHERE = {"*", "**", "**/*"}


@dataclass(frozen=True)
class Rule:
    statement: str
    heading: str
    paths: tuple[str, ...]
    file: str
    line: int


def parse_rules(path: str, text: str) -> list[Rule]:
    """Split a file into rules. `path` counts from the repository's root and sets their scope.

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
    paths: tuple[str, ...]
    if _MEMORY_TYPE.search(front):
        found, paths, excepted = _one_memory(fields, found), (), ""
    else:
        paths, excepted = _scope(file, fields)
    return [
        Rule(piece + excepted, passage.heading, paths, file, passage.line)
        for passage in found
        for piece in _fitted(passage.text, LONGEST_STATEMENT - len(excepted))
    ]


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
        elif NOTE_BULLET.match(line) or (begin is not None and line.startswith("> ")):
            lines[number] = ""
    return "\n".join(lines)


def _one_memory(fields: dict[str, str], found: list[Passage]) -> list[Passage]:
    """A file of Claude Code's auto-memory is one note, with its "Why" and "How to apply"."""
    name, description = (fields.get(key, "").strip("\"'") for key in ("name", "description"))
    found = found or passages(description)
    text = " ".join(p.text if p.text[-1] in ".!?。" else f"{p.text}." for p in found)
    return [Passage(text, name, found[0].line)] if found else []


def _scope(file: str, fields: dict[str, str]) -> tuple[tuple[str, ...], str]:
    """The globs that the rules cover, and words for the exclusions, which a scope cannot hold."""
    folder = _folder(file)
    listed = [] if fields.get("alwaysapply", "").lower() == "true" else _listed_globs(fields)
    excluded = ", ".join(f"`{glob[1:]}`" for glob in listed if glob.startswith("!"))
    globs = [glob for glob in listed if not glob.startswith("!")]
    if not globs or _EVERYWHERE.intersection(globs):
        globs = ["**"] if folder else []
    try:
        paths = dict.fromkeys(clean_glob(_under(folder, glob)) for glob in globs)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    return tuple(paths), f" (except in {excluded[:500]})" if excluded else ""


def _listed_globs(fields: dict[str, str]) -> list[str]:
    """Not read as YAML, because Cursor writes `globs: **/*.ts`, which YAML refuses."""
    value = fields.get("paths") or fields.get("globs") or fields.get("applyto") or ""
    value = re.sub(r"(?:^|\s)#.*", "", value).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (item.strip().removeprefix("- ").strip(" \"'") for item in _GLOB.findall(value))
    return [glob for glob in globs if glob not in ("", "null", "~", "|", ">", ">-")]


def _folder(file: str) -> str:
    """A nested rule file speaks for its own folder. One from outside the repository has none."""
    names = PurePosixPath(file).parent.parts
    if not is_rule_file(file) or PureWindowsPath(file).anchor or {"~", ".."}.intersection(names):
        return ""
    depth = next((at for at, name in enumerate(names) if name in _AGENT_FOLDERS), len(names))
    return "/".join(names[:depth])


def _under(folder: str, glob: str) -> str:
    if not folder or glob.startswith(f"{folder}/"):
        return glob
    return f"{folder}/{glob}" if "/" in glob or glob == "**" else f"{folder}/**/{glob}"


def _fitted(text: str, limit: int) -> list[str]:
    """Cut an overlong passage between sentences, so that none of it is lost."""
    pieces = [""]
    for sentence in re.split(r"(?<=[.!?;。]) ", text) if len(text) > limit else [text]:
        for part in textwrap.wrap(sentence, limit) if len(sentence) > limit else [sentence]:
            if pieces[-1] and len(pieces[-1]) + len(part) >= limit:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {part}".lstrip()
    return pieces
