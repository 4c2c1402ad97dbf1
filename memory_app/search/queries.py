"""Reading a query against an index's vocabulary, and offering other words when it finds nothing."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from memory_app.search.postings import Key, Selection
from memory_app.text.terms import (
    FOREIGN_STOP_WORDS,
    is_english,
    is_foreign,
    is_unspaced,
    terms,
    words,
)

# A pasted log is read at both ends, where the request and the error stand.
_END_CHARACTERS = 2_000
_MAX_TERMS = 64
_USUAL_TERMS = 12
_RELATIVE_WEIGHT = 0.8
_HIRAGANA = re.compile("[\u3041-\u3096]")
_SHORTEST_PREFIX = 3
_SHORTEST_STEM = 5
_LONGEST_ENDING = 3
_LONGEST_ROOT = 6
_COMPLETIONS = 20
_SUGGESTIONS = 5
_SAMPLE = 50


@dataclass(frozen=True)
class Query:
    weights: dict[str, float]
    #: For a term that no document holds, the terms of which any one matches it.
    stand_ins: dict[str, list[str]]
    #: The word, as typed, that each term came from.
    spellings: dict[str, str]
    runs: set[tuple[str, ...]]
    is_foreign: bool

    def words_in(self, held: Collection[str]) -> list[str]:
        held = set(held)
        return list(dict.fromkeys(word for term, word in self.spellings.items() if term in held))

    def shares_run(self, held: Sequence[str]) -> bool:
        """Whether several terms come in the same order, as when a note quotes an error."""
        return not self.runs.isdisjoint(_runs(held))


def length(text: str) -> float:
    """In words that are no stop words."""
    return size(set(terms(text[:_END_CHARACTERS])))


def size(found: Iterable[str]) -> float:
    """About how many words these terms are. A Chinese or Japanese word makes several."""
    return sum(0.3 if is_unspaced(term) else 1 for term in found)


def scale(found: Iterable[str]) -> float:
    """A long text shares words with everything, so each of them counts for less."""
    return math.sqrt(_USUAL_TERMS / max(size(found), _USUAL_TERMS))


def read_query(
    text: str, selection: Selection[Key], *, unfinished: bool, loosely: bool = False
) -> Query:
    """With `unfinished`, an unknown last word also stands for the words that it begins.

    With `loosely`, any unknown word stands for its other forms and the compounds that share it.
    In English, where the stemmer finds the forms, that would only add false matches.
    """
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
    found = [(term, word) for word, its_terms in words(text) for term in its_terms]
    in_order, spellings = [term for term, _ in found], dict(found)
    if foreign := is_foreign(text):
        telling = {term: word for term, word in found if word.lower() not in FOREIGN_STOP_WORDS}
        spellings = telling or spellings
    weights = {term: _weight(term) for term in _most_telling(list(spellings), selection)}
    stand_ins, loosely = {}, loosely and not is_english(text)
    for term in [term for term in weights if (loosely or unfinished) and not selection.holds(term)]:
        if unfinished and term == in_order[-1] and (others := _completions(term, selection)):
            stand_ins[term] = others
        elif loosely and (others := _relatives(term, selection)):
            stand_ins[term] = others
            weights[term] *= _RELATIVE_WEIGHT
    spellings |= {other: spellings[term] for term in stand_ins for other in stand_ins[term]}
    return Query(weights, stand_ins, spellings, set(_runs(in_order)), foreign)


def _weight(term: str) -> float:
    # One Chinese character says much less than the pairs that it is part of, and Japanese writes
    # its endings and particles in hiragana.
    return 0.3 if len(term) == 1 or _HIRAGANA.search(term) else 1


def _relatives(term: str, selection: Selection[Key]) -> list[str]:
    """The stemmer knows only English, so "Rechnungen" finds "Rechnung" by their letters."""
    if len(term) < _SHORTEST_STEM or not term.isalpha():
        return []
    corpus, ends = selection.corpus, range(_SHORTEST_STEM, len(term) + 1)
    parts = (term[start:end] for end in ends for start in range(end - _SHORTEST_STEM + 1))
    root = term[: max(len(term) - _LONGEST_ENDING, _SHORTEST_STEM)][:_LONGEST_ROOT]
    found = chain(filter(corpus.postings.__contains__, parts), corpus.containing(root))
    return list(dict.fromkeys(islice(filter(selection.holds, found), _COMPLETIONS)))


def _runs(terms: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Every three terms in a row."""
    return zip(terms, terms[1:], terms[2:], strict=False)


def _most_telling(terms: list[str], selection: Selection[Key]) -> list[str]:
    if len(terms) <= _MAX_TERMS:
        return terms
    known = selection.corpus.postings.keys() & terms
    holders = {term: len(selection.holders(term)[0]) for term in known}
    return sorted(terms, key=lambda term: holders.get(term) or math.inf)[:_MAX_TERMS]


def _completions(prefix: str, selection: Selection[Key]) -> list[str]:
    if len(prefix) < _SHORTEST_PREFIX:
        return []
    starting_with = selection.corpus.starting_with
    if prefix[-1].isdigit():
        # 3.11 begins 3.11.2 and 2026 begins a date, but 404 does not begin 4040.
        found = starting_with(f"{prefix}.") + starting_with(f"{prefix}-")
    else:
        # "migrati" has already gone past the stem of "migration".
        ends = range(max(len(prefix) - _LONGEST_ENDING, _SHORTEST_STEM), len(prefix))
        found = starting_with(prefix) + [prefix[:end] for end in ends]
    return list(islice(filter(selection.holds, found), _COMPLETIONS))


def suggest(text: str, selection: Selection[Key]) -> list[str]:
    """Words that find something: the query's own or near spellings, else the commonest ones."""
    asked = list(read_query(text, selection, unfinished=False).weights)[:_USUAL_TERMS]
    found = [near for term in asked for near in _near(term, selection)] or _commonest(selection)
    spelled = dict.fromkeys(_spelling(term, selection) for term in found)
    return list(spelled)[:_SUGGESTIONS]


def _near(term: str, selection: Selection[Key]) -> list[str]:
    if selection.holds(term):
        return [term]
    alike = [t for t in selection.corpus.starting_with(term[0]) if abs(len(t) - len(term)) < 3]
    close = difflib.get_close_matches(term, alike, n=20, cutoff=0.8)
    return list(islice(filter(selection.holds, close), 2))


def _commonest(selection: Selection[Key]) -> list[str]:
    corpus = selection.corpus
    longest = selection.best(corpus.lengths, selection.mask, _SAMPLE)
    counts = Counter(term for slot in longest for term in corpus.entries[slot].terms)
    plain = (term for term, _ in counts.most_common() if term.isalpha() and len(term) > 1)
    return list(islice(plain, _SUGGESTIONS))


def _spelling(term: str, selection: Selection[Key]) -> str:
    """A stem is no word, so take the word from a document that the caller may see."""
    holding = np.zeros_like(selection.mask)
    holding[selection.holders(term)[0]] = True
    [slot] = selection.best(selection.corpus.lengths, holding, 1)
    text = selection.corpus.entries[slot].document.text
    return min((word for word, held in words(text) if term in held), key=len)
