"""Drafts from what a person typed in one turn."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from textwrap import shorten

from memory_app.distill.drafts import Draft, Kind
from memory_app.distill.fallback import languages, lifetime
from memory_app.distill.fallback.classifier import load_classifier
from memory_app.distill.fallback.clauses import lasting_part
from memory_app.distill.fallback.cues import AGAINST, cues, plain
from memory_app.distill.fallback.features import Turn, features
from memory_app.distill.fallback.plain_rules import is_no_rule, is_plain_rule, to_remember
from memory_app.distill.fallback.sentences import Sentence
from memory_app.distill.topics import suggest_topic
from memory_app.distill.wording import (
    Wording,
    applies_when,
    as_reason,
    as_sentence,
    reword,
    without_filler,
    without_quotations,
)
from memory_app.judging.vagueness import is_vague
from memory_app.text.embeddings import Embedder
from memory_app.text.strings import one_line

THRESHOLD = 0.5  # in the classifier's log odds
MAX_CHARACTERS = 400  # in a statement or a reason
EXPLICIT_SCORE = 0.95
PLAIN_RULE_SCORE = 0.6
WORKAROUND_SCORE = 0.5

# The embedding never lifts a sentence this far, so most sentences are spared its cost.
_WITHIN_REACH = 1.5
# Every further sentence is one more chance of a false alarm, and long turns are mostly pasted.
_LENGTH_PENALTY = 0.3
_PASTE_SENTENCES = 20
_DOCUMENT_SENTENCES = 120  # no sentence clears the bar in a turn this long
_LIMITER_WORDS = 6
_CONSEQUENCE = re.compile(
    r"(?:because|otherwise|(?:it|they|that) (?:\w+ )?(?:breaks?|broke|cause[sd]?|leaks?|corrupts?|"
    r"fails?|failed|hides?|did not \w+|kept|lost|gets? \w+|(?:is|are|was|were) (?:too|generated|"
    r"slow\w*)))\b[^?]*$"
)
_TRIAL = re.compile(r"(?:\w+,? )?we (?:have |already )?tried\b")
_NO_SCENE = AGAINST.keys() - {"the one", "past"}


@dataclass(frozen=True, slots=True)
class Speech:
    """A human turn and what surrounds it."""

    event_id: str
    turn: Turn
    before: str  # the agent's last words, or the command that was refused
    branch: str


def spoken_drafts(speech: Speech, embedder: Embedder | None) -> Iterator[Draft]:
    said = speech.turn.sentences
    texts = [_plain(sentence.text) for sentence in said]
    limited = _limited(texts)
    listed = 0  # how many more lines a heading such as "Remember:" may cover
    for place, sentence in enumerate(said):
        previous = said[place - 1].text if place else ""
        following = said[place + 1].text if place + 1 < len(said) else ""
        line = _Line(speech, sentence, texts[place], previous, following, limited[place])
        wish = to_remember(sentence.text)
        if wish == "" and following and sentence.text.endswith(":"):
            listed = _PASTE_SENTENCES
            continue
        if listed and wish is None:
            wish = sentence.text
        listed = listed - 1 if listed and following and said[place + 1].listed else 0
        if draft := _requested(line, wish) or _unasked(line, embedder):
            yield draft


@dataclass(frozen=True, slots=True)
class _Line:
    speech: Speech
    sentence: Sentence
    plain: str
    previous: str  # the sentence before it in the same turn
    following: str
    limited: bool

    def reword(self, text: str) -> Wording:
        return reword(text, self.previous or self.speech.before)

    def features(self) -> set[str]:
        return features(self.sentence, self.speech.turn)


def _limited(texts: list[str]) -> list[bool]:
    """A limit may stand apart: in a heading ("For this task:") or after ("Just this once.")."""
    limited, under_heading = [], False
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        own = lifetime.is_limited(text)
        if text.endswith(":"):
            under_heading = own
        afterthought = len(following.split()) <= _LIMITER_WORDS and re.match(
            r"(?:but |at least )?(?:just|only|for|not)\b", following
        )
        limited.append(
            own or under_heading or bool(afterthought and lifetime.is_limited(following))
        )
    return limited


def _requested(line: _Line, wish: str | None) -> Draft | None:
    quote = line.sentence.text
    if abroad := languages.to_remember_abroad(quote):
        kind: Kind = "workaround" if languages.is_limited_abroad(quote) else "invariant"
        wording = Wording(as_sentence(one_line(abroad)))
        return _draft(line, quote, wording, kind, EXPLICIT_SCORE, explicit=True)
    if wish is None:
        return None
    if wish:
        wording = line.reword(wish)
    elif line.previous:
        quote = line.previous
        wording = reword(lasting_part(quote), line.speech.before)
    else:
        # The agent's words are no rule until a person has put them into one.
        wording = Wording(as_sentence(one_line(quote)), stands_alone=False)
    passing = line.limited or lifetime.is_limited(plain(quote))
    kind = "workaround" if passing else load_classifier().kind(line.features())
    return _draft(line, quote, wording, kind, EXPLICIT_SCORE, explicit=True)


def _unasked(line: _Line, embedder: Embedder | None) -> Draft | None:
    is_document = len(line.speech.turn.sentences) > _DOCUMENT_SENTENCES
    if is_document or len(line.sentence.text) > MAX_CHARACTERS:
        return None
    return _workaround(line) or _standing(line, embedder)


def _workaround(line: _Line) -> Draft | None:
    quote, previous = line.sentence.text, plain(line.previous)
    if _is_pasted(line) or not lifetime.is_workaround(quote, line.plain, previous):
        return None
    wording = line.reword(quote)
    if not wording.reason and lifetime.tells_of_trouble(previous):
        wording = Wording(wording.statement, as_reason(line.previous), wording.stands_alone)
    return _draft(line, quote, wording, "workaround", WORKAROUND_SCORE)


def _standing(line: _Line, embedder: Embedder | None) -> Draft | None:
    text = line.sentence.text
    quote = lasting_part(text)
    if line.limited or is_no_rule(_plain(quote)):
        return None
    if not _is_pasted(line) and languages.is_foreign_rule(without_quotations(text)):
        wording = Wording(as_sentence(one_line(text)))
        return _draft(line, text, wording, "invariant", PLAIN_RULE_SCORE)
    found = line.features()
    score = _score(line, found, embedder)
    if not _is_pasted(line) and (_is_failed_trial(line) or is_plain_rule(_plain(quote))):
        score = max(score, PLAIN_RULE_SCORE)
    if not score:
        return None
    wording = _in_context(line, line.reword(quote))
    if is_vague(wording.statement):
        return None
    return _draft(line, quote, wording, load_classifier().kind(found), score)


def _in_context(line: _Line, wording: Wording) -> Wording:
    """Take a missing subject from the sentence before, and a missing reason from the one after."""
    if not wording.reason and _CONSEQUENCE.match(plain(line.following)):
        wording = replace(wording, reason=as_reason(line.following))
    sets_scene = line.previous and _NO_SCENE.isdisjoint(cues(plain(line.previous)))
    if wording.stands_alone or not sets_scene or line.plain.endswith("?"):
        return wording
    both = reword(f"{as_sentence(without_filler(line.previous))} {wording.statement}")
    return Wording(both.statement, both.reason or wording.reason) if both.stands_alone else wording


def _plain(text: str) -> str:
    return plain(without_quotations(text))


def _is_failed_trial(line: _Line) -> bool:
    return bool(_TRIAL.match(line.plain) and _CONSEQUENCE.match(plain(line.following)))


def _is_pasted(line: _Line) -> bool:
    return len(line.speech.turn.sentences) > _PASTE_SENTENCES


def _score(line: _Line, found: set[str], embedder: Embedder | None) -> float:
    """Zero below the threshold, and from there 0.3 rising towards 0.9."""
    classifier = load_classifier()
    count = len(line.speech.turn.sentences)
    bar = (
        THRESHOLD + _LENGTH_PENALTY * math.log(count) + count / _PASTE_SENTENCES * _is_pasted(line)
    )
    margin = classifier.log_odds(found) - bar
    if embedder and embedder.name == classifier.embedder_name and margin > -_WITHIN_REACH:
        margin = classifier.log_odds(found, embedder.embed(line.sentence.text)) - bar
    return 0.9 - 0.6 * math.exp(-margin / 3) if margin >= 0 else 0.0


def _draft(
    line: _Line, quote: str, wording: Wording, kind: Kind, score: float, *, explicit: bool = False
) -> Draft | None:
    statement = shorten(wording.statement, MAX_CHARACTERS, placeholder="…")
    if not statement:
        return None
    paths = lifetime.scope(statement)
    return Draft(
        statement=statement,
        kind=kind,
        topic=suggest_topic(statement, kind, paths),
        quote=quote,
        event_id=line.speech.event_id,
        score=round(score, 3),
        reason=shorten(wording.reason, MAX_CHARACTERS, placeholder="…"),
        paths=paths,
        branch_only=lifetime.is_branch_only(line.plain, kind, line.speech.branch),
        end_condition=lifetime.end_condition(statement),
        applies_when=applies_when(statement),
        needs_wording=not wording.stands_alone or len(wording.statement) > MAX_CHARACTERS,
        explicit=explicit,
    )
