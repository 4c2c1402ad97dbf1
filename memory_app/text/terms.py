"""Text as search terms, folded so that different spellings of one thing meet."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import Stemmer

from memory_app.text.numbers import fold_numbers
from memory_app.text.strings import without_accents

#: A word as a person would read it, and its terms.
Word = tuple[str, tuple[str, ...]]

STOP_WORDS = frozenset(
    """
    a about after again all also always am an and any are aren as at be because been before being
    both but by can cannot could d did didn do does doesn doing don each eg else etc every for from
    had has have having he her here his how i ie if in instead into is isn it its itself just ll m
    may me might more most must my never no nor not now of on only onto or other our own please
    rather re s same shall she should shouldn so some such t than that the their them then there
    these they this those to too us ve very via was wasn we were what when where whether which while
    who whom why will with without won would you your
    """.split()  # noqa: SIM905
)
# Of German and Spanish. Some are English words too, so they are dropped only from such a query.
FOREIGN_STOP_WORDS = frozenset(
    """
    aber als auch auf aus bei bin bitte das dass dem den der des dich die dir du ein eine einem
    einen einer für hat ich ihr im ist ja mal mich mir mit nach nicht noch oder sich sie sind um und
    uns vom von wenn wie wir wird zu zum zur
    al como cómo con cuando de del el en es esta está estás este esto la las le lo los más muy para
    pero por que qué se si sí sin su sus te un una y ya
    """.split()  # noqa: SIM905
)

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
_UNSPACED = f"{_HAN}\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_TOKEN = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    r"|(?P<number>\d{4}-\d\d-\d\d|[vV]?\d+(?:\.\d+)+)"
    rf"|(?P<language>\b[cCfF](?:\+\+|#)(?!{_LETTER}))"
    rf"|{_LETTER}+(?:[_-]+{_LETTER}+)*"
)
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
# Between the parts of snake_case, kebab-case, camelCase and HTTPServer, but not inside "URLs".
_JOINT = re.compile(r"[_-]+|(?<=[a-z\d])(?=[A-Z][a-zA-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Letters that Unicode does not decompose into a base and an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LONGEST_WORD = 100

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def terms(text: str) -> list[str]:
    """The text's terms in order, with repeats. Stop words, negations among them, are left out."""
    return [term for _, found in words(text) for term in found]


def words(text: str) -> Iterator[Word]:
    """Each word of the text that has terms."""
    for match in _TOKEN.finditer(fold_numbers(unicodedata.normalize("NFKC", text))):
        word = match[0]
        if match["unspaced"]:
            yield from _character_pairs(word)
        elif match["number"] or match["language"]:
            yield word, (word.lower().removeprefix("v"),)
        elif found := _word_terms(word[:_LONGEST_WORD]):
            yield word[:_LONGEST_WORD], found


def is_english(text: str) -> bool:
    """Probably: about a third of English words are stop words, and few words of other languages."""
    found = text.lower().split()
    return 6 * sum(word in STOP_WORDS for word in found) > len(found)


def is_foreign(text: str) -> bool:
    """Probably German or Spanish: more of its stop words are theirs than are English."""
    found = re.findall(r"\w+", text.lower())
    foreign = sum(word in FOREIGN_STOP_WORDS for word in found)
    return 6 * foreign > len(found) and foreign > sum(word in STOP_WORDS for word in found)


def is_unspaced(term: str) -> bool:
    return _UNSPACED_CHARACTER.match(term) is not None


def _character_pairs(run: str) -> Iterator[Word]:
    """Chinese and Japanese mark no word ends, so every pair stands for a word, as may one Han."""
    for piece in [*map("".join, pairwise(run)), *_HAN_CHARACTER.findall(run)] or [run]:
        yield piece, (piece,)


@lru_cache(maxsize=20_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """The parts of an identifier and then the whole, so that `dryRun` meets `dry run`."""
    parts = [part.casefold() for part in _JOINT.split(word)]
    if len(parts) > 1:
        parts.append("".join(parts))
    spellings = (
        spelling
        for part in parts
        if part not in STOP_WORDS
        for spelling in (_unaccented(part), _unaccented(part.translate(_SPELLED_OUT)))
    )
    return tuple(dict.fromkeys(stems(list(spellings))))


def stems(found: list[str]) -> list[str]:
    with _stemming:
        return list(_stemmer.stemWords(found))


def _unaccented(word: str) -> str:
    return word if word.isascii() else without_accents(word.translate(_PLAIN))
