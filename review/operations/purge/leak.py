"""A leaked string, in each spelling that the product may have given it."""

import re
import unicodedata
from typing import Any
from urllib.parse import quote

from django.core.exceptions import ValidationError

from memory_app.text.strings import without_accents
from memory_app.transcripts.cleaning import GAP
from memory_app.transcripts.redaction import REDACTED

SHORTEST = 8  # letters and digits; fewer would turn up inside ordinary words
LONGEST = 10_000
SLUG_MARK = "redacted"
CUTS = ("…", GAP)  # where an excerpt, or a tool's output, was shortened

_WORD = re.compile(r"[^\W_]+")
# Slugs and keys change or drop punctuation. Braces stay, or a glob would lose one of a pair.
_BETWEEN = r"(?:[^\w{}]|_){0,4}"


class Leak:
    def __init__(self, text: str) -> None:
        self._text = text = text.strip().removeprefix("\ufeff")
        _check(text)
        literals = [r"\s+".join(map(re.escape, text.split())), re.escape(quote(text, safe=""))]
        folded = without_accents(text.casefold())
        bare = {_letters(text), _letters(folded)}
        loose = [
            _BETWEEN.join(map(re.escape, letters)) for letters in bare if len(letters) >= SHORTEST
        ]
        self._pattern = re.compile("|".join(literals + loose), re.IGNORECASE)
        self._words = _WORD.findall(folded) + _WORD.findall(text.casefold())

    def erase(self, value: Any, mark: str = REDACTED) -> Any:
        """A text or a JSON value, with the mark in place of each copy."""
        match value:
            case str():
                return self._erase_cut(self._pattern.sub(mark, value), mark)
            case list():
                return [self.erase(item, mark) for item in value]
            case dict():
                return {self.erase(key, mark): self.erase(of, mark) for key, of in value.items()}
        return value

    def erase_words(self, topic: str) -> str:
        """A suggested topic takes a few words of its statement, and may cut the last one short."""
        area, slash, subject = topic.rpartition("/")
        words = [SLUG_MARK if self._has_word(word) else word for word in subject.split("-")]
        return area + slash + "-".join(dict.fromkeys(words))

    def _has_word(self, word: str) -> bool:
        is_long = len(word) >= SHORTEST
        return any(own == word or (is_long and word in own) for own in self._words)

    def _erase_cut(self, text: str, mark: str) -> str:
        """An excerpt can begin or end in the middle of the string."""
        whole = self._text
        if whole[:SHORTEST] not in text and whole[-SHORTEST:] not in text:
            return text
        for cut in (cut for cut in CUTS if cut in text):
            for size in range(len(whole) - 1, SHORTEST - 1, -1):
                text = text.replace(whole[:size] + cut, mark + cut)
                text = text.replace(cut + whole[-size:], cut + mark)
        return text


def _check(text: str) -> None:
    if len(text) > LONGEST:
        raise ValidationError(f"Give at most {LONGEST:,} characters at a time.")
    if any(unicodedata.category(character) == "Cs" or character == "\0" for character in text):
        raise ValidationError("That is not UTF-8 text.")
    if len(_letters(text)) < SHORTEST:
        raise ValidationError(
            f"Give at least {SHORTEST} letters or digits. A shorter string would also match "
            "ordinary text, so add what stands beside it."
        )
    if _letters(text).casefold() == SLUG_MARK:
        raise ValidationError("That is the mark that a purge leaves.")


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))
