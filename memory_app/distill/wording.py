"""Turn what a person typed into a statement that stands alone."""

import re


def tidy(sentence: str) -> str:
    text = re.sub(r"^(?:(?:ok|okay|also|please|remember that|remember)\b[ ,:]*)+", "", sentence, flags=re.I)
    text = text.rstrip(" .!")
    return text[:1].upper() + text[1:] + "."


def applies_when(statement: str) -> tuple[str, ...]:
    """Phrases for the situations in which the statement matters. They are searched too."""
    return tuple(re.findall(r"\b(?:when|whenever|before|after) ([^,.;]{4,60})", statement, re.I))
