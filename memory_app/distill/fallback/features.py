"""Describe a sentence and its turn to the classifier."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from memory_app.distill.fallback.cues import cues, plain
from memory_app.distill.fallback.sentences import Sentence
from memory_app.distill.wording import without_quotations

_TOKEN = re.compile(r"[a-z]+(?:[./_-]\w+)+|[a-z]+|\d+|[,?!:]")
_CORRECTION = re.compile(
    r"\W*(?:no+|nope|nah|stop|wait|wrong|ugh|wt[fh]|dude|omf?g|come on|why (?:did|are|would) you|"
    r"that is (?:not|wrong)|you (?:forgot|did not|keep|broke)|i (?:said|told you))\b"
)
# Rules are alike in their grammar and differ in their subject, so phrases keep only these words.
_GRAMMAR = re.compile(
    r"a|about|after|again|all|already|also|always|am|an|and|any|anything|are|as|at|be|because|been|"
    r"before|but|by|can|could|did|do|does|each|ever|every|everything|for|from|go|goes|has|have|"
    r"here|how|i|if|in|instead|into|is|it|just|keep|let|like|make|me|more|must|my|need|needs|never|"
    r"new|no|not|nothing|now|of|on|one|only|or|our|please|prefer|rather|should|since|so|some|still|"
    r"sure|than|that|the|their|them|then|there|these|they|think|this|those|through|to|too|us|use|"
    r"want|was|we|were|what|when|whenever|where|which|why|will|with|without|would|yet|you|your|"
    r"[,?!:]"
)
_POLISHED = re.compile(r"(?:[A-Z`*]|\S+[-A-Z]).{40,}[.:]")
_SHOUTS = re.compile(r"\b(?:NOT|NEVER|ALWAYS|ONLY|MUST)\b")
_PERSONAL = {"i", "we", "our", "us", "my", "you", "please"}
_LENGTHS = (3, 5)


@dataclass(frozen=True, slots=True)
class Turn:
    sentences: Sequence[Sentence]
    stopped_agent: bool  # the person had just interrupted, or refused a tool call


def features(sentence: Sentence, turn: Turn) -> set[str]:
    text = plain(without_quotations(sentence.text))
    words = _TOKEN.findall(text)
    shape = ["^", *map(_shape, words), "$"]
    found = {f"cue:{name}" for name in cues(text)}
    found |= {f"word:{word}" for word in words}
    found |= {f"phrase:{a} {b}" for a, b in pairwise(shape)}
    found |= {f"phrase:{a} {b} {c}" for (a, b), (_, c) in pairwise(pairwise(shape))}
    found |= {f"cue:under {length} words" for length in _LENGTHS if len(words) < length}
    if _POLISHED.fullmatch(sentence.text) and len(turn.sentences) > 1 and not _PERSONAL & {*words}:
        found.add("cue:reads as pasted")
    if _SHOUTS.search(sentence.text) and not sentence.text.isupper():
        found.add("cue:shouts")
    if turn.stopped_agent:
        found.add("cue:stopped the agent")
    if _CORRECTION.match(plain(turn.sentences[0].text)):
        found.add("cue:corrects")
    return found


def _shape(word: str) -> str:
    if _GRAMMAR.fullmatch(word):
        return word
    ending = re.search(r"(?<=\w\w\w)(?:ing|ed|ly|(?<!s)s)$", word)
    return f"_{ending[0]}" if ending else "_"
