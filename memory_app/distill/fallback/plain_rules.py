"""Sentences whose form alone says that they are meant to last."""

import re

from memory_app.distill.wording import INTERJECTION, without_filler

_RULE_FILE = r"(?:the |your |our )?(?:(?:team )?memory|@?(?:claude|agents|gemini)\.md)"
_REMEMBER = re.compile(
    rf"(?:^(?:(?:{INTERJECTION}|always|just)[ ,.:!]*){{0,4}}|[,;:] (?:and |but |also |please )*"
    r"| (?:and|but) (?:please )?|\b(?:can|could) you (?:please )?|"
    r"\b(?:i want you to|you should) )"
    r"(?:reme?m?ber(?: (?:this |that )?for (?:next time|later|the future|"
    r"future \w+))?(?: that\b|(?: this)? ?[:,]| -|(?: to)?(?= (?:never|always|not to)\b)|(?= (?:we|"
    r"our)\b)| this(?: forever)?\W*$)|do(?:n'?t| not) forget that|for future reference[,:]|"
    r"(?:make a )?note for (?:the )?future[,:]"
    rf"|(?:add|save|put|write|note)(?: this| that| it)? (?:to|in) {_RULE_FILE}(?: that\b|:)"
    rf"|(?:add|save|put|write) (?:this|that|it) (?:to|in) {_RULE_FILE}\W*$"
    r"|make it a rule that)[\s,:]*",
    re.IGNORECASE,
)
_ORDER = (
    r"(?!mind|(?!embed)\w+ed\b|\w+[^s\W]s\b|(?:seen|been|got|had|saw|the|an?|again)\b|\w{3,}ing\b)"
)
# "Use pnpm" names a tool, while "use the blue one" picks among things on the screen.
_NAME = r"(?!(?:the|an?|this|that|these|those|it|them|my|your|some|both|option|\d\S*)\b)[^\s,]+"
_SUBJECT = r"(?!(?:it|this|that|the|there|you|i|we|they|something|add|write|make|check|test)\b)"
_FORMS = (
    rf"(?:always|never|do not ever) {_ORDER}",
    r"we (?:always|never|only|do not) (?:use|run|write|commit|push|deploy|put|keep|store|mock|edit|"
    r"allow|support)\b(?! (?:the|it|this|that)\b)",
    rf"we (?:use|prefer) {_NAME}(?: (?:here|for|in|to|over|and)\b|,|$)",
    r"(?:on|in) this branch,? we (?:use|are using|keep)\b",
    rf"(?:only )?use {_NAME}(?: \S+){{0,8}},? (?:and )?(?:never|not|instead of|"
    rf"rather than) {_NAME}",
    rf"(?:do not use|stop using) {_NAME}(?:,| (?:here|in|for|anywhere|any ?more)\b|$)",
    rf"(?:i )?prefer {_NAME} \w",
    r"we (?:have )?(?:decided|agreed) (?:to|on|that|against|not)\b",
    r"we (?:already )?tried .{3,80}\b(?:and|but) (?:it|they|that)\b",
    r"let us (?:switch to|standardi[sz]e on)(?! .*\b(?:branch|main|master|tab|task|mode|next))",
    rf"let us (?:use|go with) {_NAME} for \w",
    rf"{_SUBJECT}(?:\S+ ){{1,6}}(?:must|should) (?:always|never) ",
    rf"{_SUBJECT}(?:\S+ ){{0,3}}\w+s must (?!have been)",
    r"(?:the )?(?:\S+ ){0,2}(?:tests|suite|build) (?:requires?|needs?) "
    rf"(?!to\b|\w+ing\b|more|work|fixes|updates?){_NAME}",
    r"run .{2,50} before (?:\w+ing|every|each|the tests|you (?:commit|push))\b",
    r"(?:you|agents) (?:are (?:always )?allowed to|(?:can|may) always|have (?:my )?permission) ",
    r"(?:it is always (?:ok|okay|fine|safe) to|you never (?:need|have) to) ",
    r"(?:you (?:can|may)|feel free to) .*\b(?:without asking|whenever|any ?time)\b",
)
_RULE = re.compile(rf"(?:(?:in|on|for|when|before|after) [^,]{{2,50}}?,? )?(?:{'|'.join(_FORMS)})")
_NO_RULE = re.compile(
    r"(?:what if|suppose|imagine|hypothetically|presumably|apparently|maybe|perhaps|that means|"
    r"not (?:the|that|this)\b|.*\bi meant?\b|if (?:we|i|you) (?:\w+ed|had|were)\b.*\bwould|"
    r"(?:should|shall|can|could|would|do|does|is|are|what|how|where|which) (?!not).*\?$|"
    r"(?:let us )?"
    r"(?:create (?:an?|your|the)|implement|explain|investigate|show me|tell me|draft|"
    r"find|search|scan|audit|analy[sz]e|look at|"
    r"summari[sz]e|set ?up|(?:add|write) a test)\b(?!.*\b(?:whenever|when you|(?:for|"
    r"before) (?:every|each)|first)\b)|(?:we|i|it) never (?:got|had|saw|did|said|\w+[^e]ed)\b)"
)
_ONWARD = re.compile(r"\b(?:from now on|going forward)\b")


def to_remember(sentence: str) -> str | None:
    """What the person asks to have remembered: "" if they only point at it, None if not asked."""
    asked = _REMEMBER.search(sentence.replace("’", "'"))
    if not asked:
        return None
    # "Remember that bug?" recalls something, while "can you remember that…?" is a request.
    if sentence.rstrip().endswith("?") and "you" not in asked[0].lower():
        return None
    return without_filler(sentence[asked.end() :] or sentence[: asked.start()])


def is_no_rule(plain_text: str) -> bool:
    """A guess, an open question, a tale or an errand, whatever words of rule it holds."""
    return bool(_NO_RULE.match(_unadorned(plain_text) + "?" * plain_text.endswith("?")))


def _unadorned(plain_text: str) -> str:
    return without_filler(plain_text).lower()


def is_plain_rule(plain_text: str) -> bool:
    if plain_text.endswith("?"):
        return False
    return bool(_ONWARD.search(plain_text) or _RULE.match(_unadorned(plain_text)))
