"""What code can check about a draft, whichever distiller wrote it (law 3)."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace

from memory_app.distill.drafts import Chunk, Draft
from memory_app.distill.negation import reverses
from memory_app.transcripts.events import PERSONS_TOOLS, Event, Role

logger = logging.getLogger(__name__)

# Tools and the assistant can show how things are. Only a person can say how they ought to be.
_OBSERVED_KINDS = frozenset({"environment", "rejected", "incident"})
_SPEAKS_FOR_PEOPLE = re.compile(
    r"\b(?:always|from now on|(?:team|project|new) (?:rule|policy)|agents? (?:must|should|may)"
    r"|(?:user|team|lead|developer) (?:wants|said|says|prefers|decided|asked|requires|allows))\b"
    r"|^never\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"`[^`]*`")
_TOKEN = re.compile(r"[\w@./-]+")
_FILE_ENDING = re.compile(
    r"\w\.(?:py|[cm]?[jt]sx?|json|md|toml|ya?ml|go|rs|rb|java|kt|swift|cs|cpp|php|sh|sql|s?css"
    r"|html|vue|txt|lock|cfg|ini|env|xml|proto|tf)$"
)
_PRODUCT_NAME = re.compile(r"[A-Z]\w+\.js")  # Node.js is no file
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")


class _Unfounded(Exception):
    """The message names the check that failed, and none of the session's text."""


def verified(drafts: Iterable[Draft], chunk: Chunk) -> list[Draft]:
    """Keep the drafts that the session bears out, each with its quote exactly as it was written."""
    kept = []
    for draft in drafts:
        try:
            kept.append(_checked(draft, chunk))
        except _Unfounded as fault:
            logger.info("Dropped a draft: %s.", fault)
    return kept


def speaker(event: Event) -> Role:
    """Whose words `event.text` is. Answers to the agent's questions are a person's too."""
    return "human" if event.tool in PERSONS_TOOLS else event.role


def _checked(draft: Draft, chunk: Chunk) -> Draft:
    if not draft.statement.strip():
        raise _Unfounded("it has no statement")
    role, found = _find_quote(draft, chunk)
    if role != "human":
        _check_observation(draft)
    elif draft.operation != "retire" and reverses(draft.statement, _with_lead_in(found)):
        raise _Unfounded("it reverses its quote")
    _check_paths(draft, chunk, _target_statement(draft, chunk))
    return replace(draft, quote=found[0], explicit=draft.explicit and role == "human")


def _find_quote(draft: Draft, chunk: Chunk) -> tuple[Role, re.Match[str]]:
    """Models rewrap lines and straighten quotation marks; any other difference is a misquote."""
    if not any(character.isalnum() for character in draft.quote):
        raise _Unfounded("it has no quote")
    words = [re.escape(word) for word in draft.quote.translate(_TYPOGRAPHY).split()]
    pattern = re.compile(r"\s+".join(words).replace("'", "['‘’]").replace('"', '["“”]'))
    for event in (event for event in chunk.events if event.id == draft.event_id):
        if found := pattern.search(event.text):
            return speaker(event), found
        if found := pattern.search(event.command):
            return "assistant", found
    raise _Unfounded("its quote is not in the event that it names")


def _with_lead_in(found: re.Match[str]) -> str:
    """The quote from the start of its clause, so that it cannot leave a "never" behind."""
    before = found.string[max(0, found.start() - 40) : found.start()]
    return re.split(r"[,;:!?.]\s|\n", before)[-1] + found[0]


def _check_observation(draft: Draft) -> None:
    if (
        draft.kind not in _OBSERVED_KINDS
        or draft.operation != "add"
        or _SPEAKS_FOR_PEOPLE.search(_CODE.sub("code", draft.statement))
    ):
        raise _Unfounded("it needs a person's words, and quotes a tool or the assistant")


def _target_statement(draft: Draft, chunk: Chunk) -> str:
    if draft.operation == "add":
        if draft.target_id:
            raise _Unfounded("it adds a note, yet names one to change")
        return ""
    turns = [event.text for event in chunk.events if speaker(event) == "human"]
    for text in (draft.quote, draft.statement, *turns):
        for known in chunk.nearest(text):
            if known.id == draft.target_id and not known.rejected:
                return known.statement
    raise _Unfounded("the note that it would change is not among the nearest")


def _check_paths(draft: Draft, chunk: Chunk, target_statement: str) -> None:
    """An invented scope costs the whole draft, since without it the note would apply everywhere."""
    named = _paths_in(f"{draft.statement} {draft.reason}")
    for glob in draft.paths:
        if glob.startswith(("/", "~")) or ".." in glob.split("/"):
            raise _Unfounded("its scope lies outside the repository")
        named += re.split(r"[*?{,}]", glob)
    if not named:
        return
    events = (*chunk.earlier, *chunk.events)
    texts = [text for event in events for text in (event.text, event.command, *event.paths)]
    seen = "\n".join([target_statement, *texts]).replace("\\", "/").lower()
    if any(path.strip("./").lower() not in seen for path in named):
        raise _Unfounded("it names a path that the session does not")


def _paths_in(text: str) -> list[str]:
    tokens = (token.rstrip(".") for token in _TOKEN.findall(text))
    return [
        token
        for token in tokens
        if not _PRODUCT_NAME.fullmatch(token)
        and (_FILE_ENDING.search(token) or token.endswith("/") or _is_code_path(token, text))
    ]


def _is_code_path(token: str, text: str) -> bool:
    """A slash alone makes no path ("and/or", "CI/CD") unless it is set as code."""
    return "/" in token and f"`{token}`" in text
