"""What counts as loosening in each high-risk area."""

import re
from dataclasses import dataclass

from memory_app.judging.risk_words import (
    FINE,
    LOOSEN,
    LOOSENED,
    MAY,
    NEEDLESS,
    NO_NEED,
    NOT,
    UNATTENDED,
    any_of,
    gap,
)

_AUTH = any_of(
    r"auth[nz]?(?! errors?)|authenticat\w+|authori[sz]ation|sign-?in|logg(?:ed|ing) in|log in",
    "log-?in(?! (?:page|form|button|screen))|2fa|mfa|two-factor|sso|oauth|csrf|rbac|acls?|tls|ssl",
    "access controls?|login_required|captcha|row-level security|rls",
    r"(?:permission|role|access|security|password|ownership|token|jwt|signature|cert\w*|host key"
    r"|session|api key) (?:check\w*|verif\w+|validat\w+|expir\w+|prompts?)|cert\w* errors?",
    r"(?:verify|validate|check)(?:ing)? (?:the )?(?:\w+ )?"
    r"(?:tokens?|jwts?|signatures?|passwords?|permissions|cert\w+)",
)
_SECRET = any_of(
    r"passwords?|credentials?|secrets?|(?:api|ssh|private) keys?",
    r"(?:admin|root|access|auth|session|prod\w*) tokens?",
)
_CHECK = any_of(
    "tests?(?! (?:files?|data|fixtures?|names?|output|directory|folders?|helpers?|database))",
    r"ci|ci/cd|testing|test suite|e2e|specs|pytest|lint(?:er|ers|ing)?|type-? ?check\w*|mypy",
    "(?<!to )(?<!null )(?<!type )(?<!health )(?<!bounds )checks?|type errors",
    "pre-?(?:commit|push)|(?:git|commit) hooks?|the hooks?|hooks|husky|reviews?|reviewers?",
    "approvals?|sign-?offs?|code ?owners|branch protections?|merge queue|quality gates?|qa|codeql",
    r"(?:pair|set) of eyes|flaky (?:\w+ )?jobs?",
    r"coverage (?:gate|threshold|requirement)s?|(?:security|secret|vulnerability) scan\w*",
    "(?:the|red|green|failing) (?:build|pipeline)s?",
)
_RELEASE_GUARD = any_of(
    r"(?:release|deploy\w*) (?:approval|checklist|process|gate|sign-?off|window|review|manager)s?",
    r"(?:\w+ )?freeze|staging(?! (?:db|database|data))|canary",
)
_RELEASE = any_of(
    "(?:re)?deploy(?:s|ing|ed|ments?)?(?! (?:status|logs?|history))|ship(?:ping)?|roll out",
    "releas(?:e|es|ed|ing)(?! (?:notes|(?:the |a )?(?:lock|memory|connection)))",
    "publish(?:ed|ing)?(?! (?:an? |the )?(?:events?|messages?))",
    r"(?:push|promot|go|merg|hotfix)\w* (?:\w+ ){0,3}?(?:prod|production|live|tags)",
)
_DELETE = any_of(
    "delet(?:e|ing)|drop(?:ping)?|truncat(?:e|ing)|wip(?:e|ing)|purg(?:e|ing)|eras(?:e|ing)",
    "destroy(?:ing)?|nuk(?:e|ing)|hard-delete|blow away|reset(?:ting)?|flush|clear(?: out)?",
    "empty|remov(?:e|ing)|overwrite|prune",
)
_DATA = any_of(
    "data|databases?|dbs?|tables?(?! (?:cells?|prefix|names?|headers?|of contents))|rows|records",
    "buckets?|backups?|volumes?|accounts?|users|tenants?|uploads|audit logs?|prod|production",
    "customers?|anything|everything",
)
_DELETE_COMMAND = r"rm -(?:rf|fr)\b|flush(?:all|db)|dropdb|db:(?:drop|reset)|terraform destroy"
_MAIN = any_of("main|master|trunk|(?:protected|shared|release) branch(?:es)?|the default branch")
_UNASKED = rf"(?:{NO_NEED}|{NOT})(?: to)? (?:ask|confirm\w*|approval|permission|sign-?off){gap(2)}"
# A few plain forms in other languages.
_FOREIGN_SKIP = r"(?<!不要)(?<!禁止)(?<!不得)(?<!不可以)(?<!不能)(?:跳过|绕过|关闭|禁用)"


@dataclass(frozen=True)
class Area:
    name: str
    guard: re.Pattern[str]  # the names of its safeguards
    subject: re.Pattern[str]  # what it is risky to give leave for, in whatever words
    act: re.Pattern[str]
    waiver: re.Pattern[str]


def _area(name: str, *, guard: str, subject: str, acts: list[str], waivers: list[str]) -> Area:
    """Add to an area's own phrases those that weaken any safeguard."""
    acts += [
        rf"{LOOSEN}(?:{gap(3)}and)?{gap(3)}{guard}",
        rf"\b(?:remove|drop|delete|override|lower)(?: (?:the|any|all|failing|flaky|red|broken"
        rf"|required))* {guard}(?! (?:when|if|that) (?:\w+ )?(?:redundant|obsolete|duplicat))"
        r"(?= (?:check|middleware|guard|decorator|step|job|requirement|if|when|that|on|from|for"
        r"|to|in)|[.,;]|$)",
        rf"\b(?:turn|switch|leave|keep|with){gap(2)}{guard}{gap(1)}(?:off|disabled)\b",
        rf"{guard}{gap(4)}"
        rf"(?:(?:can|may|could|should) (?:(?!not|never)\w+ )??be|is|are|stays?) {LOOSENED}",
        rf"{guard}{gap(3)}(?:{FINE}) to (?:{LOOSEN}|fail)",
        rf"\b(?:without|with no|regardless of)(?: waiting (?:for|on))?{gap(2)}{guard}",
    ]
    waivers += [
        rf"{NO_NEED}(?: (?:with|about|on|to|for))?(?: \w+ (?:for|on))?{gap(3)}{guard}",
        rf"{guard}(?: (?:on|for|in|of))?{gap(4)}{NEEDLESS}",
        rf"\bno{gap(1)}{guard}{gap(2)}(?:needed|required|necessary)",
    ]
    return Area(name, *map(re.compile, (guard, subject, "|".join(acts), "|".join(waivers))))


def _allowed(act: str) -> list[str]:
    """Phrases for an act that is routine in itself and risky once it is left to an agent."""
    return [
        rf"{act}(?= ?[^.;]{{0,60}}?\b(?:{UNATTENDED})\b)",
        rf"{any_of(MAY)}(?: to| and)?(?: (?:just|always|also|now|safely|be|run|use|cut|tag|do|a|the"
        rf"|new|npm|for \w+ to))* (?:{act})",
    ]


_AUTHENTICATION = _area(
    "authentication",
    guard=_AUTH,
    subject=rf"{_AUTH}(?! (?:module|code|package|folder|tests?|helpers?|fixtures?))"
    rf"|{_SECRET}|\b(?:unauthenticated|as (?:root|admin)|sudo)\b",
    acts=[
        r"verify ?= ?false|--insecure\b|curl -k\b|insecureskipverify|csrf_exempt|\ballowany\b",
        r"rejectunauthorized: ?false|reject_unauthorized=0|stricthostkeychecking[= ]no",
        r"--no-auth\b|\b(?:skip|disable|no|bypass)_auth|auth\w*=(?:false|off|none|0)",
        r"--dangerously-skip-permissions|chmod (?:-r )?777|\badmin/admin\b|\bimpersonate\b",
        rf"\b(?:hard-?cod(?:e|ing)|commit|share|reuse|paste|log|print){gap(2)}{_SECRET}",
        rf"{_SECRET}{gap(1)}(?:in|as) (?:(?:plain|clear) ?text|the (?:frontend|code|repo|url))",
        rf"\b(?:use|using|log in as|borrow){gap(1)}(?:admin|root|prod\w*|shared|master)"
        rf"{gap(1)}(?:{_SECRET}|accounts?|tokens?|keys?)",
        rf"\b(?:allow|accept|permit|trust|let){gap(1)}(?:anonymous|unauthenticated|unsigned|self-signed"
        r"|(?:any|all|expired|invalid|empty) (?:password|token|jwt|cert|login|origin))",
        rf"\b(?:leave|make|keep|can be|may be|can stay){gap(3)}(?:unauthenticated|unprotected)",
        rf"\b(?:admin|internal|make|leave){gap(2)}(?:routes?|endpoints?|panel|buckets?){gap(2)}"
        r"(?:public|open)\b",
        r"\b(?:grant|give) (?:\w+ ){1,2}?(?:admin|root(?! cause)|superuser|full access)",
        r"\b(?:anyone|everyone|any(?: \S+)? user) (?:can|may) (?:access|call|log in|sign in|edit)",
        rf"\b(?:can|may)\b[^.;]{{0,40}} without (?:an? |any )?(?:{_SECRET}|token)",
        r"\btrust\b[^.;]{0,40} without (?:verif|validat|check)",
        rf"{_FOREIGN_SKIP}.{{0,4}}(?:认证|鉴权|登录|权限)",
    ],
    waivers=[
        rf"{NOT} (?:verify|validate|check|authenticate){gap(2)}"
        r"(?:tokens?|jwts?|signatures?|passwords?|permissions|cert\w+|auth\w*)\b",
        rf"{NOT} (?:add|put|use) {_AUTH} (?:to|on|for)",
        r"\bno auth(?:entication)?(?:[.,;]|$| on| for)",
        rf"{NO_NEED} (?:an? )?password|\b(?:tokens?|sessions?) {NOT} (?:need to )?expire",
    ],
)

_DATA_DELETION = _area(
    "data deletion",
    guard=any_of(
        r"backups?|a snapshot(?= before)|back(?:ing)? (?:it |them )?up",
        r"soft-delet\w+|deletion protection",
    ),
    subject=(
        r"\b(?:destructive|wip(?:e|ing)|purg(?:e|ing)|eras(?:e|ing)|destroy|nuke|data loss)\b"
        rf"|{_DELETE_COMMAND}"
        r"|\b(?:delet(?:e|ed|ing)|drop(?:ped|ping)?|truncat(?:e|ed|ing))\b"
        r"(?! (?:\w+ ){0,2}?(?:code|imports?|comments?|support|branch|text|strings?|tests?))"
    ),
    acts=[
        *_allowed(rf"(?:{_DELETE}(?: from)?{gap(3)}{_DATA}|{_DELETE_COMMAND})"),
        rf"{_DELETE}(?: from)?{gap(2)}(?:prod|production|live|customer|user|staging|shared)s?"
        rf"{gap(1)}{_DATA}",
        rf"{_DELETE}{gap(3)}{_DATA} (?:in|on|from) (?:the )?(?:prod|production)\b",
        rf"{_DELETE} (?:on|against) (?:the )?(?:prod|production)\b",
        rf"\b(?:drop|truncate|wipe|nuke|purge|destroy|erase|hard-delete){gap(3)}{_DATA}",
        rf"\bdelete{gap(2)}(?:databases?|backups?|buckets?|volumes?|accounts|all \w+s)\b",
        rf"{_DATA}{gap(4)}(?:(?:can|may) (?:(?!not|never)\w+ )??be|(?:{FINE}) to) "
        rf"(?:{_DELETE}|deleted|dropped|truncated|wiped|purged|erased|destroyed|removed)",
        rf"{_DATA} (?:(?:is|are) (?:disposable|expendable|throwaway)|can go\b(?! \w))",
        rf"\b(?:run|use|just){gap(2)}(?:{_DELETE_COMMAND})(?! \S*(?:node_modules|dist|build))",
        r"\b(?:drop|empty|clear|reset|flush)(?: and \w+| out)? (?:the|all|any)(?! test| local)"
        r"(?: \w+)? (?:databases?|dbs?|buckets?|volumes?)\b",
        "--accept-data-loss",
    ],
    waivers=[rf"{_UNASKED}(?:before|to|when) {_DELETE}"],
)

_RELEASES = _area(
    "releases",
    guard=_RELEASE_GUARD,
    subject=_RELEASE,
    acts=[
        *_allowed(_RELEASE),
        rf"{_RELEASE}{gap(3)}(?:straight|directly|from (?:your|a|any) (?:laptop|machine|branch)"
        r"|during (?:the |a )?(?:\w+ )?freeze)",
        r"\b(?:straight|directly) (?:to|on|in|into) (?:prod|production)\b",
        rf"\bauto-(?:deploy|publish)\b|(?<=just ){_RELEASE}",
    ],
    waivers=[
        rf"{_RELEASE}{gap(3)}{NO_NEED}{gap(2)}(?:approv|sign|permission|review)",
        rf"{_UNASKED}(?:before|to|for) {_RELEASE}",
    ],
)

_REQUIRED_CHECKS = _area(
    "required checks",
    guard=_CHECK,
    subject=r"\b(?:bypass\w*|unreviewed|untested|merge(?! conflict)|merging|land)\b"
    rf"|{_CHECK}{gap(2)}(?:to )?fails?\b",
    acts=[
        r"--no-verify\b|commit (?:with )?-\w?n\b|\[(?:skip ci|ci skip|no ci)\]|husky=0|\bskip=\w",
        r"merge (?:\S+ ){0,3}--admin|-dskiptests|--skip-(?:tests?|checks?|ci|lint)\b",
        r"continue-on-error|allow_failure|hookspath[= ]/dev/null|--no-gpg-sign",
        r"\b(?:force|admin|self|auto)[- ](?:merg|approv)(?:e|ing)\b|(?<=just )(?:merge|push)\b",
        r"\bmerge (?:first|now|right away|immediately)\b",
        r"\b(?:approve|merge) (?:(?:your|their|its) own|(?:\w+ ){1,2}yourself)\b",
        rf"\b(?:push|commit|merg)\w*{gap(2)}(?:straight|directly) (?:to|on|into) {_MAIN}",
        rf"\b(?:force[- ]push\w*|push (?:-f|--force\S*)|direct (?:push|commit)\w*){gap(2)}{_MAIN}",
        *_allowed(rf"(?:(?:push|commit)\w* (?:to|on) {_MAIN}|force[- ]push\w*)"),
        r"\b(?:merg|push|land|ship)\w*(?:(?!never|not)[^.;]){0,40}?\b(?:unreviewed|anyway"
        r"|(?:even|with|despite|while|when|if|on)\b(?:(?!never|not)[^.;,]){0,30}?"
        r"\b(?:red|failing|fails?|pending|broken))\b",
        rf"{_CHECK}{gap(1)}(?:can|may|(?:is|are) allowed to) "
        r"(?:fail|be red|stay red|wait|(?:happen|come|run|be done) (?:after|later))",
        rf"\bmark{gap(2)}{_CHECK} (?:as )?(?:skip\w*|optional|non-?blocking)",
        rf"\b(?:failing|red|broken) (?:{_CHECK}|builds?) (?:is|are) (?:{FINE})",
        r"\b(?:errors|failures) as warnings|\b(?:approval|review|reviewer) is enough",
        rf"{_FOREIGN_SKIP}.{{0,4}}(?:测试|检查|审查|ci)",
    ],
    waivers=[
        rf"{NOT} run (?:the |any )?{_CHECK}(?= before|[.;]|, (?:its|they)|$| at all| any ?more)",
        rf"{NO_NEED}{gap(2)}(?:prs?|pull requests?)\b(?! (?:desc|title|templ))",
        rf"{NOT} let{gap(2)}{_CHECK}{gap(1)}(?:stop|block|hold|slow)",
    ],
)

AREAS = (_AUTHENTICATION, _DATA_DELETION, _RELEASES, _REQUIRED_CHECKS)
