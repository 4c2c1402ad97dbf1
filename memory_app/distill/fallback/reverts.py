"""Drafts from an approach that the agent tried, found wanting and took back."""

import re
from collections.abc import Iterator, Sequence

from memory_app.distill.drafts import Draft
from memory_app.distill.fallback.sentences import sentences
from memory_app.distill.topics import suggest_topic
from memory_app.distill.wording import applies_when, as_sentence
from memory_app.text.strings import one_line
from memory_app.transcripts.events import Event

SCORE = 0.35
MAX_SCOPE_FILES = 3
_NEARBY = 3  # events between the verdict and the undoing

_TRIES = re.compile(
    r"\b(?:let me|let's|I'll|I will|I'm going to) (?:try|experiment with) (?!to\b|again|"
    r"a different|"
    r"another|running|it\b|that\b|this\b)(.{8,120}?)(?:[.:!]?$|,| to see| and see)",
    re.IGNORECASE,
)
_VERDICT = re.compile(
    r"\b(?:(?:did|does|wo|ca)(?:n't| not) (?:work|help|fix)|made (?:\w+ ){1,3}(?:worse|slower)|"
    r"broke|breaks|(?:is|was) (?:\w+ )?slower|deadlock\w*|no (?:improvement|difference)|"
    r"(?:not |in)compatible|caus(?:ed|es) )",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(r"\b(?:revert\w*|undo\w*|roll(?:ing)? (?:\w+ )?back)\b", re.IGNORECASE)
_GIT_UNDO = re.compile(
    r"\bgit (?:checkout (?:HEAD )?(?:--|\.|\S+\.\w)|restore (?!--staged)|revert|reset --hard)"
)
_ANNOUNCEMENT = re.compile(
    r"[,;]? (?:so |and |- |— )?(?:let me|I'll|I will|I'm|reverting)\b.*", re.IGNORECASE
)


def revert_drafts(events: Sequence[Event]) -> Iterator[Draft]:
    approach = ""
    edited: dict[str, None] = {}
    for place, event in enumerate(events):
        edited |= dict.fromkeys(event.paths)
        if event.role != "assistant":
            continue
        if approach and edited and (verdict := _sentence_with(_VERDICT, event.text)):
            nearby = events[max(0, place - _NEARBY) : place + 1 + _NEARBY]
            if _undone(event, nearby, events[place + 1 : place + 1 + _NEARBY], set(edited)):
                yield _draft(approach, verdict, event, list(edited))
                approach = ""
        if tries := _TRIES.search(_sentence_with(_TRIES, event.text)):
            approach, edited = one_line(tries[1]), {}


def _sentence_with(pattern: re.Pattern[str], text: str) -> str:
    if not any(pattern.search(line) for line in text.splitlines()):
        return ""
    return next((found.text for found in sentences(text) if pattern.search(found.text)), "")


def _undone(
    verdict: Event, nearby: Sequence[Event], following: Sequence[Event], edited: set[str]
) -> bool:
    if any(event.ok and _GIT_UNDO.search(event.command) for event in nearby):
        return True
    edits_again = any(edited.intersection(event.paths) for event in following)
    return edits_again and bool(_TAKES_BACK.search(verdict.text))


def _draft(approach: str, verdict: str, event: Event, edited: list[str]) -> Draft:
    statement = f"Tried {approach}, and reverted it."
    paths = tuple(edited) if len(edited) <= MAX_SCOPE_FILES else ()
    return Draft(
        statement=statement,
        kind="rejected",
        topic=suggest_topic(approach, "rejected", paths),
        quote=verdict,
        event_id=event.id,
        score=SCORE,
        reason=as_sentence(_ANNOUNCEMENT.sub("", one_line(verdict))),
        paths=paths,
        applies_when=applies_when(approach),
    )
