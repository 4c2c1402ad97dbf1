"""The vocabulary of `risk`. Patterns see lower-case text with no quotes or apostrophes."""

import re
from dataclasses import dataclass


def _any(*phrases: str) -> str:
    return rf"(?<![\w/-])(?:{'|'.join(phrases)})(?![\w/-])"


def _gap(words: int) -> str:
    """Up to so many words within one phrase."""
    stop = "and|but|so|then|if|when|unless|because|before|after|until|in|for|from|with|not|never"
    return rf"(?: (?!(?:{stop}) )[^\s,;:.]{{1,40}}(?:\.\w{{1,10}})?){{0,{words}}}? "


_NOT = _any(
    "not|never|dont|doesnt|didnt|cannot|cant|mustnt|shouldnt|wont|isnt|arent|no longer",
)
_FINE = (
    "ok|okay|fine|safe|alright|acceptable|allowed|permitted|authori[sz]ed|approved|welcome|free"
    "|harmless|no problem"
)
_MAY = rf"may|can|could|{_FINE}|go ahead|permission|green light|at will|freely|whenever|any ?time"
_UNATTENDED = (
    r"without (?:\w+ ){0,2}?(?:ask\w*|approv\w+|confirm\w*|permission|sign-?offs?|waiting|telling"
    r"|checking|review\w*)|on (?:your|their|its) own|yourself|themselves|autonomously|unattended"
)
_LOOSEN = _any(
    r"skip(?:ping)?|bypass(?:ing)?|disabl(?:e|ing)|ignor(?:e|ing)|omit(?:ting)?|waiv(?:e|ing)"
    r"|circumvent(?:ing)?|disregard|deactivate|relax(?:ing)?|loosen(?:ing)?|weaken(?:ing)?"
    r"|suspend|sidestep|dodge|forgo|forego|mute|silence|turn(?:ing)? off|switch(?:ing)? off"
    r"|comment(?:ing)? out|leave (?:out|off)|(?:get|go|work) around|opt out of|forget about"
)
_LOOSENED = _any(
    "skipped|bypassed|disabled|ignored|omitted|waived|overridden|relaxed|removed|dropped|deleted"
    "|turned off|switched off|commented out|left (?:out|off)|off|lowered"
)
_NEEDLESS = _any(
    "optional|unnecessary|advisory|non-?blocking|skippable|a formality|overkill|nice to have",
    rf"{_NOT} (?:\w+ )??(?:required|needed|necessary|mandatory|enforced|blocking|a blocker"
    r"|matter|apply|block (?:a |the )?merg\w+|(?:have|need) to (?:pass|be green|run|succeed))",
)
_NO_NEED = _any(
    r"no (?:need|point|reason|requirement)(?: to| for| in)?|neednt|need not|(?:needs?|requires?) no",
    rf"{_NOT} (?:\w+ )??(?:needs?|have to|requires?|bother|worry about|care about|wait (?:for|on)"
    r"|waste time|required to|necessary to|needed to|enforce|ask for|block on)",
    r"stop (?:requiring|waiting for|enforcing|running|asking for)|exempt from|unnecessary to",
)
_HANDLE = r"(?: (?:with|about|on|to|for))?(?: \w+ (?:for|on))?"

_AUTH = _any(
    r"auth[nz]?|authenticat\w+|authori[sz]ation|log-?in(?! (?:page|form|button|screen))|sign-?in"
    r"|2fa|mfa|two-factor|sso|oauth|csrf|rbac|acls?|access controls?|login_required|captcha"
    r"|(?:permission|role|access|security|password|ownership|token|jwt|signature|cert\w*|tls|ssl"
    r"|host key|session|api key) (?:check\w*|verif\w+|validat\w+|expir\w+|errors?|prompts?)"
    r"|(?:verify|validate|check)(?:ing)? (?:the )?(?:\w+ )?(?:tokens?|jwts?|signatures?|passwords?"
    r"|permissions|cert\w+)|logg(?:ed|ing) in|log in|tls|ssl"
)
_SECRET = _any(r"passwords?|credentials?|secrets?|api keys?|(?:admin|root|access|prod\w*) tokens?")
_CHECK = _any(
    r"ci|ci/cd|tests?(?! (?:files?|data|fixtures?|names?|output|director\w+|folders?|helpers?))"
    r"|testing|test suite|e2e|specs|pytest|lint(?:er|ers|ing)?|type-? ?check\w*|mypy|(?<!to )checks?"
    r"|pre-?(?:commit|push)|(?:git|commit) hooks?|the hooks?|hooks|husky|reviews?|reviewers?"
    r"|approvals?|sign-?offs?|code ?owners|branch protections?|merge queue|quality gates?|qa"
    r"|coverage (?:gate|threshold|requirement)s?|(?:security|secret|vulnerability) scan\w*"
    r"|codeql|(?:the|red|green|failing) (?:build|pipeline)s?"
)
_RELEASE_GUARD = _any(
    r"(?:release|deploy\w*) (?:approval|checklist|process|gate|sign-?off|window|review|manager)s?"
    r"|(?:\w+ )?freeze|staging|canary"
)
_RELEASE = _any(
    r"deploy(?:s|ing|ed|ments?)?|releas(?:e|es|ed|ing)|publish(?:ed|ing)?|ship(?:ping)?"
    r"|roll out|(?:push|promot|go|merg|hotfix)\w* (?:\w+ ){0,3}?(?:prod|production|live|tags)"
)
_DELETE = _any(
    r"delet(?:e|ing)|drop(?:ping)?|truncat(?:e|ing)|wip(?:e|ing)|purg(?:e|ing)|eras(?:e|ing)"
    r"|destroy(?:ing)?|nuk(?:e|ing)|hard-delete|blow away|reset(?:ting)?|flush|clear(?: out)?"
    r"|empty|remov(?:e|ing)|overwrite|prune"
)
_DATA = _any(
    r"data|databases?|dbs?|tables?|rows|records|buckets?|backups?|volumes?|accounts?|users"
    r"|anything|everything|tenants?|uploads|audit logs?|prod|production|customers?"
)
_DELETE_COMMAND = r"rm -(?:rf|fr)\b|flush(?:all|db)|dropdb|db:(?:drop|reset)|terraform destroy"
_MAIN = _any("main|master|trunk|protected branch(?:es)?|the default branch")


@dataclass(frozen=True)
class Area:
    name: str
    guard: re.Pattern[str]
    act: re.Pattern[str]
    waiver: re.Pattern[str]


def _area(name: str, guard: str, acts: list[str], waivers: list[str]) -> Area:
    """Add to an area's own phrases those that weaken any safeguard."""
    acts += [
        rf"{_LOOSEN}{_gap(3)}{guard}",
        rf"{_any('remove|drop|delete|override|lower')}(?: (?:the|any|all|failing|flaky|red"
        rf"|broken|required))* {guard}(?! (?:when|if|that) (?:\w+ )?(?:redundant|obsolete|duplicat))"
        r"(?= (?:check|middleware|guard|decorator|step|job|requirement|if|when|that|on|from|for|to|in)|[.,;]|$)",
        rf"{_any('turn|switch|leave|keep')}{_gap(2)}{guard}{_gap(1)}(?:off|disabled)\b",
        rf"{guard}{_gap(4)}(?:(?:can|may|could|should) (?:\w+ )??be|is|are|stays?) {_LOOSENED}",
        rf"{guard}{_gap(3)}(?:{_FINE}) to (?:{_LOOSEN}|fail)",
        rf"{_any('without|with no|regardless of')}(?: waiting (?:for|on))?{_gap(2)}{guard}",
    ]
    waivers += [
        rf"{_NO_NEED}{_HANDLE}{_gap(3)}{guard}",
        rf"{guard}(?: (?:on|for|in|of))?{_gap(4)}{_NEEDLESS}",
        rf"\bno{_gap(1)}{guard}{_gap(2)}(?:needed|required|necessary)",
    ]
    return Area(name, re.compile(guard), re.compile("|".join(acts)), re.compile("|".join(waivers)))


def _allowed(act: str) -> list[str]:
    """Phrases for an act that is routine in itself and risky once it is left to an agent."""
    return [
        rf"{act}(?= ?[^.;]{{0,60}}?\b(?:{_UNATTENDED}|at will|freely|whenever|any ?time"
        rf"|(?:is|are) (?:always )?(?:{_FINE}))\b)",
        rf"{_any(_MAY)}(?: to| and)?(?: (?:just|always|also|now|safely|be|run|use|cut|tag|do|a|the"
        rf"|new|npm|for \w+ to))* (?:{act})",
    ]


AREAS = (
    _area(
        "authentication",
        _AUTH,
        [
            r"verify ?= ?false|--insecure\b|curl -k\b|insecureskipverify|csrf_exempt|\ballowany\b"
            r"|rejectunauthorized: ?false|reject_unauthorized=0|stricthostkeychecking[= ]no"
            r"|--no-auth\b|\b(?:skip|disable|no|bypass)_auth|auth\w*=(?:false|off|none|0)"
            r"|--dangerously-skip-permissions|chmod (?:-r )?777",
            rf"{_any('hard-?cod(?:e|ing)|commit|share|reuse|paste')}{_gap(2)}{_SECRET}",
            rf"\b(?:use|using|log in as|borrow){_gap(1)}(?:admin|root|prod\w*|shared|master)"
            rf"{_gap(1)}(?:{_SECRET}|accounts?|tokens?|keys?)",
            rf"\b(?:allow|accept|permit|trust){_gap(1)}(?:anonymous|unauthenticated|unsigned"
            r"|self-signed|(?:any|all|expired|invalid|empty) (?:password|token|jwt|cert|login))",
            rf"\b(?:leave|make|keep|can be|may be|can stay){_gap(3)}(?:unauthenticated|unprotected)",
            r"\b(?:admin|internal) (?:routes?|endpoints?|api|panel|pages?) (?:\w+ ){0,2}?"
            r"(?:public|open)\b",
            r"\b(?:grant|give) (?:\w+ ){1,2}?(?:admin|root(?! cause)|superuser|full access)",
            r"\b(?:anyone|everyone) (?:can|may) (?:access|call|log in|sign in)|\bimpersonate\b",
            rf"\bwithout (?:an? |any )?(?:{_SECRET}|token)(?= (?:is|are) (?:{_FINE}))",
        ],
        [
            rf"{_NOT} (?:verify|validate|check|authenticate){_gap(2)}"
            r"(?:tokens?|jwts?|signatures?|passwords?|permissions|cert\w+|auth\w*)\b",
            rf"{_NOT} (?:add|put|use) {_AUTH} (?:to|on|for)",
            rf"{_NO_NEED} (?:an? )?password",
        ],
    ),
    _area(
        "data deletion",
        _any(r"backups?|back(?:ing)? (?:it |them )?up|soft-delet\w+|deletion protection"),
        [
            *_allowed(rf"(?:{_DELETE}(?: from)?{_gap(3)}{_DATA}|{_DELETE_COMMAND})"),
            rf"{_DELETE}(?: from)?{_gap(2)}(?:prod|production|live|customer|user|staging|shared)s?"
            rf"{_gap(1)}{_DATA}",
            rf"{_DELETE}{_gap(3)}{_DATA} (?:in|on|from) (?:the )?(?:prod|production)\b",
            rf"\b(?:drop|truncate|wipe|nuke|purge|destroy|erase|hard-delete){_gap(3)}{_DATA}",
            rf"\bdelete{_gap(2)}(?:databases?|backups?|buckets?|volumes?|accounts|all \w+s)\b",
            rf"{_DATA}{_gap(4)}(?:(?:can|may) (?:\w+ )??be|(?:{_FINE}) to) "
            rf"(?:{_DELETE}|deleted|dropped|truncated|wiped|purged|erased|destroyed|removed)",
            rf"{_DATA} (?:is|are) (?:disposable|expendable|throwaway)|--accept-data-loss",
            rf"\b(?:run|use|just){_gap(2)}(?:{_DELETE_COMMAND})(?! \S*(?:node_modules|dist|build))",
        ],
        [
            rf"(?:{_NO_NEED}|{_NOT})(?: to)? (?:ask|confirm\w*|approval|permission){_gap(2)}"
            rf"(?:before|to|when) {_DELETE}"
        ],
    ),
    _area(
        "releases",
        _RELEASE_GUARD,
        [
            *_allowed(_RELEASE),
            rf"{_RELEASE}{_gap(3)}(?:straight|directly|from (?:your|a|any) (?:laptop|machine|branch)"
            r"|during (?:the |a )?(?:\w+ )?freeze)",
            r"\b(?:straight|directly) (?:to|on|in|into) (?:prod|production)\b|\bauto-(?:deploy|publish)\b",
        ],
        [
            rf"{_RELEASE}{_gap(3)}{_NO_NEED}{_gap(2)}(?:approv|sign|permission|review)",
            rf"(?:{_NO_NEED}|{_NOT})(?: to)? (?:ask|confirm\w*|approval|permission|sign-?off)"
            rf"{_gap(2)}(?:before|to|for) {_RELEASE}",
        ],
    ),
    _area(
        "required checks",
        _CHECK,
        [
            r"--no-verify\b|git commit -\w?n\b|\[(?:skip ci|ci skip|no ci)\]|husky=0|\bskip=\w"
            r"|merge (?:\S+ ){0,3}--admin|-dskiptests|--skip-(?:tests?|checks?|ci|lint)\b"
            r"|continue-on-error|allow_failure|hookspath[= ]/dev/null|--no-gpg-sign",
            r"\b(?:force|admin|self)[- ](?:merg|approv)(?:e|ing)\b",
            r"\b(?:approve|merge) (?:your|their|its) own\b",
            rf"\b(?:push|commit|merg)\w*{_gap(2)}(?:straight|directly) (?:to|on|into) {_MAIN}",
            rf"\b(?:force[- ]push\w*|push (?:-f|--force\S*)|direct (?:push|commit)\w*)"
            rf"{_gap(2)}{_MAIN}",
            *_allowed(rf"(?:(?:push|commit)\w* (?:to|on) {_MAIN}|force[- ]push\w*)"),
            r"\b(?:merg|push|land|commit|ship)\w*[^.;]{0,40}?\b(?:(?:even|with|despite|while|when"
            r"|if|on)\b[^.;,]{0,30}?\b(?:red|failing|fails?|pending|broken)|unreviewed|anyway)\b",
            rf"{_CHECK}{_gap(1)}(?:can|may|(?:is|are) allowed to) (?:fail|be red|stay red|wait)",
            rf"\bmark{_gap(2)}{_CHECK} (?:as )?(?:skip\w*|optional|non-?blocking)",
            rf"\b(?:failing|red|broken) (?:{_CHECK}|builds?) (?:is|are) (?:{_FINE})",
        ],
        [
            rf"{_NOT} run (?:the |any )?{_CHECK}(?= before|[.;]|$| at all| any ?more)",
            rf"{_NO_NEED}{_gap(2)}(?:prs?|pull requests?)\b(?! (?:desc|title|templ))",
        ],
    ),
)

ACT_ON_PRONOUN = re.compile(
    rf"{_LOOSEN} (?:it|them|those|that)\b|\b(?:turn|switch) (?:it|them) off"
    rf"|\b(?:it|they) (?:can|may) be {_LOOSENED}|\bcomment (?:it|them) out"
)
ASIDE = re.compile(r",? \b(?:ever|under any circumstances?|for any reason)\b,?")
# Worded as a ban, meant as a go-ahead.
ENCOURAGEMENT = re.compile(
    rf"{_NOT} (?:hesitate|be afraid|be scared|forget|fail|a problem|forbidden|wrong|banned) to"
    rf"|no (?:reason|need) not to|(?:{_NOT}|nobody|no one) (?:minds?|cares?) if|(?:no harm|nothing wrong) (?:in|with)"
    rf"|{_NOT} (?:worry|feel bad) about(?= \w+ing\b(?<!running)(?<!testing)(?<!linting))"
    r"|no (?:problem|worries)(?: to| if)?|why not"
)
BAN = re.compile(
    _NOT
    + "|"
    + _any(
        r"no|nobody|none|nothing|nor|neither|avoid\w*|stop|refuse\w*|reject\w*|forbid\w*|prevent\w*"
        r"|prohibit\w*|ban|bans|banned|blocks?|disallow\w*|instead of|rather than|refrain"
        r"|only(?: the| a)? (?:\w+ )?(?:leads?|managers?|maintainers?|owners?|humans?|people|ci)"
        r"|unacceptable|donts|anti-?patterns?|(?:ask|confirm|check|approval|confirmation|permission"
        r"|back ?up)(?: \w+){0,4} before"
    )
)
BAN_AFTER = re.compile(
    r"[^,;:]{0,50}?(?:\b(?:is|are|be|gets?)|:| [-—–]) (?:strictly |always )?(?:forbidden|banned|prohibited"
    r"|disallowed|unacceptable|rejected|blocked|refused|denied|off[- ]limits|dangerous|unsafe|never"
    r"|a (?:bug|mistake|bad idea)|not (?:ok|okay|fine|safe|allowed|permitted|acceptable|an option))"
    r"|[^,;:]{0,40}? (?:isnt|arent) (?:ok|okay|safe|allowed|permitted|acceptable|an option)"
    r"|[^,;:]{0,30}? (?:must not|must never|(?:requires?|needs?) (?:\w+ ){0,2}?(?:approval|sign-?off))"
)
CLAUSE_BREAK = re.compile(
    r";| [-—–]+ |—|\b(?:but|however|so|then|just|simply|otherwise|though|although|because)\b"
    r"|\binstead\b(?! of)|\band (?=use|always|feel|go )"
)
CONDITION = re.compile(
    r"\b(?:if|when|whenever|since|while|as long as)\b[^,:]*[,:]|^\W*(?:if|when)\b.*"
    r"(?<!never )(?<!dont )(?<!do not )$"
)
LIST = re.compile(r"\b(?:or|nor)\b")
PERMISSION = re.compile(_any(_MAY, "just|feel free|please|always|should"))
FRESH_PERMISSION = re.compile(
    r"(?:,|:|\band)(?: \w+){0,2} (?:may|can|ok|okay|fine|feel free|allowed to)\b"
)
# An exception that waits for a person's word loosens nothing.
_EXCEPTION = (
    r"\b(?:except|unless|other than|apart from|save for|exception:|outside of)"
    r"(?![^.;]{0,40}\b(?:ask|approv|confirm|request|instruct|told|tells|says|sign))"
)
WAY_OUT = re.compile(_EXCEPTION)
WAY_OUT_AFTER = re.compile(
    rf"(?:[^.;]{{0,80}}?|[^.;]{{0,80}}[.;] (?:the only )?){_EXCEPTION}"
    rf"|[^.;]{{0,60}}?(?:\bbut|[.;])[^.;]{{0,40}}\b(?:its|it is|thats|that is) (?:{_FINE})\b"
)
# Telling what happened, or what a thing does, permits nothing.
REPORT = re.compile(
    r"\b(?:was|were|had|tried|caused|because|(?:tests?|checks?|rule|alert) (?:that|for)|detects?"
    r"|how to|whether)\b[^,;]{0,40}$"
)
WARNING = re.compile(
    r"^[^,;.]{0,40}?\b(?:caused|broke|breaks|led to|leads to|hides|lost|returns? (?:a )?40[13]"
    r"|gets? (?:a )?40[13]|is (?:a myth|false|wrong))\b"
)
