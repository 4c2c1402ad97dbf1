"""The files, symbols, services, packages and scripts that a text mentions.

A false mention links unrelated notes and makes a sound note look out of date, so whatever is
doubtful is left out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memory_app.text.names import (
    EXTENSIONS,
    FILE_NAMES,
    PLACEHOLDERS,
    PRODUCTS,
    RUNNER_COMMANDS,
    SERVICES,
    SOURCE_FOLDERS,
)
from memory_app.text.terms import STOP_WORDS

Kind = Literal["file", "symbol", "service", "package", "script"]


@dataclass(frozen=True, slots=True)
class Mention:
    kind: Kind
    #: The same for every spelling. A file's is its path, which may start below the repository's
    #: root; a script's is its runner and name, such as "npm build" or "make test".
    key: str
    #: As written, less backticks, a call's brackets and a line number.
    text: str


_URL = re.compile(r"\b[a-z]{2,20}://[^\s`]+|\bwww\.[^\s`]+|\b[\w.+-]{1,64}@[a-z][\w-]*\.[^\s`]+")
# From "e.g." to the end of its bracket or sentence.
_EXAMPLE = re.compile(
    r"(?:\be\.g\b\.?|\b(?:for (?:example|instance)|such as)\b|\bexamples?:|\blike(?= `))"
    r"(?:`[^`]*`|[^`).;—\n]|\.(?=\S))*",
    re.IGNORECASE,
)
_PIECE = re.compile(r"`(?P<code>[^`\n]+)`|[^\s`\u3000-\u9fff\uff00-\uffef]+")
_SCRIPT = re.compile(
    r"\b(?P<text>(?:npm|pnpm|yarn|bun) run (?P<run>\w[\w:-]*))"
    r"|`(?P<short>(?P<runner>pnpm|yarn|npm(?= (?:test|start)\b)|make|just) (?P<name>\w[\w:-]*))"
    r"(?=[` ])"
)
_NAME = r"(?:@[a-z][\w.-]*/)?[A-Za-z][\w-]*(?:\.[\w-]+)*"
_PACKAGES = [
    re.compile(pattern)
    for pattern in (
        rf"\b(?:pip3? install|(?:npm|pnpm) (?:install|i)|(?:pnpm|yarn|uv|poetry|cargo|bun) add)"
        rf"(?: -[DgU]| --dev| --save-dev)? ({_NAME})(?=[`@=<>\[]|\.?$)",
        r"(?<![\w/])(@(?!ts-)[a-z][\w.-]*/[a-z][\w-]*)",
        rf"`({_NAME})` (?:package|library|crate|gem|dependency)\b",
        rf"\b(?:package|library|crate|gem|dependency) `({_NAME})`",
        rf"(?<![\w./@-])({_NAME})(?:==|>=|~=|@\^?)\d+\.\d",
    )
]
_OWN_SERVICE = re.compile(
    r"\b(?:[Tt]he|[Oo]ur) `?([\w-]+`? service)\b|(?<![\w/.-])([a-z][a-z-]*-service)(?![\w/-]|\.\w)"
)
_VAGUE = STOP_WORDS | {"new", "old", "whole", "entire", "external", "right", "wrong", "running"}
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)*/?")
_DOMAIN = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|internal|local)/")
_LINE = re.compile(r"(?::\d+){1,2}$|#L\d+(?:-L?\d+)?$|::[\w:]+$")
_SYMBOL = re.compile(
    r"@?(?P<name>[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*)(?P<call>\(.*\))?", re.ASCII
)
_JOINED = re.compile(r"[A-Za-z\d]_[A-Za-z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_JOINED_IN_PROSE = re.compile(r"[A-Za-z\d]_[A-Za-z]|^[a-z]{2,}[A-Z][a-z]|^(?:[A-Z][a-z]+){2,}$")
_LONGEST = 200


def mentions(text: str) -> list[Mention]:
    """One mention of each thing, as it was first written."""
    text = _EXAMPLE.sub(" ", _URL.sub(" ", text)).replace("](", "] (")
    found: dict[str, Mention] = {}
    for mention in (*_scripts(text), *_packages(text), *_own_services(text), *_names(text)):
        if len(mention.text) <= _LONGEST and not PLACEHOLDERS.search(mention.text):
            found.setdefault(mention.key, mention)
    return list(found.values())


def entity_key(name: str) -> str:
    """The key of the thing that a person means by a name typed into a filter."""
    # A script's key is no command until it has its "run" back.
    command = re.sub(r"^npm (?!run )", "npm run ", name.strip(" `"))
    found = mentions(f"`{command}`")
    whole = [m for m in found if m.kind in ("file", "script") or _fold(m.text) == _fold(name)]
    return whole[0].key if whole else SERVICES.get(_fold(name), _fold(name))


def _fold(name: str) -> str:
    return re.sub(r"[\s_`()-]", "", name).replace("::", ".").casefold()


def _scripts(text: str) -> Iterator[Mention]:
    for match in _SCRIPT.finditer(text):
        name = (match["run"] or match["name"]).rstrip(":")
        runner = match["runner"] if match["runner"] in ("make", "just") else "npm"
        built_in = runner == "npm" and not match["run"] and name in RUNNER_COMMANDS
        if not built_in and name not in STOP_WORDS - {"all"}:
            yield Mention("script", f"{runner} {name}", match["text"] or match["short"])


def _packages(text: str) -> Iterator[Mention]:
    for pattern in _PACKAGES:
        for name in pattern.findall(text):
            if name not in STOP_WORDS and not _file(name, in_code=True):
                yield Mention("package", SERVICES.get(_fold(name), _fold(name)), name)


def _own_services(text: str) -> Iterator[Mention]:
    for match in _OWN_SERVICE.finditer(text):
        name = (match[1] or match[2]).replace("`", "")
        if name[: -len(" service")].lower() not in {*_VAGUE, "self", "micro"}:
            yield Mention("service", _fold(name), name)


def _names(text: str) -> Iterator[Mention]:
    for piece in _PIECE.finditer(text):
        code = piece["code"]
        if code and (mention := _named(code, in_code=True)):
            yield mention
            continue
        for word in (code or piece[0]).split():
            mention = _named(_unpunctuated(word), in_code=False)
            # The words of a snippet are mostly its own variables.
            if mention and not (code and mention.kind == "symbol"):
                yield mention


def _unpunctuated(word: str) -> str:
    word = word.lstrip("(\"'“‘").rstrip(".,;:!?\"'”’").removesuffix("'s").removesuffix("’s")
    return word.removesuffix(")") if word.count(")") > word.count("(") else word


def _named(word: str, *, in_code: bool) -> Mention | None:
    if len(word) > _LONGEST or word.lower() in PRODUCTS:
        return None
    if service := SERVICES.get(word.lower()):
        return Mention("service", service, word)
    return _file(word, in_code=in_code) or _symbol(word, in_code=in_code)


def _file(word: str, *, in_code: bool) -> Mention | None:
    written = _LINE.sub("", word)
    path = written.replace("\\", "/").removeprefix("./")
    if not _PATH.fullmatch(path) or ".." in path or _DOMAIN.match(path) or path[0] == "-":
        return None
    *folders, name = path.split("/")
    stem, _, extension = name.rpartition(".")
    if name in FILE_NAMES:
        is_file = True
    elif extension in EXTENSIONS and stem:
        # ".test.ts" and "_test.go" are endings, and "React/Next.js" is a choice.
        is_ending = not folders and re.fullmatch(r"\.(?:test|spec|d)|_(?:test|spec)", stem)
        is_file = not is_ending and (name.lower() not in PRODUCTS or path.islower())
    else:
        is_file = bool(folders) and (not name or (in_code and folders[0] in SOURCE_FOLDERS))
    return Mention("file", path.rstrip("/"), written) if is_file else None


def _symbol(word: str, *, in_code: bool) -> Mention | None:
    match = _SYMBOL.fullmatch(word)
    if not match or match["name"].endswith("_") or _DOMAIN.match(f"{word}/"):
        return None
    name = match["name"]
    if in_code:
        looks_like_code = match["call"] or _JOINED.search(name)
    else:
        looks_like_code = match["call"] == "()" or _JOINED_IN_PROSE.search(name)
    is_ending = name.rpartition(".")[2] in EXTENSIONS and "." in name and not match["call"]
    return Mention("symbol", _fold(name), name) if looks_like_code and not is_ending else None
