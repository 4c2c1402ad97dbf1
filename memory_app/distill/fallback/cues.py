"""Ways of speaking that hint at, or against, something lasting. The classifier weighs them."""

import re

from memory_app.distill.fallback.sentences import LEAD_IN, without_quotations

_TASK_VERBS = (
    "add|fix|update|remove|delete|create|write|make|change|move|rename|implement|check|look|read|"
    "review|run|try|show|give|tell|explain|find|commit|push|open|merge|revert|undo|refactor|start|"
    "continue|go|do|put|replace|investigate|list|draft|test|see|help|clean|extract|split|bump|"
    "search|summari[sz]e|document|build|rerun|print|include|set|finish|address|analy[sz]e|take|"
    "copy|scan|render|draw|design|prepare|download|improve|simplify|resolve|describe|"
    "generate|convert|rewrite|verify|confirm|compare|think|figure|get|handle|apply|proceed"
)
_OUGHT = r"(?:should|must|ought to|(?:needs?|has|have) to|needs?|supposed to|can not|may not)"
_CLAUSE = rf"(?:^|[,;:(] ?| [-–—] | but | and | so ){LEAD_IN}"
_PROJECT = r"(?:repo|repository|project|codebase|code base|team)"
_OPERATE = r"(?:run|build|test|lint|deploy|start|install|generate|format|release|publish)"

_FOR = {
    "always": r"\b(?:always|never|ever)\b",
    "orders always": rf"{_CLAUSE}(?:always|never)\b(?! mind)",
    "we always": r"\b(?:we|you|i) (?:\w+ ){0,2}(?:always|never|only|usually|normally|generally)\b",
    "ought": rf"\b{_OUGHT}\b",
    "must": r"\b(?:must|ought to|supposed to|ha(?:s|ve) to)\b",
    "ought always": rf"\b{_OUGHT} (?:\w+ )?(?:always|never|only|ever)\b|"
    rf"\b(?:always|never) {_OUGHT}",
    "ought not": r"\b(?:should|must|may) not\b|\bnot (?:allowed|supposed|meant)\b",
    "we ought not": r"\b(?:we|you) (?:\w+ )?(?:should|must) (?:not(?! need)|never|be \w+ing)\b",
    "all ought": rf"\b(?:all|every\w*|any\w*|each|nothing|none)\b.{{0,60}}\b(?:{_OUGHT}|"
    r"go(?:es)?)\b",
    "plural ought": rf"{_CLAUSE}(?!this|the )(?:\w+ ){{0,2}}\w{{3,}}s (?:{_OUGHT}|are|go|live|"
    r"come)\b",
    "forbids": rf"{_CLAUSE}(?:do not|stop \w+ing|avoid|no more)\b"
    r"(?! (?:worry|bother|forget|know|think|see|understand|need|want|like|do (?:that|it|this)))",
    "forbids a kind": rf"{_CLAUSE}(?:do not|never) \w+ (?!the|this|that|those|these|it|my)"
    r"(?:\w+ )?\w{2,}s\b",
    "no things": rf"{_CLAUSE}no (?!that|it|th[ei]s|changes|errors|worries)(?:\w+ )?\w{{2,}}s\b",
    "we do": rf"{_CLAUSE}we (?:\w+ly |only |also |always )?(?:use|prefer|keep|follow|support|put|"
    r"store|write|call|treat|name|run|ship|deploy|target|require|are using|have been \w+ing)\b",
    "we do not": r"\bwe (?:do not|never|no longer|will not|are not)\b(?! (?:need|have|seem|know))",
    "we want": r"\b(?:we|i) (?:\w+ ){0,2}(?:prefer|hate|rather)\b|\bwe want\b",
    "we do not want": r"\b(?:we|i) (?:\w+ )?(?:do not|never|would not) (?:\w+ )?(?:want|care)\b",
    "chose": r"\b(?:decided|decision|agreed|settled?|chose|picked|standardi[sz]\w+|going with|"
    r"went with|stick (?:with|to)|switch(?:ed|ing)? to|migrated|"
    r"we (?:have |are )?(?:renamed|moved|moving|dropped|dropping))\b",
    "changed": r"\b(?:no longer|any ?more|any longer|deprecated|legacy)\b",
    "onward": r"\b(?:from now on|going forward|(?:in|for) (?:the )?future|from here on|next time|"
    r"forever)\b",
    "whenever": r"\b(?:whenever|(?:any|every|each) time (?:we|you)|when (?:we|you) (?:are )?"
    r"(?:add|chang|updat|writ|creat|mak|touch|remov)\w+|when \w+ing|"
    r"(?:before|after) (?:\w+ing|each|every|any))\b",
    "everywhere": r"\b(?:everywhere|anywhere|throughout|across the|in general|for all|for new|"
    rf"in (?:this|our) {_PROJECT})\b",
    "custom": r"\b(?:conventions?|a rule|the rule|policy|our standard|invariant|principle|idiom\w*|"
    r"guidelines?|by design|on purpose|deliberate\w*|intentional\w*|source of truth|our style)\b",
    "design": r"\b(?:immutable|idempotent|stateless|backwards? compat\w*|breaking changes?|"
    r"public api|responsib\w+|owns|owned by|hard[ -]?cod(?:e|ing)|by hand|off limits|frozen)\b",
    "reminds": r"\b(?:remember|keep in mind|note that|fyi|for context|told you|reminder|"
    r"we (?:\w+ )?(?:said|agreed))\b",
    "contrasts": r"(?:, |\(|[-–—] )(?:not|no|never) \w|\b(?:instead of|rather than|and not|"
    r"in favou?r of)\b",
    "use": rf"{_CLAUSE}(?:only |we |let us )?(?:use|prefer)\b(?! (?:the|a|an|that|this|it)\b)",
    "explains": r"\b(?:because|since|otherwise|so that|that is why|or else)\b",
    "belongs": r"\b(?:belongs?|lives?|go(?:es)? (?:in|into|through|under)|comes? from|stored in|"
    r"should (?:not )?(?:be|go) in)\b",
    "needs": r"\b(?:you (?:need|have) to (?:run|use|be|set)|requires?|only works?|"
    r"needs? \w+ (?:running|set))\b",
    "how to": rf"\b{_OPERATE}\w* (?:\w+ ){{0,3}}(?:with|via|through|using|inside) |"
    rf"\buse .{{2,40}} (?:to|for) {_OPERATE}",
    "tried": r"\bwe (?:\w+ )?(?:tried|considered|evaluated|reverted|abandoned|gave up|used to)\b|"
    r"\b(?:dead end|overkill|not worth|ruled (?:\w+ )?out)\b",
    "fails because": r"\b(?:not work|not scale|too \w+)\b.*\b(?:because|since|as|if|when)\b",
    "rule file": r"\b(?:claude|agents|gemini)\.md\b",
    "let us not": r"\blet us not\b",
    "purpose": r"\b(?:(?:is|are) (?:meant|intended|only|just) (?:to|for)|(?:is|are) for\W*$|"
    r"(?:a|our) (?:goal|priority)|preferred)\b",
    "project does": rf"\b(?:this|our|the) {_PROJECT} (?:uses|is an?|follows|does not|only|requires|"
    r"targets|supports)\b",
}
_AGAINST = {
    "question": r"\?\W*$",
    "asks": rf"^{LEAD_IN}(?:why|what|how|where|which|who|is|are|does|did|do (?:we|you|i)|"
    r"should|would|will|was|were|has|have (?:we|you))\b",
    "requests": r"\b(?:can|could|would|will) (?:not )?(?:you|we|i)\b|\bi (?:want|need) you to\b",
    "task": rf"^{LEAD_IN}(?:let us )?(?:{_TASK_VERBS})\b(?! not)",
    "points": rf"^{LEAD_IN}(?:it|this|that|these|those|they)\b(?! (?:repo|project|codebase))",
    "points within": r"\b(?:this|these|those|that one|above|below)\b(?! (?:repo|project|codebase))",
    "points at end": r"\b(?:it|this|that|these|those|them|there|one)\W*$",
    "hedges": r"\b(?:maybe|perhaps|might|wonder\w*|not sure|i guess|seems?|looks like|what if|"
    r"feels? like|somehow|consider)\b",
    "supposes": rf"^{LEAD_IN}(?:if|suppose|imagine|say)\b|\b(?:would|could)\b",
    "reports": r"\bi (?:am )?(?:\w+ )?(?:see|seeing|saw|get|getting|got|ran|noticed|expected|"
    r"did)\b|"
    r"\b(?:still|again|broken|failing|failed|yet|currently|right now|missing|bug)\b",
    "past": r"\b(?:was|were|did|had)\b",
    "wants this": r"\b(?:want|need|like|use) (?:that|this|it|those|these)\b",
    "diagnoses": r"\b(?:problem|issue|fix|cause|reason)\b.{0,25}\b(?:is|was) (?:that|to)\b",
    "wishes": r"\bwe (?:also |just )?want to\b",
    "needs none": r"\bnot need\b|\bno need\b",
    "tells of self": r"\bi (?:just |have |already )?(?:made|mean|\w+ed)\b|\bwe already\b",
    "wants work": r"\bwe (?:\w+ )?(?:need (?:a|an|to|some)|should (?:have|add|also))\b|"
    r"\bi (?:want|would like) (?:a|an|to)\b",
    "displays": r"\b(?:say|says|show|shows|display\w*|print|prints|looks?|appears?)\b",
    "let us": r"\blet us\b",
    "the one": rf"^{LEAD_IN}the\b",
    "link": r"https?://|\B/\w+/\w|~/|\.png\b|#\d|\b(?:line|step|phase|option|item) \d",
    "introduces": r":$",
}
# The weight that each cue has before fitting.
EXPECTED = dict.fromkeys([*_FOR, "shouts"], 1) | dict.fromkeys(
    [*_AGAINST, "nothing for", "reads as pasted", "bias"], -1
)
_CUES = {name: re.compile(pattern) for name, pattern in (_FOR | _AGAINST).items()}
_SHOUTS = re.compile(r"\b(?:NOT|NEVER|ALWAYS|ONLY|MUST)\b")
_POLISHED = re.compile(r"(?!.*\b(?i:i|we|our|us|my|you|please)\b)[A-Z`*].{40,}[.:]")

_NAME = r"(?!(?:the|an?|this|that|these|those|it|them|my|your|\d\S*)\b)[^\s,]+"
_PLAIN_RULE = re.compile(
    rf"{LEAD_IN}(?:(?:we )?(?:always|never) (?!mind)|from now on\b"
    rf"|(?:we use|do not use) {_NAME}(?:,| here| for| in|\.?$)"
    r"|we (?:decided|agreed) (?:to|on|that) "
    rf"|use {_NAME}(?: \S+){{0,8}},? (?:never|not|instead of) {_NAME}"
    r"|(?!it |this |that |the |i )(?:\S+ ){1,5}must (?:always|never) )[^?]*$"
)
_POINTS = re.compile(
    "|".join(_AGAINST[name] for name in ("question", "points", "points within", "let us"))
    + r"|^(?:\S+ ){0,3}(?:it|that|them)\b|\b(?:i|me|my)\b"
)
_TALE = re.compile(
    rf"{LEAD_IN}(?:suppose|imagine|what if|if .* would "
    r"|(?:we )?never (?:got|had|saw|\w{3,}[^eb]ed)\b)"
)
_LIMITED = re.compile(
    r"\b(?:this (?:time|once)|for (?:right )?now|for the (?:moment|time being)|today|tonight"
    r"|(?:for|in|on) this (?:one|pr|task|session|change|commit|run|fix|ticket))\b"
)
_TAKES_BACK = re.compile(rf"{LEAD_IN}(?:scratch that|never ?mind|forget that|i take that back)\b")

_CONTRACTIONS = [
    (re.compile(rf"\b(?:{pattern})\b"), full)
    for pattern, full in (
        ("(?:can't|cannot)", "can not"),
        ("won't", "will not"),
        ("let's", "let us"),
        (r"(do|does|did|is|are|should|must)nt|(\w+)n't", r"\1\2 not"),
        (r"(it|that|there|what|here)'s", r"\1 is"),
        (r"(\w+)'re", r"\1 are"),
        (r"(\w+)'ll", r"\1 will"),
        (r"(\w+)'ve", r"\1 have"),
        (r"(\w+)'d", r"\1 would"),
        ("i'm", "i am"),
    )
]


def cues(sentence: str, *, is_alone: bool) -> list[str]:
    text = normalised(sentence)
    found = [name for name, pattern in _CUES.items() if pattern.search(text)]
    others = {
        "bias": True,
        "nothing for": _FOR.keys().isdisjoint(found),
        "shouts": _SHOUTS.search(sentence) and not sentence.isupper(),
        "reads as pasted": not is_alone and _POLISHED.fullmatch(sentence),
    }
    return found + [name for name, shows in others.items() if shows]


def is_plain_rule(sentence: str) -> bool:
    """It opens the way a rule does, whatever else it holds."""
    return bool(_PLAIN_RULE.match(normalised(sentence)))


def is_tale(sentence: str) -> bool:
    """It tells what happened or what might, however much it sounds like a rule."""
    return bool(_TALE.match(normalised(sentence)))


def needs_context(sentence: str) -> bool:
    """It asks, or points at something in the conversation."""
    return bool(_POINTS.search(normalised(sentence)))


def is_limited(sentence: str) -> bool:
    """The speaker confines it to the work at hand."""
    return bool(_LIMITED.search(normalised(sentence)))


def takes_back(sentence: str) -> bool:
    return bool(_TAKES_BACK.match(normalised(sentence)))


def normalised(sentence: str) -> str:
    text = without_quotations(sentence).lower().replace("*", "").replace("’", "'")
    text = " ".join(text.split())
    for pattern, full in _CONTRACTIONS:
        text = pattern.sub(full, text)
    return text
