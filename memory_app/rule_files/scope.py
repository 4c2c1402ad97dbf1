"""Where a rule file applies, by its folder and by the front matter of the agent that reads it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath, PureWindowsPath

from memory_app.common.globs import clean_glob
from memory_app.common.rule_paths import is_rule_file

_GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")
_BRACKETS = re.compile(r"\\{1,2}(?P<escaped>[][*?(){}])|\[(?P<members>[^][/]+)\]")
AGENT_FOLDERS = {".claude", ".cursor", ".github", ".gemini", ".codex"}
_EVERYWHERE = {"**", "**/*"}
_MOST_MEMBERS = 10


@dataclass(frozen=True)
class Scope:
    paths: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # a note's scope cannot exclude, so these are put into words
    is_manual: bool = False  # its agent loads it only when it is mentioned, or fits the task


def scope_of(file: str, fields: dict[str, str]) -> Scope:
    """`fields` is the front matter, by lower-case key. Raises ValueError for a bad glob."""
    always = _bare(fields.get("alwaysapply", "")).lower() == "true"
    key = next((key for key in ("paths", "globs", "applyto") if fields.get(key)), "")
    listed = _listed(fields[key]) if key and not always else []
    folder = _folder(file)
    globs = [_translated(glob, key, folder) for glob in listed if not glob.startswith("!")]
    if not globs or _EVERYWHERE.intersection(globs):
        globs = [f"{folder}/**"] if folder else []
    name = file.lower().removesuffix(".txt")
    needs_globs = name.endswith(".instructions.md") or (name.endswith(".mdc") and not always)
    return Scope(
        paths=tuple(dict.fromkeys(map(clean_glob, globs))),
        excluded=tuple(glob[1:] for glob in listed if glob.startswith("!")),
        is_manual=needs_globs and not listed,
    )


def _bare(value: str) -> str:
    return re.sub(r"(?:^|\s)#.*", "", value).strip()


def _listed(value: str) -> list[str]:
    """Not read as YAML, because Cursor writes `globs: **/*.ts`, which YAML refuses."""
    value = _bare(value)
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (item.strip().removeprefix("- ").strip(" \"'") for item in _GLOB.findall(value))
    return [glob for glob in globs if glob not in ("", "null", "~", "|", ">", ">-")]


def _translated(glob: str, key: str, folder: str) -> str:
    """From the dialect of Claude Code (`paths`), Cursor (`globs`) or Copilot (`applyTo`)."""
    if key != "globs":  # Cursor documents no character classes, and `app/[id]` is common
        glob = _BRACKETS.sub(_spelled_out, glob)
    is_lone = "/" not in glob and glob != "**" and ("*" in glob or "?" in glob)
    if is_lone and key == "paths":
        return f"{folder}/**/{glob}" if folder else "**" if glob == "*" else glob
    if not folder:
        return f"/{glob}" if is_lone else glob
    return glob if glob.startswith(f"{folder}/") else f"{folder}/{glob}"


def _spelled_out(found: re.Match[str]) -> str:
    """`[ch]` as `{c,h}`. What our globs cannot say becomes `?`, which is a little wider."""
    if escaped := found["escaped"]:
        return escaped if escaped in "[]()" else "?"
    members = re.sub(r"(\w)-(\w)", _range, found["members"])
    is_plain = re.fullmatch(r"[\w-]+", members) and len(members) <= _MOST_MEMBERS
    return f"{{{','.join(dict.fromkeys(members))}}}" if is_plain else "?"


def _range(found: re.Match[str]) -> str:
    first, last = ord(found[1]), ord(found[2])
    return "".join(map(chr, range(first, min(last, first + _MOST_MEMBERS) + 1)))


def _folder(file: str) -> str:
    """A nested rule file speaks for its own folder. One from outside the repository has none."""
    names = PurePosixPath(file).parent.parts
    if not is_rule_file(file) or PureWindowsPath(file).anchor or {"~", ".."}.intersection(names):
        return ""
    depth = next((at for at, name in enumerate(names) if name in AGENT_FOLDERS), len(names))
    return "/".join(names[:depth])
