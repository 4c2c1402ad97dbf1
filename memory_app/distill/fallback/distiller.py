"""Events in, drafts out: what people asked for or laid down, and the commands that were mended."""

import re
from collections.abc import Iterator, Sequence

from memory_app.distill.checks import speaker
from memory_app.distill.drafts import Chunk, Draft, Kind
from memory_app.distill.fallback import cues
from memory_app.distill.fallback.classifier import log_odds
from memory_app.distill.fallback.commands import command_drafts
from memory_app.distill.fallback.requests import requests_in
from memory_app.distill.fallback.sentences import LEAD_IN, Sentence, sentences
from memory_app.distill.topics import suggest_topic
from memory_app.judging.vagueness import is_vague
from memory_app.text.strings import one_line

MAX_CHARACTERS = 400  # in a statement
MOST_SENTENCES = 12  # a longer turn is mostly pasted, or specifies a task
THRESHOLD = 1.4  # in the classifier's log odds
REQUEST_SCORE, RULE_SCORE = 0.95, 0.6

_OPENING = re.compile(rf"^{LEAD_IN}", re.IGNORECASE)


class FallbackDistiller:
    name = "local"
    chunk_characters = 200_000

    def distill(self, chunk: Chunk) -> list[Draft]:
        events = [*chunk.earlier, *chunk.events]
        steps = [event for event in events if speaker(event) != "human"]
        drafts = list(command_drafts(steps))
        previous: list[Draft] = []
        is_reply = any(speaker(event) != "human" for event in chunk.earlier)
        for event in chunk.events:
            if speaker(event) != "human":
                is_reply = True
                continue
            said = sentences(event.text)
            if not (said and cues.takes_back(said[0].text)):
                drafts += previous
            previous = list(_turn_drafts(event.id, said, is_reply=is_reply))
        order = {event.id: place for place, event in enumerate(chunk.events)}
        new = (draft for draft in (*drafts, *previous) if draft.event_id in order)
        return sorted(new, key=lambda draft: order[draft.event_id])


def _turn_drafts(event_id: str, said: Sequence[Sentence], *, is_reply: bool) -> Iterator[Draft]:
    asked = dict(requests_in(said))
    for sentence, wish in asked.items():
        yield _draft(event_id, sentence, wish, explicit=True)
    for sentence in _rules(said, is_reply=is_reply):
        if sentence not in asked:
            yield _draft(event_id, sentence, sentence.text, explicit=False)


def _rules(said: Sequence[Sentence], *, is_reply: bool) -> Iterator[Sentence]:
    """Sentences that read as standing rules, from the places where nothing else can frame them.

    Whatever comes first may make the rest a what-if, a dictation or a step in a diagnosis. So a
    rule counts if it opens the turn. Further in, it counts only in the first paragraph of a reply
    to the agent, and only if that reply does not end by asking something.
    """
    limited = [each for each in said if cues.is_limited(each.text)]
    # A limit in a few words of its own, such as "For this task:", covers the whole turn.
    if len(said) > MOST_SENTENCES or any(len(each.text.split()) <= 5 for each in limited):
        return
    is_open = True
    for sentence in said:
        in_reply = is_reply and sentence.paragraph == said[0].paragraph
        in_reply = in_reply and not said[-1].text.endswith("?")
        is_rule = _is_rule(sentence, said)
        if is_rule and (is_open or in_reply) and sentence not in limited:
            yield sentence
        is_open = is_open and (is_rule or not _OPENING.sub("", sentence.text))


def _is_rule(sentence: Sentence, turn: Sequence[Sentence]) -> bool:
    if len(sentence.text) > MAX_CHARACTERS or cues.is_tale(sentence.text):
        return False
    reads_so = cues.is_plain_rule(sentence.text) or log_odds(sentence, turn) >= THRESHOLD
    return reads_so and not is_vague(sentence.text)


def _draft(event_id: str, sentence: Sentence, wish: str, *, explicit: bool) -> Draft:
    words = one_line(_OPENING.sub("", wish) or sentence.text)
    statement = _as_statement(words)
    kind: Kind = "fact" if explicit and not cues.is_plain_rule(words) else "invariant"
    if cues.is_limited(sentence.text):
        kind = "workaround"
    return Draft(
        statement=statement,
        kind=kind,
        topic=suggest_topic(statement, kind),
        quote=sentence.text,
        event_id=event_id,
        score=REQUEST_SCORE if explicit else RULE_SCORE,
        needs_wording=not wish or len(words) > MAX_CHARACTERS or cues.needs_context(words),
        explicit=explicit,
    )


def _as_statement(words: str) -> str:
    """Their own words, with a capital and a full stop where the script has them."""
    if len(words) > MAX_CHARACTERS:
        return f"{words[: MAX_CHARACTERS - 1].rstrip()}…"
    if (first := words.partition(" ")[0].replace("'", "")).isalpha() and first.islower():
        words = words[0].upper() + words[1:]
    words = words.rstrip("!,;；")
    return f"{words}." if words[-1:].isascii() and not words.endswith((".", "?")) else words
