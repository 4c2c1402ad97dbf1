"""Whether the symbols, scripts and packages that notes name are still there."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from memory_app.client.checking.history import History, Hunk
from memory_app.common.missing import Missing, Sought

_PROSE = ["*.md", "*.mdc", "*.mdx", "*.rst", "*.txt", "*.adoc", ".cursorrules", "CHANGE*", "NEWS*"]
_GENERATED = ["*.lock", "*-lock.*", "*.min.js", "*.map", "*.snap", "*.patch"]
_MANIFESTS = [
    "package.json",
    "pyproject.toml",
    "requirements*.txt",
    "requirements*.in",
    "requirements/*",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "environment.y*ml",
    "Cargo.toml",
    "go.mod",
    "Gemfile",
    "*.gemspec",
    "composer.json",
]
_COMMENT = re.compile(r"(?:^|\s)(?:#(?:\s|$)|//|/\*|--\s|<!--).*|^\s*\*\s.*")
_DEFINITION = re.compile(
    r"\b(?:def|class|function\*?|func|fn|fun|const|let|var|val|type|interface|struct|enum|trait"
    r"|module|record|define|table|TABLE)\s+(?:\([^)]*\)\s*|self\.)?(\w+)"
    r"|^\s*(?:export |self\.|this\.|pub )?[\"']?(\w+)[\"']?\??\s*(?::(?!:)|=(?!=))"
    r"|^\s*(?!(?:if|for|while|switch|return|else|await|new)\b)(?:[\w<>\[\],*&?]+\s+){0,6}\*?(\w+)"
    r"\([^()]*\)[^(){};=]*\{"
    r"|[\"'.${]([A-Z][A-Z\d]*_[A-Z\d_]+)\b"  # an environment variable, which is only ever read
)
_LONGEST_LINE = 2000  # anything longer is generated
_AT_ONCE = 500
_MOST_RENAMES = 3


@dataclass(frozen=True)
class NameKind:
    """Where one kind of name lives."""

    files: list[str]
    uses: Callable[[str], Iterable[str]]
    defines: Callable[[str], Iterable[str]]
    spelling: Callable[[str], str] = str


def _anywhere(names: list[str], magic: str = "glob") -> list[str]:
    return [f":({magic})**/{name}" for name in names]


def _words(line: str) -> list[str]:
    return re.findall(r"\w+", _COMMENT.sub("", line))


def _definitions(line: str) -> list[str]:
    if len(line) > _LONGEST_LINE:
        return []
    return ["".join(groups) for groups in _DEFINITION.findall(_COMMENT.sub("", line))]


def _json_keys(line: str) -> list[str]:
    return re.findall(r'"([^"]+)"\s*:', line)


def _targets(line: str) -> list[str]:
    rule = re.match(r"([^\s:=#][^:=#]*):(?!:*=)", line)
    return rule[1].split() if rule else []


def _recipes(line: str) -> list[str]:
    return re.findall(r"^(?:alias |@)?([\w-]+)(?:[^:]*:(?!=)|(?= :=))", line)


def _package(name: str) -> str:
    return re.sub(r"[_.]", "-", name.lower())


def _packages(line: str) -> list[str]:
    return [_package(name) for name in re.findall(r"@?\w[\w./-]*", _COMMENT.sub("", line))]


HABITATS = {
    "symbol": NameKind(
        [".", *_anywhere(_PROSE + _GENERATED, "exclude,glob")], _words, _definitions
    ),
    "npm": NameKind(_anywhere(["package.json"]), _json_keys, _json_keys),
    "make": NameKind(_anywhere(["*[Mm]akefile", "*.mk"]), _targets, _targets),
    "just": NameKind(_anywhere(["*[Jj]ustfile", "*.just"]), _recipes, _recipes),
    "package": NameKind(_anywhere(_MANIFESTS), _packages, _packages, _package),
}


def present(history: History, kind: str, names: Collection[str]) -> set[str]:
    if not names:
        return set()
    habitat = HABITATS[kind]
    used = {name for line in history.lines(habitat.files) for name in habitat.uses(line)}
    return {name for name in names if habitat.spelling(name) in used}


def fates_of(
    history: History, kind: str, absent: Collection[str], renames: int = 0
) -> list[Missing]:
    """Those that the repository once defined. A library's function that it only called is none."""
    found = list(_removals(history, kind, absent))
    new_names = {gone.renamed for gone in found if gone.renamed}
    final = {name: name for name in present(history, kind, new_names)}
    if renames < _MOST_RENAMES and (again := new_names - final.keys()):
        final |= {m.sought.name: m.renamed for m in fates_of(history, kind, again, renames + 1)}
    return [gone._replace(renamed=final.get(gone.renamed, "")) for gone in found]


def _removals(history: History, kind: str, absent: Collection[str]) -> Iterator[Missing]:
    habitat, names = HABITATS[kind], sorted(absent)
    for start in range(0, len(names), _AT_ONCE):
        batch = names[start : start + _AT_ONCE]
        waiting = set(batch)
        for hunk in history.hunks(habitat.files, batch if kind == "symbol" else ()):
            defined = {name: line for line in hunk.removed for name in habitat.defines(line)}
            for name in [name for name in waiting if habitat.spelling(name) in defined]:
                waiting.remove(name)
                # Another package in its place is a different thing, not a new name.
                new = "" if kind == "package" else _new_name(habitat, hunk, name, defined[name])
                yield Missing(Sought(kind, name), new, hunk.file)


def _new_name(habitat: NameKind, hunk: Hunk, old: str, definition: str) -> str:
    """The name that turns the definition into an added line, provided that its body stays."""
    added, body = [_bare(line) for line in hunk.added], _below(hunk.removed, definition)
    known = {name for line in hunk.removed for name in habitat.defines(line)}
    spelled = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    for line in hunk.added:
        for new in set(habitat.defines(line)) - known:
            renamed = [_bare(new.join(spelled.split(text))) for text in (definition, *body)]
            if renamed[0] == _bare(line) and 2 * sum(t in added for t in renamed) > len(renamed):
                return new
    return ""


def _below(lines: list[str], definition: str) -> list[str]:
    """The lines after a definition that are indented further."""
    later = filter(str.strip, lines[lines.index(definition) + 1 :])
    return list(takewhile(lambda line: _indent(line) > _indent(definition), later))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _bare(line: str) -> str:
    return line.strip().rstrip(",")
