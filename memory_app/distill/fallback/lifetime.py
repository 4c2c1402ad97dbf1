"""How long, and where, a sentence is meant to hold."""

import re

from memory_app.common.globs import clean_glob

_DEFAULT_BRANCHES = {"", "HEAD", "main", "master", "trunk", "develop", "dev"}

_LIMITED = re.compile(
    r"\b(?:this time|this once|for (?:right )?now|for (?:the|a) (?:moment|time being|second)|"
    r"at this point|tonight|(?<!decided )(?<!agreed )today|temporar(?:il)?y(?! (?:files?|dir\w*|"
    r"folders?|tables?))|in the meantime|(?:for|in|during|on|with) this (?:one\b(?! \w)|pr|task|"
    r"session|change|commit|run|fix|ticket|refactor|pass|round|step|review|chat|conversation|demo|"
    r"experiment)|for this one|(?:do not|not|no)\b.{0,50}\b(?:yet|right now)|until (?:i|you|"
    r"tomorrow)|while (?:i|we|you) (?:am |are )?(?:debug|test|work|investigat)\w*)\b"
)
_TROUBLE = re.compile(
    r"\b(?:(?:is|are|went|being) (?:\w+ )?(?:down|broken|flaky|offline|unavailable|failing|expired|"
    r"red|rate.limited|timing out)|outage|flaky|keeps? (?:failing|timing out)|has a bug|"
    r"is (?:fixed|back|resolved|restored|up again)|comes? back|(?:they|\w+) fix(?:es)? (?:it|"
    r"the))\b"
)
_WORKAROUND = re.compile(r"\b(?:as a (?:\w+ )?|the (?:\w+ )?|^(?:\w+ )?)(?:work-?around|stopgap)\b")
_DETOUR = re.compile(
    r"\b(?:use|run|set|pass|skip|disable|pin|point|export|retry|restart|ignore|deploy|install|"
    r"switch|fall back|avoid|do not|work around)\b"
)
_SWITCH = re.compile(r"(?<!\S)`?(?:--[a-z][\w-]+|[A-Z][A-Z_]{3,}=)")
_UNTIL = re.compile(r"\buntil\b(?:[^,;.!]|\.(?=\w)){3,120}", re.IGNORECASE)
_THIS_BRANCH = re.compile(r"\b(?:on|in|for) (?:this|the current|my) (?:feature )?branch\b")
_PROPOSAL = re.compile(r"\b(?:let us|we will|we should|we can|change (?:of|in) plans?|new plan)\b")
_EVERYWHERE = re.compile(
    r"\b(?:always|never|every\w*|all|from now on|going forward|from here on)\b"
)

_PATH = r"`?((?:[\w.@*-]+/)+[\w.*-]*)`?"
_PLACE = re.compile(rf"\b(?:in|under|inside|within) (?:the )?{_PATH}", re.IGNORECASE)
# "Tests go in tests/" matters most to someone who is about to put one elsewhere.
_DESTINATION = re.compile(
    r"\b(?:go(?:es)?|lives?|belongs?|put|keep|kept|stored?|place[ds]?|move[ds]?|is|are|be|stays?|"
    r"written|defined?|create|found)\b",
    re.IGNORECASE,
)


def is_limited(plain_text: str) -> bool:
    """Whether the speaker confines it to the work at hand."""
    return bool(_LIMITED.search(plain_text))


def is_workaround(sentence: str, plain_text: str, plain_before: str) -> bool:
    """A way round something that is broken, which others will meet until it is mended."""
    if "?" in plain_text or not _DETOUR.search(plain_text):
        return False
    if _WORKAROUND.search(plain_text):
        return True
    if re.search(r"\b(?:until|while)\b", plain_text) and _TROUBLE.search(plain_text):
        return True
    troubled = _TROUBLE.search(f"{plain_before} {plain_text}") or _SWITCH.search(sentence)
    return bool(troubled) and is_limited(plain_text) and not re.search(r"\bthis\b", plain_text)


def tells_of_trouble(plain_text: str) -> bool:
    return bool(_TROUBLE.search(plain_text))


def end_condition(statement: str) -> str:
    found = _UNTIL.search(statement)
    return f"until{found[0][len('until') :]}".rstrip() if found else ""


def is_branch_only(plain_text: str, kind: str, branch: str) -> bool:
    """A choice made while working on an unmerged branch may never reach the others."""
    if branch in _DEFAULT_BRANCHES:
        return False
    proposed = kind == "decision" and _PROPOSAL.search(plain_text)
    return bool(
        _THIS_BRANCH.search(plain_text) or (proposed and not _EVERYWHERE.search(plain_text))
    )


def scope(statement: str) -> tuple[str, ...]:
    """The folders to which the statement confines itself."""
    globs = []
    for place in _PLACE.finditer(statement):
        path = place[1].rstrip(".")
        clause = re.split(r"[,;:] ", statement[: place.start()])[-1]
        # One bare slash may be "CI/CD" or a branch name.
        marked = path.endswith("/") or "*" in path or "`" in place[0] or path.count("/") > 1
        if _DESTINATION.search(clause) or not (marked or path.startswith(("src/", "packages/"))):
            continue
        is_folder = not re.search(r"[.*]", path.rpartition("/")[2])
        try:
            globs.append(clean_glob(f"{path.rstrip('/')}/**" if is_folder else path))
        except ValueError:
            continue
    return tuple(dict.fromkeys(globs))
