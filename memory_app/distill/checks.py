"""What code can check about a draft, whichever distiller wrote it.

A draft is refused only on a fact: its quote is not there, no person said it, its note does not
exist, or its path leaves the repository. What code merely suspects becomes a warning on the card.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from memory_app.common.globs import clean_glob
from memory_app.distill.drafts import Chunk, Draft, Quote
from memory_app.judging.same_words import opposite_negation
from memory_app.transcripts.events import PERSONS_TOOLS, Event, Role

logger = logging.getLogger(__name__)

# Tools and the assistant can show how things are. Only a person can say how they ought to be.
_OBSERVED_KINDS = frozenset({"environment", "rejected", "incident"})
_AUTHOR_OF_COMMANDS: Role = "assistant"
_OBSERVED_SCORE = 0.5  # at most, so that a person's words rank higher
_TOKEN = re.compile(r"[\w@./-]+")
_FILE_ENDING = re.compile(
    r"\w\.(?:py|[cm]?[jt]sx?|json|md|toml|ya?ml|go|rs|rb|java|kt|swift|cs|cpp|php|sh|sql|s?css"
    r"|html|vue|txt|lock|cfg|ini|env|xml|proto|tf)$"
)
_PRODUCT_NAME = re.compile(r"[A-Z]\w+\.js")  # Node.js is no file
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")


class _Unfounded(Exception):
    """The message names the check that failed, and none of the session's text."""


@dataclass(frozen=True, slots=True)
class _Found:
    quote: Quote  # exactly as it was written
    role: Role


def verified(drafts: Iterable[Draft], chunk: Chunk) -> list[Draft]:
    """Keep the drafts that the session bears out, each with its quotes as they were written."""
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
    main, more = _quotes(draft, chunk)
    if main.role != "human":
        draft = _as_observation(draft)
    _check_target(draft)
    draft = replace(
        draft,
        quote=main.quote.text,
        event_id=main.quote.event_id,
        more_quotes=more,
        paths=_scope(draft),
    )
    if draft.operation != "retire" and opposite_negation(draft.statement, draft.quote):
        draft = _warned(draft, "The statement may say the opposite of its quote.")
    if unseen := ", ".join(dict.fromkeys(_unseen_paths(draft, chunk))):
        draft = _warned(draft, f"The session does not name {unseen}. Check the path.")
    return draft


def _warned(draft: Draft, warning: str) -> Draft:
    return replace(draft, warnings=tuple(dict.fromkeys([*draft.warnings, warning])))


def _quotes(draft: Draft, chunk: Chunk) -> tuple[_Found, tuple[Quote, ...]]:
    """The main quote is from a new event, since earlier ones were evidence when they were read."""
    everything = [*chunk.earlier, *chunk.events]
    quoted = [found for quote in draft.quotes if (found := _find(quote, everything))]
    new_ids = {event.id for event in chunk.events}
    new = [found for found in quoted if found.quote.event_id in new_ids]
    if not new:
        raise _Unfounded("its quote is not in the session")
    main = min(new, key=lambda found: found.role != "human")
    return main, tuple(found.quote for found in dict.fromkeys(quoted) if found != main)


def quote_pattern(quote: str) -> re.Pattern[str]:
    """Models rewrap lines, straighten quotation marks and capitalise; more is a misquote."""
    words = [re.escape(word) for word in quote.translate(_TYPOGRAPHY).split()]
    exact = r"\s+".join(words).replace("'", "['‘’]").replace('"', '["“”]')
    return re.compile(exact, re.IGNORECASE)


def _find(quote: Quote, events: Sequence[Event]) -> _Found | None:
    pattern = quote_pattern(quote.text)
    named = [event for event in events if event.id == quote.event_id]
    if found := next(_occurrences(pattern, named), None):
        return found
    # Models miscount events too. Words that occur only once leave no doubt which was meant.
    elsewhere = list(islice(_occurrences(pattern, events), 2))
    return elsewhere[0] if len(elsewhere) == 1 else None


def _occurrences(pattern: re.Pattern[str], events: Sequence[Event]) -> Iterator[_Found]:
    for event in events:
        for text, role in ((event.text, speaker(event)), (event.command, _AUTHOR_OF_COMMANDS)):
            found = pattern.search(text)
            # A mark alone quotes nothing, unless it is the whole reply, as a thumbs-up may be.
            if found and found[0] and (re.search(r"\w", found[0]) or found[0] == text.strip()):
                yield _Found(Quote(event.id, found[0]), role)


def _as_observation(draft: Draft) -> Draft:
    """What a tool or the assistant showed may be added, but changes nothing in memory."""
    if draft.kind not in _OBSERVED_KINDS or draft.operation == "retire":
        raise _Unfounded("it needs a person's words, and quotes a tool or the assistant")
    observed = replace(
        draft,
        operation="add",
        target_id="",
        explicit=False,
        guard={},
        repeated_correction=False,
        score=min(draft.score, _OBSERVED_SCORE),
    )
    return _warned(observed, "No person said this. It rests on a tool's or the agent's words.")


def _check_target(draft: Draft) -> None:
    shown = {relation.known.id for relation in draft.relations if not relation.known.rejected}
    if draft.operation != "add" and draft.target_id not in shown:
        raise _Unfounded("the note that it would change does not exist")


def _scope(draft: Draft) -> tuple[str, ...]:
    """A bad scope costs the whole draft, since without it the note would apply everywhere."""
    try:
        return tuple(dict.fromkeys(map(clean_glob, draft.paths)))
    except ValueError:
        raise _Unfounded("its scope is not a path inside the repository") from None


def _unseen_paths(draft: Draft, chunk: Chunk) -> Iterator[str]:
    named = [*_paths_in(f"{draft.statement} {draft.reason}"), *draft.paths]
    if not named:
        return
    events = (*chunk.earlier, *chunk.events)
    texts = [text for event in events for text in (event.text, event.command, *event.paths)]
    texts += [
        text for each in draft.relations for text in (each.known.statement, *each.known.paths)
    ]
    seen = "\n".join(texts).replace("\\", "/").lower()
    for path in named:
        if any(part.strip("./").lower() not in seen for part in re.split(r"[*?{,}]", path)):
            yield path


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
