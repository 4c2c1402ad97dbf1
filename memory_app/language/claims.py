"""Read a statement as a claim: the terms it asks for, those it rules out, and on what condition."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from memory_app.language import lexicon
from memory_app.language.numbers import fold_numbers
from memory_app.language.terms import STOP_WORDS, terms
from memory_app.language.text import visible

Role = Literal["main", "condition", "aside", "reason"]

# Longer statements are compared by their beginning, and never folded unless they are identical.
LONGEST = 1_000

_SAME = {
    spelling.replace("_", " "): line.split()[0]
    for line in lexicon.SAME.strip().splitlines()
    for spelling in line.split()
}
_PHRASE = re.compile(rf"\b(?:{'|'.join(s for s in _SAME if ' ' in s)})\b", re.IGNORECASE)
_FILLER = frozenset(lexicon.FILLER.split())
_PREPOSITIONS = frozenset(
    ["in", "on", "for", "to", "from", "with", "at", "under", "by", "before", "after", "as"]
)
_CONDITIONS = frozenset(["when", "if", "unless", "except", "while", "until", "where"])
_NEGATIONS = frozenset(["not", "never", "no", "avoid", "without", "stop", "skip", "omit"])
_IMPERATIVES = frozenset(
    "use prefer run always we just only put write keep call go it they".split()  # noqa: SIM905
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"[’‘]", "'"),
        (r"\*\*(?=\w)|(?<=[\w:.!])\*\*(?!/)", ""),
        (r"\b(?:do(?:n'?t| not)|never) forget(?: to)?\b", ""),
        (r"\b(?:do|does|did|is|are|should|must|wo)n'?t\b|\bno longer\b|\bno more\b", "not"),
        (r"\bcan(?:no|')t\b|\b(?:refrain|stay away) from\b|\bnobody\b", "not"),
        (r"\b(?:instead of|rather than|in place of|as opposed to)\b", ", not"),
        (r"\b((?:prefer|favou?r)\b[^.;]{1,120}?) over\b", r"\1, not"),
        (r"\bnot (?:allowed|permitted|ok|okay|acceptable|used)\b(?! to)", "forbidden"),
        (r"\b(?:banned|prohibited|disallowed|off[- ]limits|not to be used)\b", "forbidden"),
        (r"\bnot (?:allowed|permitted) to\b", "not"),
        (r"\b(?:e\.g\.|i\.e\.|for example|such as)", " eg "),
        (r"\b(?:so that|because|otherwise|why:|reason:)", " because "),
    ]
]
_TOKEN = re.compile(
    r"(?P<mark>[()`,;]|[:.!?](?=\s|$)|\s[-–]+\s|—)"
    r"|(?P<word>[^\s()`,;—\"“”]*[^\s()`,;—\"“”:.!?]|(?<=[\s`])\.)"
)
_PLAIN_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")


@dataclass(frozen=True)
class Word:
    term: str
    parts: tuple[str, ...]
    denied: bool
    role: Role
    literal: bool  # code, a path or a number: one character off is another thing
    opener: str  # the preposition or conjunction that leads up to it


@dataclass(frozen=True)
class Claim:
    text: str
    words: tuple[Word, ...]

    @cached_property
    def core(self) -> tuple[Word, ...]:
        """What is asked, without the reasons given for it."""
        return tuple(word for word in self.words if word.role != "reason") or self.words

    @cached_property
    def parts(self) -> frozenset[str]:
        return frozenset(part for word in self.core for part in word.parts)

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return frozenset(w.term for w in self.core if not w.denied and w.role != "condition")

    @cached_property
    def denied(self) -> frozenset[str]:
        found = frozenset(w.term for w in self.core if w.denied and w.role != "condition")
        return found - self.affirmed


@lru_cache(maxsize=20_000)
def term_of(word: str) -> str:
    """One spelling for a word's forms. Anything that is not a plain word stays as it is."""
    word = _SAME.get(word, word)
    if not _PLAIN_WORD.fullmatch(word) or not (found := terms(word)):
        return word
    return _SAME_STEMS.get(found[-1], found[-1])


_SAME_STEMS = {
    terms(spelling)[0]: terms(word)[0]
    for spelling, word in _SAME.items()
    if spelling.isalpha() and terms(spelling) and terms(word)
}


@lru_cache(maxsize=4_096)
def read_claim(statement: str) -> Claim:
    text = unicodedata.normalize("NFKC", visible(" ".join(statement.split())))
    reader = _Reader()
    for mark, word in _tokens(text[:LONGEST]):
        if mark:
            reader.read_mark(mark)
        else:
            reader.read_word(word)
    return Claim(text, tuple(reader.words))


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    text = _PHRASE.sub(lambda match: _SAME.get(match[0].lower(), match[0]), fold_numbers(text))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    for mark, word in _TOKEN.findall(text):
        yield mark.strip(), word


class _Reader:
    """Walks through a statement, keeping track of how far each negation and condition reaches."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.denied = self.in_code = self.after_comma = False
        self.role: Role = "main"
        self.opener = ""
        self.clause_start = 0
        self.outside: list[tuple[bool, Role]] = []

    def read_mark(self, mark: str) -> None:
        if mark == "`":
            self.in_code = not self.in_code
        elif self.in_code:
            return
        elif mark == "(":
            self.outside.append((self.denied, self.role))
            self.role = "reason" if self.role == "reason" else "aside"
        elif mark == ")" and self.outside:
            self.denied, self.role = self.outside.pop()
        elif mark == ",":
            self.after_comma, self.opener = True, ""
            if self.role == "condition":
                self._start_clause("main")
        elif mark != ":" or self.words[self.clause_start :] or not self.denied:
            self._start_clause("aside" if self.outside else "main")

    def read_word(self, written: str) -> None:
        word = written.lower().strip("'").removesuffix("'s")
        after_comma, self.after_comma = self.after_comma, False
        if self.in_code:
            self._add(written, word)
        elif word in _NEGATIONS:
            # "Never skip lint" asks for lint, while "no mocks, no stubs" goes on denying.
            self.denied = not self.denied if word in {"skip", "omit", "without"} else True
            self.opener = ""
        elif word == "forbidden":
            self._deny_clause()
        elif word in {"but", "instead"} or (after_comma and word in _IMPERATIVES):
            self._start_clause("main" if self.role == "condition" else self.role)
            if word not in _FILLER | {"but", "instead"}:
                self._add(written, word)
        elif word == "because" or (word in _REASON_VERBS and self._at_clause_start()):
            self._start_clause("reason")
        elif word == "eg":
            self.role = "aside"
        elif _SAME.get(word, word) in _CONDITIONS:
            self._start_clause("reason" if self.role == "reason" else "condition")
            self.opener = _SAME.get(word, word)
        elif _SAME.get(word, word) in _PREPOSITIONS:
            self.opener = _SAME.get(word, word)
        elif word not in _FILLER and word != "nor":
            self._add(written, word)

    def _at_clause_start(self) -> bool:
        return 0 < self.clause_start == len(self.words)

    def _start_clause(self, role: Role) -> None:
        self.denied, self.role, self.opener = False, role, ""
        self.clause_start = len(self.words)

    def _deny_clause(self) -> None:
        """ "Mocks are forbidden" looks back; "Forbidden: mocks" looks ahead."""
        clause = self.words[self.clause_start :]
        self.words[self.clause_start :] = [replace(word, denied=True) for word in clause]
        self.denied = True

    def _add(self, written: str, word: str) -> None:
        plain = bool(_PLAIN_WORD.fullmatch(word))
        term = term_of(word)
        parts = (term,) if word.isalpha() else tuple(map(_same_stem, terms(written)))
        if word in STOP_WORDS:
            parts = ()
        literal = self.in_code or not plain or term.isdigit()
        self.words.append(Word(term, parts, self.denied, self.role, literal, self.opener))
        self.opener = ""


def _same_stem(stem: str) -> str:
    return _SAME_STEMS.get(stem, stem)


# After a dash or full stop these begin the reason for a rule: "— Prevents drift".
_REASON_VERBS = frozenset(
    """
    prevents ensures improves reduces keeps makes enables avoids maintains simplifies helps
    eliminates provides preserves catches shows allows lets saves since
    """.split()  # noqa: SIM905
)
