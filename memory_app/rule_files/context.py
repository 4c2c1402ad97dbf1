"""Give a line of a rule file the heading or lead-in without which it means something else."""

import re
from collections.abc import Sequence

from memory_app.text.strings import estimate_tokens


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_BAN = _pattern(
    r"\b(?:never|don['’]?ts?|do not|must not|not to|forbidden|prohibited|banned|not allowed"
    r"|disallowed|off[- ]limits|avoid)\b|[❌🚫⛔]|禁止|不要|严禁"
)
# Under such a title some teams list the faults and others the advice against them.
_FAULTS = _pattern(r"anti-?patterns?|mistakes|pitfalls|\b(?:bad|wrong|incorrect|deprecated)\b")
_MIXED = _pattern(r"\b(?:do['’]?s?|always) ?(?:and|&|/|vs\.?) ?(?:don|never|do not)")
_SAYS_NO_FIRST = _pattern(r"\W*(?:never|no|don['’]?t|do not|avoid)\b|禁止|不要|严禁")
_SAYS_NO = _pattern(r"\b(?:never|no|not|don['’]?t|avoid|instead|rather|prefer|always)\b")
_CONDITION = _pattern(
    r"^\W*(?:when|if|before|after|while|for|on|in|during|unless|to|how to"
    r"|(?!testing|coding|logging|naming|linting)\w{3,}ing (?:an?|the|new|to|with|from|\w+s$))\b"
    r"|\b(?:before|after|only|ask|approval|permission|allowed|optional|windows|macos|linux|legacy)\b"
)
_LEANS_BACK = _pattern(
    r"(?:it|its|they|these|those|this|all of these|both|located|run with|see|fix:|cause:|solution:"
    r"|likely|requires?|uses|runs|supports|exclusions|available)(?!\w)|在?这些|本节|本规范"
)
_CONTINUES = _pattern(
    r"(?:exceptions?|except|unless|otherwise|why:|reason:|examples?:|e\.g\.|for example"
    r"|this (?:applies|means|ensures|keeps|prevents|includes))(?!\w)|示例：|例如|(?:`[^`]+`, ){3}"
)
_GENERIC = _pattern(
    r"\W*(?:(?:general|important|key|core|critical|project|other|additional|quick|common) )*"
    r"(?:rules?|guidelines?|notes?|overview|instructions?|reminders?|conventions?|principles?"
    r"|details|tips|learnings|best practices|important|general|in particular|\S+\.md)?\W*"
)
_COMMAND = _pattern(
    r"\W*(?:use|never|no|do|don['’]?t|always|avoid|prefer|keep|run|write|add|remove|follow|put"
    r"|place|install|export|include|maintain|support|update|make|ensure|commit)\s"
)
_FRAGMENT_TOKENS = 14


def in_context(text: str, lead_in: str, headings: Sequence[str]) -> str:
    """`headings` runs from the outermost to the nearest."""
    labels = [heading for heading in headings if _governs(heading, text, heading == headings[-1])]
    if lead_in and not _GENERIC.fullmatch(lead_in) and not _repeats_ban(lead_in, text):
        labels.append(lead_in)
    if headings and not labels and _is_fragment(text) and _names_subject(headings[-1]):
        labels.append(headings[-1])
    for label in reversed(dict.fromkeys(labels)):
        text = labelled(label, text)
    return text


def continues(text: str) -> bool:
    """Whether this only qualifies the rule before it."""
    return _CONTINUES.match(text) is not None


def is_instruction(heading: str) -> bool:
    """Some teams write the rule as a heading and its reasons underneath."""
    unfinished = re.search(r"(?:following|these|this|:)$", heading, re.IGNORECASE)
    return bool(_COMMAND.match(heading)) and len(heading.split()) >= 3 and not unfinished


def labelled(label: str, text: str) -> str:
    label = label.rstrip(":： ")
    return f"{label} {text}" if label.endswith((".", "?", "!", "。")) else f"{label}: {text}"


def is_procedure(title: str) -> bool:
    """Whether a numbered list under this title holds steps, as opposed to numbered rules."""
    return not (_GENERIC.fullmatch(title) or _BAN.search(title) or "rule" in title.lower())


def _names_subject(heading: str) -> bool:
    return not any((_GENERIC.fullmatch(heading), _FAULTS.search(heading), _BAN.search(heading)))


def _repeats_ban(title: str, text: str) -> bool:
    return bool(_BAN.fullmatch(title.strip(": ")) and _SAYS_NO_FIRST.match(text))


def _governs(heading: str, text: str, nearest: bool) -> bool:
    if _MIXED.search(heading):
        return False
    if _BAN.search(heading):
        return not _SAYS_NO_FIRST.match(text)
    if _FAULTS.search(heading):
        return not _SAYS_NO.search(text)
    return bool(_CONDITION.search(heading)) and (nearest or estimate_tokens(heading) < 10)


def _is_fragment(text: str) -> bool:
    if _LEANS_BACK.match(text):
        return True
    return estimate_tokens(text) <= _FRAGMENT_TOKENS and not _COMMAND.match(text)
