"""Events in, drafts out: what people said, what tools showed, and which of it still stands."""

import re
from collections.abc import Iterator, Sequence

from memory_app.distill.checks import speaker
from memory_app.distill.drafts import Chunk, Draft
from memory_app.distill.fallback.commands import command_drafts
from memory_app.distill.fallback.cues import plain
from memory_app.distill.fallback.features import Turn
from memory_app.distill.fallback.lifetime import is_limited
from memory_app.distill.fallback.reverts import revert_drafts
from memory_app.distill.fallback.sentences import sentences
from memory_app.distill.fallback.spoken import Speech, spoken_drafts
from memory_app.distill.topics import content_words
from memory_app.distill.wording import without_filler
from memory_app.judging.compare import compare
from memory_app.text.embeddings import Embedder

MAX_DRAFTS = 8  # for each chunk, not counting what a person asked to have remembered

_COMPARED = 5 * MAX_DRAFTS
_LAST_WORDS = 400
_RETRACTION = re.compile(
    r"(?:scratch that|never ?mind|i take (?:that|it) back|i was wrong|(?:forget|ignore|"
    r"disregard) (?:that|what i (?:just )?said|my (?:last|previous) \w+))(?: that)?(?:$|[,.;:!]| -)"
)
_SECOND_THOUGHT = re.compile(
    r"^\W*(?:\w+,? )?(?:actually|scratch that|correction)\b|\b(?:changed my mind|"
    r"on second thoughts?|after all|change of plans?)\b"
)


class LocalDistiller:
    name = "local"
    chunk_characters = 200_000

    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder

    def distill(self, chunk: Chunk) -> list[Draft]:
        order = {event.id: place for place, event in enumerate(chunk.events)}
        events = [*chunk.earlier, *chunk.events]
        steps = [event for event in events if speaker(event) != "human"]
        shown = [d for d in (*command_drafts(steps), *revert_drafts(steps)) if d.event_id in order]
        # What tools showed comes first, so that a person's word overrides it.
        standing = _latest_word([*shown, *self._spoken(chunk)])
        unasked = sorted((d for d in standing if not d.explicit), key=lambda d: -d.score)
        kept = [d for d in standing if d.explicit] + unasked[:MAX_DRAFTS]
        return sorted(kept, key=lambda draft: order[draft.event_id])

    def _spoken(self, chunk: Chunk) -> list[Draft]:
        drafts: list[Draft] = []
        previous_id = ""
        for speech in _speeches(chunk):
            said = [plain(sentence.text) for sentence in speech.turn.sentences]
            if said and _RETRACTION.match(without_filler(said[0]).lower()):
                drafts = [draft for draft in drafts if draft.event_id != previous_id]
            # A second thought cancels what it contradicts, even if it makes no draft of its own.
            for thought in [text for text in said if _is_second_thought(text)][:MAX_DRAFTS]:
                drafts = [d for d in drafts if not _contradicts(without_filler(thought), d)]
            drafts += spoken_drafts(speech, self._embedder)
            previous_id = speech.event_id
        return drafts


def _speeches(chunk: Chunk) -> Iterator[Speech]:
    before, stopped = "", False
    for place, event in enumerate([*chunk.earlier, *chunk.events]):
        if speaker(event) == "human":
            before = event.command or before  # the question that it answers
            if place >= len(chunk.earlier):
                yield Speech(event.id, Turn(sentences(event.text), stopped), before, chunk.branch)
            before, stopped = "", False
        elif event.role == "assistant":
            before, stopped = event.text.strip().rpartition("\n\n")[2][-_LAST_WORDS:], False
        elif event.signal:
            before, stopped = f"`{event.command}`" if event.command else before, True


def _latest_word(drafts: Sequence[Draft]) -> list[Draft]:
    """Drop each draft that a later one repeats or reverses."""
    # Comparing costs the square of the count, and the pipeline compares whatever is left anyway.
    kept: list[Draft] = []
    for draft in drafts[-_COMPARED:]:
        kept = [*(old for old in kept if not _overrides(draft, old)), draft]
    return [*drafts[:-_COMPARED], *kept]


def _overrides(later: Draft, earlier: Draft) -> bool:
    # A detour suspends a rule without ending it, and rules for different folders both hold.
    if (later.kind == "workaround") != (
        earlier.kind == "workaround"
    ) or later.paths != earlier.paths:
        return False
    if earlier.explicit and not later.explicit and later.statement == earlier.statement:
        return False
    if later.event_id == earlier.event_id and later.statement.startswith(earlier.statement):
        return True
    # Dropping a rule unseen is worse than showing both, so they must be about the same things.
    old, new = set(content_words(earlier.statement)), set(content_words(later.statement))
    if not (old <= new or new <= old):
        return False
    found = compare(earlier.statement, later.statement, None)
    return found == "duplicate" or (
        found in ("contradiction", "differs") and later.event_id != earlier.event_id
    )


def _is_second_thought(plain_text: str) -> bool:
    return bool(_SECOND_THOUGHT.search(plain_text)) and not (
        is_limited(plain_text) or plain_text.endswith("?")
    )


def _contradicts(thought: str, earlier: Draft) -> bool:
    return compare(earlier.statement, thought, None) in ("contradiction", "differs")
