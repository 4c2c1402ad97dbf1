"""The two things that code can know about a pair of statements without knowing what they mean."""

import re
import unicodedata
from functools import lru_cache

from memory_app.text.strings import one_line
from memory_app.text.terms import stems

NOT = "not"

_NEGATION = re.compile(
    r"(?<![\w`/.-])(?:(?:do|does) ?n(?:o|')?t|no longer|not|never|no(?= )"
    r"|nicht|nie|niemals|keine?|nunca|não|не)(?![\w`/-])|不要|不得|请勿|禁止|不",
    re.IGNORECASE,
)
_CONTRACTED = {"can't": "can", "cannot": "can", "won't": "will"}
_CONTRACTION = re.compile(r"\b(?:can't|cannot|won't|(?!do)(\w+)n't)\b", re.IGNORECASE)
# A capital "A" inside a sentence is a name, and "not always" is not "not".
_FILLER = re.compile(r"(?<!\S)(?:^An?|an?|(?i:the|please|(?<!not )always))(?= )")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s,;`\"“”()。、\u3040-\u30ff\u3400-\u9fff]+")


def same_words(one: str, other: str) -> bool:
    """Equal but for articles, punctuation, capitals and how a negation is spelled."""
    return words_of(one) == words_of(other)


def opposite_negation(one: str, other: str) -> bool:
    """The same words in the same order, negated in one and not in the other."""
    a, b = words_of(one), words_of(other)
    return is_negated(a) != is_negated(b) and _affirmed(a) == _affirmed(b) != []


def is_negated(words: tuple[str, ...]) -> bool:
    return words.count(NOT) % 2 == 1


@lru_cache(maxsize=20_000)
def words_of(statement: str) -> tuple[str, ...]:
    """In order, with every negation as NOT. Only a word's first letter loses its capital."""
    text = unicodedata.normalize("NFKC", one_line(statement)).replace("’", "'")
    text = _CONTRACTION.sub(lambda found: f"{found[1] or _CONTRACTED[found[0].lower()]} not", text)
    text = _FILLER.sub("", one_line(_NEGATION.sub(f" {NOT} ", text)))
    words = (word.rstrip(".:!") or word for word in _WORD.findall(text.rstrip(".!")))
    return tuple(word.lower() if word.istitle() and word[0].isalpha() else word for word in words)


def _affirmed(words: tuple[str, ...]) -> list[str]:
    """As stems, because "does not need" is the negation of "needs"."""
    return stems([word for word in words if word != NOT])
