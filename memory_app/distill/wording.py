"""Turn what a person typed into a statement that stands alone."""

import re
from dataclasses import dataclass

from memory_app.distill.spelling import respell
from memory_app.text.strings import one_line

MAX_WORDS = 25
MAX_PHRASES = 4

INTERJECTION = (
    r"(?:ok(?:ay)?|m+k(?:ay)?|so|and|but|also|now|then|please|well|hm+|uh+|um+|oh+|ah+|yes|y(?=,)|yeah|yep|"
    r"nope|nah|hey|actually|alright|btw|fyi|plus|imo|come on|(?:fucking|"
    r"bloody) hell|ugh|omf?g|wt[fh]|ffs|jesus|dude|bro|ew|seriously|honestly|again|anyways?|"
    r"unfortunately|basically|lol|(?:god ?)?damn ?(?:it)?|for fuck'?s sake)(?![\w'/-]|\.\w)|"
    r"(?:no+(?: no)*(?!:)|wait|stop|right|great|good|nice|cool|thanks|fine|agreed|sorry|note|man|"
    r"important|decision|rule|reminder|fuck|shit)(?=\s*[,.:!]\W|\s+-)|no(?= (?:no|we|i|"
    r"you|the|it|it's|that's|don't|use(?! of| in| for)|never|always) )"
)
_PREAMBLE = (
    r"(?:(?:that )?makes sense(?=[,.]| -)|sounds good|"
    r"I (?:think|believe|feel like|said|told you(?: already| before)?)(?: that)?|(?:keep|"
    r"bear) in mind(?: that)?|note that|just so you know|for (?:context|the record)|from now on|"
    r"going forward|from here on(?: out)?|in (?:the )?future|as a rule|I(?:'ve)? changed my mind|"
    r"on second thoughts?|(?:the )?idea is(?: that)?|(?:it )?turns out(?: that)?|"
    r"which means(?: that)?|the thing is(?: that)?|one (?:more )?thing(?: tho(?:ugh)?)?|"
    r"change (?:of|in) plans?|like I said|remember(?: that| to)?|next time|(?:how many|"
    r"for the last) times?[\w ]*(?=[,:]))\b"
)
_EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff]"
_OPENING = re.compile(
    rf"^(?:(?:{INTERJECTION}|{_PREAMBLE})[\s,.:;!…-]*|{_EMOJI} *)+", re.IGNORECASE
)
_CLOSING = re.compile(
    r"(?:[\s,]+(?:please|thanks|thank you|lol|btw|tho|though|dude|ffs|dammit|damn it|from now on|"
    r"going forward|you idiot|so|hey|bro(?:ther)?|\(recommended\))|"
    r",\s*(?:ok(?:ay)?|right|yeah|no|remember|man|got it|wt[fh])|"
    r"[\s.!?,;:…]|"
    rf"{_EMOJI})$",
    re.IGNORECASE,
)
_TAG = re.compile(r"[,.] *(?:ok(?:ay)?|right|yeah|no|remember|got it|wt[fh])\W*$", re.IGNORECASE)
_CODE = re.compile(r"(`[^`]{1,200}`|\"[^\"]{1,300}\"|“[^”]{1,300}”)")
_SHOUTED = ("never", "always", "do not", "not", "don't", "must", "only", "ever", "is", "but")
_PLAINER = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\bfucked(?: up)?\b", "broken"),
        (r"\b(?:shitty|crappy)\b", "poor"),
        (r"\b(?:bull)?(?:shit|crap)\b", "stuff"),
        (r"\b(?:f+u?c?kin[g']?|freaking|frigging|(?:god)?damn(?:ed)?|bloody|stupid) ", ""),
        (r" the (?:fuck|hell)\b", ""),
        (r"\b(?:please|really|probably|actually|literally|honestly) ", ""),
        (r"(?<![\w/*])\*\*(\w[^*]*)\*\*(?![\w/])", r"\1"),
        *((rf"(?-i:\b{word.upper()}\b)(?! (?:NOT )?NULL)", word) for word in _SHOUTED),
    )
]
# A note is read by someone else's agent, long after: "I" and "let's" have no meaning there.
_VOICE = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^(?:let's not|not to|(?:we|I) (?:don't|do not) want to(?! be| have)) ", "don't "),
        (r"^(?:we|you) (?:should not|shouldn't|must not|mustn't) (?!be |have |need )", "don't "),
        (r"(?:^|(?<=, ))(?:we|you) (?:should|must) (?!be |have |not )(?:also )?", ""),
        (r"^(?:let's|you (?:need|have) to|I want you to|make sure (?:to|you(?!')))(?: just)? ", ""),
        (r"^(?:stop|quit) using ", "don't use "),
        (r",? (?:and )?that's (?:decided|final|settled)$", ""),
        (r"^just (?=use|run|keep)", ""),
        (r"\bI(?: am|'m) (?=using|fine|ok)", "we are "),
        (r"\bI(?=(?:'d| would| don't| do not| never| only| always)* (?:want|prefer|rather))", "we"),
        (r"\bI(?=(?: don't| do not| only| always)* (?:like|hate|use)\b)", "we"),
    )
]
_REASON = re.compile(
    r",? (?:because(?! of)|(?<!ever )since(?= (?:we|it|they|the|there|that)\b)|"
    r"(?=otherwise \w))\s*",
    re.IGNORECASE,
)

_OBJECT = re.compile(
    r"\b(?:(?:it|them)\b|(?:that|this|those|these)(?: one)?(?=\W*$| (?:is|are|was|should|must|"
    r"needs?|has|does|doesn't|won't|will|can|in|on|to|for|with|from|here|again|anymore|instead|"
    r"before|"
    r"already|ever|and|but|as|at|by|without|unless|everywhere)\b|[,;]))(?!')",
    re.IGNORECASE,
)
# Signs that a sentence needs its conversation, by kind.
_LEANS = re.compile(
    "|".join(
        (
            # It points at something.
            r"\bth(?:is|ese|ose)\b(?! (?:repo|repository|project|codebase|code base|team|branch))",
            r"\b(?:in|on|for|of|to|with|about|at|from|do|like|use|want|need|keep|change) that\b",
            r"(?<!\bif )(?<!^)\bthere\b(?! (?:is|are|was|were)\b)|^(?!.*\buse\b).*\bhere\b",
            r"\b(?:option|step|phase|item|approach) (?:\d|[a-d]\b)|\bthe (?:\w+ ){1,2}ones?\b",
            r"\bthe (?:plan|above|former|latter|rest|others?|same way)\b|\b(?:for|to|with) it$",
            # It asks, or has lost its subject.
            r"\?|^(?:why|what|how|can (?:you|we)|(?:should|does|did|is)n't)\b",
            r"^(?:that|they|it|same|needs?|should|must be|has to|which|because|or)\b",
            r"^(?:assuming|instead|regarding|better)\b",
            r"^don't (?:like|think|want|need)\b",
            # It chats, wishes, or tells of the moment.
            r"^we (?:want|need|would|don't need)\b|\b(?:yes|think|still \w+ing)\b",
            r"\b(?:I(?!/)|me|my|yeah|maybe|presumably|whatever|stuff|let's)\b|\.\.",
            r"\b(?:we|you)(?:'ve)? (?:just|already|also|said|were)\b|\byou're\b",
        )
    ),
    re.IGNORECASE,
)
_SMALL_WORDS = re.compile(
    r"\b(?:we|i|you|it's|an?|the|to|do|don't|not|never|always|ever|should|shouldn't|must|can't|"
    r"need|have|want|be|is|are|only|just|use|run|keep|make|sure|switch|go|with|stick|tried|try|"
    r"already|decided|put|add|change|call|touch|edit|remove|delete|for|in|on|of|all|and|so|"
    r"will|we'll|we're|commit|push|like|remember|save|stop|doing|using|prefer|avoid)\b",
    re.IGNORECASE,
)
_TOOL = re.compile(r"p?np[mx]|yarn|pip|uv|git|gh|pytest|ruff|mypy|eslint|kubectl|bun|sed")
_NAME = re.compile(r"`[^`\n]{2,60}`")
_SITUATION = re.compile(
    r"\b(?:(?:when(?:ever)?|any ?time|every time|if) (?:(?:you|we)(?:'re| are)? )?|(?=(?:before|"
    r"after) ))((?:[^,.;:()]|\.(?=\w)){4,60}?)"
    r"(?=[,;:()]|\.(?!\w)|$| (?:you|we|it|always|never|make sure|use|run|then|so)\b)",
    re.IGNORECASE,
)
_ACTIVITIES = [
    (re.compile(rf"\b(?:{words})\b", re.IGNORECASE), activity)
    for words, activity in (
        ("p?npm|yarn|pip|uv|poetry|dependenc(?:y|ies)", "installing or adding dependencies"),
        (r"tests?|pytest|jest|vitest|fixtures?|mocks?", "writing or running tests"),
        (r"commit(?:s|ting)?|push(?:ing)?|rebase|PRs?", "committing or opening a pull request"),
        (r"migrations?|schemas?|columns?", "changing the database schema"),
        (r"releas\w+|publish\w*|changelog|changesets?", "preparing a release"),
        (r"deploy\w*|staging|production", "deploying"),
        (r"endpoints?|routes?", "adding or changing an endpoint"),
        (r"logs?|logging|logger", "adding logging"),
        (r"docs|documentation|readme", "writing documentation"),
        (r"css|tailwind|colou?rs?|themes?", "styling the interface"),
    )
]


@dataclass(frozen=True, slots=True)
class Wording:
    statement: str
    reason: str = ""
    stands_alone: bool = True


def reword(said: str, before: str = "") -> Wording:
    """Word an English sentence as a note. `before` is what its "it" or "that" may point at."""
    text = _outside_code(without_filler(said), _PLAINER)
    asks = without_quotations(said).rstrip(" !").endswith("?") and not _TAG.search(said)
    claim, *reason = _split_reason(_outside_code(text, _VOICE))
    claim, certain = _with_subject(claim, before)
    alone = certain and not asks and _stands_alone(claim)
    return Wording(as_sentence(claim), as_sentence("".join(reason)), alone)


def as_reason(said: str) -> str:
    text = _outside_code(without_filler(said), _PLAINER)
    return as_sentence(re.sub(r"^because ", "", text, flags=re.IGNORECASE))


def without_filler(said: str) -> str:
    text = re.sub(r"^\(([^()]*)\)\W*$", r"\1", respell(one_line(said)))
    text = _OPENING.sub("", text)
    while closing := _CLOSING.search(text):
        text = text[: closing.start()]
    return text


def as_sentence(text: str) -> str:
    """A capital and a full stop, unless the capital would change a name such as `npm` or iOS."""
    text = text.strip().rstrip(".!,;:")
    if not text:
        return ""
    first = text.split()[0]
    if re.fullmatch(r"[^\W\d_][^\W\dA-Z_]*(?:'\w+)?[,:]?", first) and not _TOOL.fullmatch(first):
        text = text[0].upper() + text[1:]
    return text if text.endswith(("。", "！")) else f"{text}."


def applies_when(statement: str) -> tuple[str, ...]:
    """Phrases for the situations in which the statement matters. They are searched too."""
    stated = [found[1].strip() for found in _SITUATION.finditer(statement)]
    implied = [activity for words, activity in _ACTIVITIES if words.search(statement)]
    return tuple(dict.fromkeys(stated + implied))[:MAX_PHRASES]


def _outside_code(text: str, rewrites: list[tuple[re.Pattern[str], str]]) -> str:
    parts = _CODE.split(text)
    for pattern, replacement in rewrites:
        parts[::2] = [pattern.sub(replacement, part) for part in parts[::2]]
    return "".join(parts)


def without_quotations(text: str) -> str:
    """The text with code and quoted words blanked, at the same length: they are not its voice."""
    return _CODE.sub(lambda code: "x" * len(code[0]), text)


def _split_reason(text: str) -> list[str]:
    found = _REASON.search(without_quotations(text))
    if not found:
        return [text]
    claim = text[: found.start()]
    # "It fails because X" and "not because X" say nothing, or the opposite, without the rest.
    if len(claim.split()) < 3 or re.search(
        r"\b(?:is|was|not|just|only|but|and|fails?|failed)$", claim
    ):
        return [text]
    return [claim, text[found.end() :]]


def _loose_pronoun(claim: str) -> re.Match[str] | None:
    """An "it" or "that" with nothing earlier in the sentence for it to mean."""
    masked = without_quotations(claim)
    found = _OBJECT.search(masked)
    if found and len(re.findall(r"\w[\w'./-]*", _SMALL_WORDS.sub("", masked[: found.start()]))) < 2:
        return found
    return None


def _with_subject(claim: str, before: str) -> tuple[str, bool]:
    """The claim with its pronoun replaced if `before` names one thing, and whether that is sure."""
    names = set(_NAME.findall(before))
    pronoun = _loose_pronoun(claim)
    if not pronoun or len(names) != 1 or (name := names.pop()).strip("`") in claim:
        return claim, True
    # "It" means a thing. "That" may as well mean the whole idea in which the thing was named.
    # Further back than the last sentence, the name was only mentioned in passing.
    last = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", before.strip())[-1]
    certain = (pronoun[0].lower() in ("it", "them") and name in last) or before == name
    return claim[: pronoun.start()] + one_line(name) + claim[pronoun.end() :], certain


def _stands_alone(claim: str) -> bool:
    masked = without_quotations(claim)
    return (
        2 <= len(masked.split()) <= MAX_WORDS
        and masked.count("(") == masked.count(")")
        and not _loose_pronoun(claim)
        and not _LEANS.search(masked)
    )
