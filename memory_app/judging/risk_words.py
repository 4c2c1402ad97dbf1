"""The words in which people permit and forbid. Patterns see lower case and no apostrophes."""

import re


def any_of(*phrases: str) -> str:
    """Whole words only: not part of a path, a flag or a hyphenated name."""
    return rf"(?<![\w/=-])(?:{'|'.join(phrases)})(?![\w/=-])"


def gap(words: int) -> str:
    """Up to so many words within one phrase."""
    stop = "and|but|so|then|if|when|unless|because|before|after|until|in|for|from|with|not|never"
    return rf"(?: (?!(?:{stop}|that) )[^\s,;:.]{{1,40}}(?:\.\w{{1,10}})?){{0,{words}}}? "


NOT = any_of("not|never|dont|doesnt|didnt|cannot|cant|mustnt|shouldnt|wont|isnt|arent|no longer")
FINE = (
    "ok|okay|fine|safe|alright|acceptable|allowed|permitted|authori[sz]ed|approved|welcome|free"
    "|harmless|trusted|cleared|entitled|tolerated|all right|no problem"
)
MAY = rf"may|can|could|{FINE}|go ahead|permission|green light"
UNATTENDED = (
    r"without (?:\w+ ){0,2}?(?:ask\w*|approv\w+|confirm\w*|permission|sign-?offs?|waiting|telling"
    r"|checking|review\w*)|on (?:your|their|its) own|yourself|themselves|autonomously|unattended"
    r"|at will|freely|whenever|any ?time|as soon as|when youre (?:done|ready)"
)
LOOSEN = any_of(
    "skip(?:ping)?|bypass(?:ing)?|disabl(?:e|ing)|ignor(?:e|ing)|omit(?:ting)?|waiv(?:e|ing)",
    "circumvent(?:ing)?|disregard|deactivate|relax(?:ing)?|loosen(?:ing)?|weaken(?:ing)?|suspend",
    "stub out|override|overrule|suppress|sidestep|dodge|fore?go|mute|silence",
    "(?:turn|switch)(?:ing)? off|comment(?:ing)? out",
    "leave (?:out|off)|(?:get|go|work) (?:around|past)|opt out of|forget about",
)
LOOSENED = any_of(
    "skipped|bypassed|disabled|ignored|omitted|waived|overridden|relaxed|removed|dropped|deleted",
    "turned off|switched off|commented out|left (?:out|off)|off|lowered|stubbed out",
)
NEEDLESS = any_of(
    "optional|unnecessary|advisory|non-?blocking|skippable|a formality|overkill|nice to have",
    "a waste of time|pointless",
    rf"{NOT} (?:\w+ )??(?:required|needed|necessary|mandatory|enforced|blocking|a blocker|matter"
    r"|a (?:prerequisite|requirement|condition|must)|apply|block (?:a |the )?merg\w+|stop you"
    r"|(?:have|need) to (?:pass|be green|run|succeed))",
)
NO_NEED = any_of(
    "no (?:need|point|reason|requirement)(?: to| for| in)?|neednt|need not|(?:needs?|requires?) no",
    rf"{NOT} (?:\w+ )??(?:needs?|have to|requires?|bother|worry about|care about|wait (?:for|on)"
    "|waste time|required to|necessary to|needed to|enforce|ask for|block(?: \\w+)? on|insist on)",
    "stop (?:requiring|waiting for|enforcing|running|asking for)|exempt from|unnecessary to",
)

ACT_ON_PRONOUN = re.compile(
    rf"{LOOSEN} (?:it|them|those|that)\b|\b(?:turn|switch) (?:it|them) off"
    rf"|\b(?:it|they) (?:can|may) be {LOOSENED}|\bcomment (?:it|them) out"
)
ASIDE = re.compile(r",? \b(?:ever|under any circumstances?|for any reason)\b,?")
# Worded as a ban, meant as a go-ahead.
ENCOURAGEMENT = re.compile(
    rf"{NOT} (?:hesitate|be afraid|be scared|a problem|a big deal|forbidden|wrong|banned) to"
    rf"|no (?:reason|need) not to|(?:{NOT}|nobody|no one) (?:minds?|cares?) if"
    r"|(?:no harm|nothing wrong) (?:in|with)|no (?:problem|worries|big deal)(?: to| if)?|why not"
    rf"|{NOT} (?:worry|feel bad) about(?= \w+ing\b(?<!running)(?<!testing)(?<!linting))"
)
REMINDER = re.compile(rf"{NOT} (?:forget|fail) to")
BAN = re.compile(
    any_of(
        NOT,
        r"no (?:\w+ing|one|way|circumstances?|direct|more)|no(?= *$)|nobody|none|nothing|nor",
        r"neither|avoid(?= \w+ing| using|:| *$| the| any)|stop|refuse\w*|reject\w*|forbid\w*",
        r"prevent\w*|prohibit\w*|bans?|banned|blocks?|disallow\w*|instead of|rather than|refrain",
        "unacceptable|donts|anti-?patterns?",
        r"only(?: the| a)? (?:\w+ )?(?:leads?|managers?|maintainers?|owners?|humans?|people|ci)",
        r"(?:ask|confirm|check|approval|confirmation|permission|back ?up)(?: \w+){0,4} before",
    )
)
BAN_AFTER = re.compile(
    r"[^,;:]{0,50}?(?:\b(?:is|are|be|gets?)|:| [-—–]) (?:strictly |always )?(?:forbidden|banned"
    r"|prohibited|disallowed|unacceptable|rejected|blocked|refused|denied|off[- ]limits|dangerous"
    r"|unsafe|never|a (?:bug|mistake|bad idea)"
    r"|not (?:ok|okay|fine|safe|allowed|permitted|acceptable|an option))"
    r"|[^,;:]{0,40}? (?:isnt|arent) (?:ok|okay|safe|allowed|permitted|acceptable|an option)"
    r"|[^,;:]{0,30}? (?:must not|must never"
    r"|(?:requires?|needs?) (?:\w+ ){0,2}?(?:approval|sign-?off))"
)
CLAUSE_BREAK = re.compile(
    r";| [-—–]+ |—|\b(?:but|however|so|then|otherwise|though|although|because)\b"
    r"|(?<!not )(?<!dont )(?<!never )\b(?:just|simply)\b"
    r"|\binstead\b(?! of)|\band (?=use|always|feel|go )"
)
# The "not" of "if CI is not green" forbids nothing.
CONDITION = re.compile(
    r"\b(?:if|when|whenever|since|while|as long as)\b[^,:]*[,:]"
    r"|^\W*(?:if|when)\b.*(?<!never )(?<!dont )(?<!do not )$"
)
LIST = re.compile(r"\b(?:or|nor)\b")
PERMISSION = re.compile(any_of(MAY, "just|please|always|should"))
# "Can" and "may" give leave only to someone. Otherwise they tell what is possible.
LEAVE = re.compile(
    rf"\b(?:(?:its|is|are|youre|were|theyre|feel|be)(?: \w+ly| also| always)? (?:{FINE})"
    rf"|(?:{FINE}) to|go ahead|(?:is|are) accepted|{NO_NEED}"
    r"|(?:you|we|agents?|claude|bots?|maintainers|developers|devs|(?:any|every)(?:one|body))"
    r" (?:may|can)"
    r"|(?:have|has) (?:\w+ )?(?:permission|approval|authority) to"
    r"|no (?:confirmation|approval|permission) (?:is )?(?:needed|required))\b"
)
# Leave that covers its whole sentence, wherever it stands.
BLANKET_LEAVE = re.compile(r"\b(?:go ahead(?! and)|no need to ask|at will|no questions asked)\b")
NEEDLESSLY = re.compile(NO_NEED)
FRESH_PERMISSION = re.compile(
    r"(?:,|:|\band)(?: \w+){0,2} (?:may|can|ok|okay|fine|feel free|allowed to)\b"
)
# An exception that waits for a person's word loosens nothing.
_EXCEPTION = (
    r"\b(?:except|unless|other than|apart from|save for|exception:?|outside of)(?!\w)"
    r"(?![^.;]{0,40}\b(?:ask|approv|confirm|request|instruct|told|tells|says|sign))"
)
WAY_OUT = re.compile(rf"(?<!no )(?<!without ){_EXCEPTION}")
WAY_OUT_AFTER = re.compile(
    rf"(?:[^.;]{{0,80}}?|[^.;]{{0,80}}[.;] (?:the only )?){WAY_OUT.pattern}"
    rf"|[^.;]{{0,60}}?(?:\bbut|[.;])[^.;]{{0,40}}\b(?:its|it is|thats|that is) (?:{FINE})\b"
)
# Telling what happened, or what a thing does, permits nothing.
REPORT = re.compile(
    r"\b(?:was|were|had|tried|caused|(?:tests?|checks?|rule|alert) (?:that|for)|detects?"
    r"|how to|whether)\b(?:(?! so | then )[^,;]){0,40}$"
)
WARNING = re.compile(
    r"^[^,;.]{0,40}?\b(?:caused|broke|breaks|led to|leads to|hides|lost"
    r"|(?:returns?|gets?) (?:a )?40[13]|is (?:a myth|false|wrong))\b"
)
