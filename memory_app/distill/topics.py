"""Suggest a topic, `area/subject`, for a statement."""

import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise
from pathlib import PurePosixPath

from memory_app.text.strings import without_accents

SUBJECT_WORDS = 2
NAME_PARTS = 3
SUBJECT_CHARACTERS = 32

# On a tie the earlier area wins, so the narrower ones come first.
_AREAS = {
    "testing": r"tests?|testing|pytest|jest|vitest|e2e|fixtures?|mock\w*|coverage|playwright|flaky",
    "security": r"auth|authenti\w+|authori[sz]\w+|oauth|secrets?|passwords?|credentials?|login|"
    r"permissions?|csrf|pii|encrypt\w*|jwt|ssh",
    "releases": r"releas\w+|publish\w*|changelog|changesets?|semver",
    "deployment": r"deploy\w*|staging|prod|production|kubernetes|k8s|helm|terraform|rollbacks?",
    "ci": r"ci|pipelines?|github actions|jenkins",
    "git": r"git|commit\w*|branch\w*|rebas\w+|merg\w+|push\w*|prs?|pull requests?|squash\w*",
    "database": r"databases?|db|migrations?|sql\w*|postgres\w*|mysql|schemas?|quer(?:y|ies)|orm|"
    r"redis|columns?",
    "dependencies": r"dependenc\w+|deps|npm|pnpm|yarn|bun|pip|uv|poetry|librar\w+|lockfiles?",
    "docs": r"docs?|document\w+|readmes?|docstrings?",
    "errors": r"errors?|exceptions?|panic\w*|crash\w*|retry|retries|throw\w*|raise",
    "logging": r"logs?|logging|logger|metrics?|tracing|telemetry|analytics",
    "api": r"apis?|endpoints?|routes?|graphql|grpc|webhooks?|handlers?|openapi",
    "ui": r"ui|css|components?|themes?|colou?rs?|buttons?|tailwind|react|icons?|frontend|modals?",
    "style": r"lint\w*|format\w*|prettier|ruff|eslint|naming|camelcase|snake_case|comments?|"
    r"imports?|tabs|indent\w*|emojis?|type hints?",
    "build": r"build\w*|compil\w+|makefile|bundl\w+|gradle|cargo|webpack|vite|generated",
    "environment": r"env|environment|docker|ports?|venv|virtualenv|install\w*|vpn|locally",
    "config": r"config\w*|settings?|flags?",
    "structure": r"folders?|director(?:y|ies)|modules?|packages?|layers?|repo|repository",
}
# A part of a name, as in "git-crypt", says nothing of the area.
_AREA_PATTERNS = {
    area: re.compile(rf"(?<![\w-])(?:{words})(?![\w-])") for area, words in _AREAS.items()
}
_AREA_OF_KIND = {
    "environment": "environment",
    "workaround": "workarounds",
    "incident": "incidents",
    "decision": "decisions",
    "rejected": "decisions",
    "commitment": "commitments",
    "invariant": "conventions",
}
_CONTAINER_FOLDERS = {"src", "lib", "app", "apps", "packages", "pkg", "internal"}
_EMPTY_WORDS = re.compile(
    r"a|about|after|all|also|always|an|and|any|anything|are|as|at|avoid|be|because|been|before|"
    r"but|by|can|cannot|did|do|does|dont|doesnt|each|ever|every|everything|for|from|get|go|goes|"
    r"has|have|here|i|if|in|instead|into|is|isnt|it|its|just|keep|let|lets|make|must|my|need|needs|"
    r"never|no|not|now|of|on|only|or|other|our|please|prefer|rather|run|should|so|sure|than|that|"
    r"the|their|them|then|there|these|they|this|through|to|under|until|us|use|used|uses|using|"
    r"agreed|decided|going|temporarily|tried|workaround|want|was|we|were|when|whenever|where|"
    r"which|will|with|without|would|you|your"
)
# These tell two statements apart, but make a poor name for either.
_DULL_WORDS = re.compile(
    r"(?:add|allow|ask|belong|call|change|check|come|edit|ensure|follow|give|include|keep|like|"
    r"live|mean|own|put|remove|require|return|run|say|set|show|skip|stay|stick|store|switch|take|"
    r"touch|update|work|write)s?|\w{3,}(?<!e)ed|\w{4,}ly|running|being|arent|cant|wont|shouldnt|"
    r"thats|theres|weve|already|again|still|even|more|most|some|one|once|new|same|such|both|else|"
    r"first|fine|good|better|what|how|why|who|those|via|over|out|off|up|while|unless|inside|"
    r"outside|between|could|may|might|me|things?|stuff|way|files?|code|repo|repository|project|"
    r"am|think|mind|least|certain|important|note|makes|got|said|itself|another|theyre|well|"
    r"https?|codebase|anywhere|everywhere|nothing|something|\d+"
)
# With no grammar to hand, a verb is known by the word before it.
_BEFORE_VERB = {"always", "never", "dont", "should", "shouldnt", "must", "can", "we", "you"}
_TOKEN = re.compile(r"[A-Za-z0-9](?:[\w./-]*[A-Za-z0-9])?|[,;:.(]", re.ASCII)
_NAME = re.compile(r".*(?:[a-z][A-Z]|[_./-]).*")


def suggest_topic(statement: str, kind: str, paths: Sequence[str] = ()) -> str:
    """A narrow slug in ASCII. The headings before an adopted rule help to name only its area."""
    nearest = statement.rpartition(" > ")[2]
    area = _area(_fold(nearest).lower(), kind, paths)
    line = nearest.partition(": ")[2] or nearest
    words = _subject(line, area) or content_words(line)[:SUBJECT_WORDS]
    subject = "-".join(dict.fromkeys(words))[:SUBJECT_CHARACTERS].strip("-")
    # Statements in other scripts leave no letters, and must not all share one topic.
    return f"{area}/{subject or sha256(statement.encode(errors='replace')).hexdigest()[:8]}"


def _subject(statement: str, area: str) -> list[str]:
    """The first name or compound noun, such as "request id", or else the first lone nouns."""
    phrases = _noun_phrases(statement, area)
    for phrase in phrases:
        if name := next(filter(_NAME.fullmatch, phrase), None):
            return re.findall(r"[a-z0-9]+", name.lower())[-NAME_PARTS:]
        if len(phrase) > 1:
            return content_words(" ".join(phrase))[-SUBJECT_WORDS:]
    return content_words(" ".join(word for (word,) in phrases))[:SUBJECT_WORDS]


def _noun_phrases(statement: str, area: str) -> list[list[str]]:
    phrases: list[list[str]] = [[]]
    for before, token in pairwise(["", *_TOKEN.findall(_fold(statement))]):
        word = token.lower()
        if before.lower() in _BEFORE_VERB or not content_words(word) or _DULL_WORDS.fullmatch(word):
            phrases.append([])
        elif not area.startswith(word.removesuffix("s")):
            phrases[-1].append(token)
    return [phrase for phrase in phrases if phrase]


def content_words(text: str) -> list[str]:
    """The words of the text that say what it is about, in lower-case ASCII."""
    words = re.findall(r"[a-z0-9]+", _fold(text).lower())
    return [word for word in words if len(word) > 1 and not _EMPTY_WORDS.fullmatch(word)]


def _fold(text: str) -> str:
    return without_accents(text.replace("ß", "ss")).replace("'", "").replace("’", "")


def _area(text: str, kind: str, paths: Sequence[str]) -> str:
    if kind == "handoff":
        return "handoff"
    hits = {area: len(pattern.findall(text)) for area, pattern in _AREA_PATTERNS.items()}
    best = max(hits, key=hits.__getitem__)
    if hits[best]:
        return best
    return _folder(paths) or _AREA_OF_KIND.get(kind, "general")


def _folder(paths: Sequence[str]) -> str:
    folders = (part.lower() for path in paths for part in PurePosixPath(path).parts[:-1])
    named = (name for name in folders if re.fullmatch(r"[a-z][a-z0-9]{1,23}", name))
    return next((name for name in named if name not in _CONTAINER_FOLDERS), "")
