"""Sentences whose form alone says that they are meant to last."""

import re

from memory_app.distill.wording import INTERJECTION, without_filler

_RULE_FILE = r"(?:the |your |our )?(?:(?:team )?memory|@?(?:claude|agents|gemini)\.md)"
_REMEMBER = re.compile(
    rf"(?:^(?:(?:{INTERJECTION}|always|just)[ ,.:!]*){{0,4}}|[,;:] (?:and |but |also |please )*"
    r"| (?:and|but) (?:please )?|\b(?:can|could) you (?:please )?|\bi want you to )"
    r"(?:reme?m?ber(?: (?:this |that )?for (?:next time|later|the future|future \w+))?"
    r"(?: that\b|(?: this)? ?[:,]| -|(?= (?:we|our|never|always|to always|to never)\b)| this\W*$)"
    r"|do(?:n'?t| not) forget that|for future reference[,:]|(?:make a )?note for (?:the )?future[,:]"
    rf"|(?:add|save|put|write|note)(?: this| that| it)? (?:to|in) {_RULE_FILE}(?: that\b|:)"
    rf"|(?:add|save|put|write) (?:this|that|it) (?:to|in) {_RULE_FILE}\W*$"
    r"|make it a rule that)[\s,:]*",
    re.IGNORECASE,
)
_NOT_AN_ORDER = r"(?!mind|\w+ed\b|\w+[^s\W]s\b|seen|been|got|had|saw|the|a|an|again|\w+ing\b)"
_RULE = re.compile(
    rf"(?:(?:in|for|when|before|after) [^,]{{2,50}}, )?(?:(?:always|never|do not ever) {_NOT_AN_ORDER}"
    r"|we (?:always|never|only) (?:use|run|write|commit|push|deploy|put|keep|store|mock|edit)\b"
    r"|(?:we )?(?:only )?use \S+(?: \S+){0,4},? (?:and )?never \w"
    r"|(?:we use \S+(?: \S+){0,4}|use \S+ (?:here|in this (?:repo|project))),? not \w"
    r"|we (?:have )?(?:decided|agreed) (?:to|on|that|against|not)\b"
    r"|we (?:already )?tried .{3,80}\b(?:and|but) (?:it|they|that)\b"
    r"|let us (?:switch to|standardi[sz]e on)(?! .*\b(?:branch|main|master|tab|task|mode|next))"
    r"|(?:\S+ ){1,6}(?:must|should) (?:always|never) )"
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


def is_plain_rule(plain_text: str) -> bool:
    if plain_text.endswith("?"):
        return False
    return bool(_ONWARD.search(plain_text) or _RULE.match(without_filler(plain_text)))
