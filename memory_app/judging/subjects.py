"""Tell statements about different things from those that give one thing different values.

"Billing listens on port 8001" and "Search listens on port 8002" are as alike as a rule and its
reversal. What tells them apart is where they differ: in what is spoken of, or in what is said.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from memory_app.judging import lexicon
from memory_app.judging.claims import LONGEST, RIVALS, loose_parts, read_claim, term_of, terms_of

_ARTICLES = frozenset(["the", "a", "an", "our", "all", "each", "every"])
_HELPERS = frozenset(lexicon.HELPERS.split())
_VERBS = _HELPERS | {verb + end for verb in lexicon.VERBS.split() for end in ("", "s")}
_WHOLE = terms_of(lexicon.WHOLE)
_NUMBERED = frozenset(lexicon.NUMBERED.split())
_PURPOSES = frozenset(["for", "about"])
_PLACES = frozenset(["in", "on", "under", "inside"])
_LINKS = _PURPOSES | _PLACES | frozenset(lexicon.LINKS.split())
_PHRASE_ENDS = _LINKS | _VERBS
# What follows these verbs is the choice that was made, not what it was made for.
_CHOOSING = frozenset(["use", "prefer", "choose", "pick", "ask", "call", "switch", "return"])
_LEAD_IN = re.compile(r"(?i)^(?:\W*\b(?:always|never|do not|don't|please|we|you|must|should) )+")
_CLAUSE_END = re.compile(r"[.;](?:\s|$)| [-–—] |—| \(| because ")
_TOKEN = re.compile(r"`[^`]+`|[^\s,`]*[^\s,:`]|[,:]")
# In "Ann is the release manager" and "Node 22 is required", the value comes first.
_VALUE_FIRST = re.compile(r"(?:is|are) (?:the|our|required|needed|used|preferred)\b")
_NUMBER = re.compile(r"v?\d[\d.]*")
_THIRD_PERSON = re.compile(r"[a-z]+[^su']s")
_NAME_END = re.compile(r"[`\d]$")
_FORBIDDING = re.compile(r"(?i)(?<!,)(?:^| )(?:never|not|no|avoid|\w+n't) ")
_NEEDING = re.compile(r"(?:need|require|support)s?")
_LONGEST_SUBJECT = 7


@dataclass(frozen=True)
class _Outline:
    """The first clause of a statement, in slots. Each holds words as they are written."""

    command: bool
    verb: str
    subject: Sequence[str]  # or the object of a command
    purpose: Sequence[str]  # "for unit tests"
    place: Sequence[str]  # "in api/"
    products: Sequence[str]  # the names in "Node 22" and "needs Redis"
    words: Sequence[str]
    said: frozenset[str]
    forbids: bool


def about_different_things(first: str, second: str) -> bool:
    a, b = _outline(first), _outline(second)
    if not _built_alike(a, b):
        return False
    return (
        _subjects_differ(a, b)
        or _differ(a, b, a.purpose, b.purpose, beside=_rival_purposes(a, b))
        or (_differ(a, b, a.products, b.products) and not _rivals(a.products, b.products))
        or _places_differ(a, b)
    )


def value_changed(first: str, second: str) -> bool:
    """Whether one thing is spoken of in the same words, and each side then says its own of it."""
    a, b = _outline(first), _outline(second)
    topic = [*a.subject, *a.purpose]
    return (
        bool(topic)
        and (a.verb, a.forbids, b.forbids) == (b.verb, False, False)
        and _parts_of(topic) == _parts_of([*b.subject, *b.purpose])
        and _rest_differs(a, b, topic)
    )


def _built_alike(a: _Outline, b: _Outline) -> bool:
    """Between sentences of different build, another subject is as likely a paraphrase."""
    if a.command or b.command:
        return (a.command, a.verb) == (b.command, b.verb)
    nouns = [side.subject[-1] for side in (a, b) if side.subject]
    named = len(nouns) == 2 and (nouns[0] == nouns[1] or all(map(_NAME_END.search, nouns)))
    return named or a.verb == b.verb


def _subjects_differ(a: _Outline, b: _Outline) -> bool:
    if not a.command and _numbered_apart(a.subject, b.subject):
        return True
    if not _differ(a, b, a.subject, b.subject, beside=_rival_purposes(a, b)):
        return False
    # An object or a tool may be the value, as in "target Linux" and "Jest runs the tests".
    if a.command or _rivals(a.subject, b.subject):
        return a.forbids or b.forbids or _rest_differs(a, b, [*a.subject, *b.subject])
    return True


def _places_differ(a: _Outline, b: _Outline) -> bool:
    """A place alone may be the value, as in "put fixtures in tests/data"."""
    return _differ(a, b, a.place, b.place) and (
        a.verb in _CHOOSING or a.forbids or b.forbids or _rest_differs(a, b, [*a.place, *b.place])
    )


def _numbered_apart(first: Sequence[str], second: Sequence[str]) -> bool:
    one, other = ({word for word in words if word.isdigit()} for words in (first, second))
    return bool(one - other and other - one)


def _differ(
    a: _Outline,
    b: _Outline,
    of_a: Iterable[str],
    of_b: Iterable[str],
    beside: frozenset[str] = frozenset(),
) -> bool:
    """Whether each side's slot names something of which the other statement says nothing."""
    return all(
        any(not _parts(word) <= other.said | _WHOLE | beside for word in words)
        for words, other in ((of_a, b), (of_b, a))
    )


def _rest_differs(a: _Outline, b: _Outline, slot: Sequence[str]) -> bool:
    rest_a, rest_b = ([word for word in side.words if word not in slot] for side in (a, b))
    return _differ(a, b, rest_a, rest_b)


def _rivals(first: Iterable[str], second: Iterable[str]) -> list[frozenset[str]]:
    """The purposes for which the two name competing choices."""
    one, other = ({term_of(word.lower().strip("`")) for word in side} for side in (first, second))
    return [why for choices, why in RIVALS if choices & one - other and choices & other - one]


def _rival_purposes(a: _Outline, b: _Outline) -> frozenset[str]:
    """Between npm and pnpm, "for packages" and "for dependencies" are one purpose."""
    return frozenset().union(*_rivals(a.words, b.words))


def _parts_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(_parts, words))


@lru_cache(maxsize=20_000)
def _parts(word: str) -> frozenset[str]:
    return frozenset(loose_parts(read_claim(word).words))


@lru_cache(maxsize=4_096)
def _outline(statement: str) -> _Outline:
    claim = read_claim(statement)
    clause = _CLAUSE_END.split(claim.text[:LONGEST].replace("’", "'"), maxsplit=1)[0]
    words = _TOKEN.findall(_LEAD_IN.sub("", clause))
    command, verb, subject = _opening(words)
    return _Outline(
        command=command,
        verb=verb,
        subject=subject,
        purpose=_phrases(words, _PURPOSES),
        place=_phrases(words, _PLACES),
        products=_products(words),
        words=words,
        said=_parts_of(words) | loose_parts(claim.words),
        forbids=bool(_FORBIDDING.search(clause)),
    )


def _opening(words: list[str]) -> tuple[bool, str, list[str]]:
    """Whether the words are a command, their verb, and their subject or the command's object."""
    first = "".join(words[:1]).lower()
    if first in _CHOOSING:
        return True, first, []
    if first in _PLACES | _PURPOSES | {"locally"}:
        return False, "", words[:2]
    phrase = list(takewhile(lambda word: word not in _LINKS, words))
    if not (at := _verb_at(phrase)):
        if ":" in words[len(phrase) : len(phrase) + 1]:
            return False, ":", []  # a label, which may be a mere heading
        return True, term_of(first), _until_number(phrase[1:])
    verb = next((word for word in words[at:] if word not in _HELPERS), words[at])
    subject = [word for place, word in enumerate(words[:at]) if not _is_amount(words, place)]
    return False, term_of(verb), [] if _VALUE_FIRST.match(" ".join(words[at:])) else subject


def _verb_at(phrase: list[str]) -> int:
    """Where the verb stands, or 0. One that is not listed shows by its "s": "the job pages"."""
    if not phrase or _ARTICLES.intersection(phrase[1:2]):
        return 0
    article = phrase[0].lower() in _ARTICLES
    places = [
        at
        for at in range(1 + article, min(len(phrase), _LONGEST_SUBJECT + 1))
        if phrase[at] in _HELPERS or not _is_amount(phrase, at - 1)  # "allow 3 retries"
    ]
    listed = [at for at in places if phrase[at] in _VERBS]
    guessed = [
        at
        for at in places
        if _THIRD_PERSON.fullmatch(phrase[at]) and (article or _NAME_END.search(phrase[at - 1]))
    ]
    # The name comes last in "the job `sync` pages through ... and holds a lock".
    return min(listed + [at for at in guessed if phrase[at - 1][-1] == "`"] or guessed or [0])


def _is_amount(words: list[str], at: int) -> bool:
    numbered = at > 0 and words[at - 1].lower() in _NUMBERED
    return term_of(words[at].lower())[0].isdigit() and not numbered


def _phrases(words: list[str], openers: frozenset[str]) -> list[str]:
    """The phrases that these words open, except the one that a verb needs: "runs on Linux"."""
    return [
        found
        for at, word in enumerate(words)
        if word.lower() in openers and not _VERBS.intersection(words[at - 1 : at])
        for found in _until_number(takewhile(lambda w: w not in _PHRASE_ENDS, words[at + 1 :]))
    ]


def _products(words: list[str]) -> list[str]:
    """Each product has its own version, and needing one rules out no other."""
    versioned = [name for name, then in pairwise(words) if _NUMBER.fullmatch(then)]
    needed = [name for verb, name in pairwise(words) if _NEEDING.fullmatch(verb)]
    return [name for name in versioned + needed if name[0].isupper()]


def _until_number(words: Iterable[str]) -> list[str]:
    """An amount is a value wherever it stands: "retry uploads 3 times", "for 30 days"."""
    return list(takewhile(lambda word: not term_of(word)[0].isdigit(), words))
