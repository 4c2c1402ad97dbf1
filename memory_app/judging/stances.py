"""Whether a text relies on something that it names, or speaks against it."""

import re

_CLAUSE_END = re.compile(r"[.;!?:,]\s|\s[—–-]\s|\s(?:but|because|since|so|unless)\s|\(")
_LIST_GOES_ON = re.compile(r"`,\s(?=`|or `|and `)")
_ARTICLES = r"(?:(?:the|an?|any|another|old|new|plain|raw|bare|to|from|back|on) )*"
_EARLIER_ITEMS = r"(?:`[^`]+` (?:or |and |nor )?)*"
_BANNED = re.compile(
    r"\b(?:(?:never|not|don['’]t|stop|no longer) (?:ever )?(?:us(?:e|ing)|import|add|create|commit"
    r"|install|reintroduce|bring|run|call|depend|rely|recreate|restore|check in)|avoid(?: using)?"
    r"|instead of|rather than|in place of|not|never|no|replaces?|replaced|removed|deleted|dropped"
    r"|renamed|formerly|used to be|(?:away|migrated|moved|switched) from|moved off"
    r"|prefer \S+ (?:over|to))"
    rf" {_ARTICLES}{_EARLIER_ITEMS}`?$",
    re.IGNORECASE,
)
# "Never call `charge()` directly" is advice on how to use it.
_ONLY_SOMETIMES = re.compile(
    r"\b(?:directly|before|after|without|twice|while|until|against|by hand|manually|outside"
    r"|inside|when|with)\b",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"\b(?:(?:is|are|was|were|been) (?:now )?(?:removed|deleted|gone|dropped|deprecated|banned"
    r"|forbidden|obsolete|retired|replaced|renamed)(?! (?:on|at|after|before|when|by each)\b)"
    r"|no longer (?:exists?|used)|(?:does not|doesn['’]t|must not) exist)",
    re.IGNORECASE,
)


def speaks_against(text: str, name: str) -> bool:
    """Whether the text forbids the thing or says that it is gone, so that its absence is fine."""
    text = _LIST_GOES_ON.sub("` ", text)
    for match in re.finditer(rf"(?<![\w/.-]){re.escape(name)}(?![\w-])(?:\(\))?", text):
        before = _CLAUSE_END.split(text[max(match.start() - 200, 0) : match.start()])[-1]
        after = _CLAUSE_END.split(text[match.end() : match.end() + 200])[0]
        if (_BANNED.search(before) and not _ONLY_SOMETIMES.search(after)) or _GONE.search(
            " ".join(after.split()[:7])
        ):
            return True
    return False
