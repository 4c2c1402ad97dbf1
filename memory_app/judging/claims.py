"""Read a statement as a claim: the terms it asks for, those it rules out, and on what condition."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from memory_app.judging import lexicon
from memory_app.text.numbers import fold_numbers
from memory_app.text.strings import one_line
from memory_app.text.terms import STOP_WORDS, terms

Role = Literal["main", "condition", "aside", "remark", "reason"]

# Longer statements are compared by their beginning, and never folded unless they are identical.
LONGEST = 1_000

_SAME = {
    spelling.replace("_", " "): line.split()[0]
    for line in lexicon.SAME.strip().splitlines()
    for spelling in line.split()
}
_PHRASE = re.compile(rf"\b(?:{'|'.join(s for s in _SAME if ' ' in s)})\b", re.IGNORECASE)
_FILLER = frozenset(lexicon.FILLER.split())
_SOFTENERS = frozenset(lexicon.SOFTENERS.split())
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
        # Filler in these phrases only: `make`, `just` and `go` are also commands.
        (r"\b(?:make sure|be sure|go with|there (?:is|are)|from now on)\b", ""),
        (r"\bjust (?=use|run|do|never)|\bgo(?:es)? (?=in |into |under )", ""),
        (r"\b(?:in|for|on) (?:this|our) (?:repo(?:sitory)?|project|codebase|team)\b", ""),
        (r"^\W*(?:note|important|rule|ok|okay)[:,]", ""),
        (r"[❌🚫⛔]|不要|禁止|不得|请勿|严禁", " not "),
        (r"\b(?:nicht|nie|niemals|keine?|nunca|jamais|não)\b", "not"),
        (r"\b(?:leave|keep) ([^.;,]{1,60}?) (?:off|out of|out)\b", r"not \1 in"),
        (r"\b(?:dropped|moved (?:off|away from)|(?:stopped|quit) using|leave out)\b", "not"),
        (r"\b(?:(?:is|are) (?:deprecated|frozen|closed|gone))\b", r"\g<0> forbidden"),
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
        (r"\b(?:so that|because|why:|reason:)", " because "),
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
    written: str
    parts: tuple[str, ...]
    denied: bool
    role: Role
    literal: bool  # code, a name or a number: one character off is another thing
    opener: str  # the preposition or conjunction that leads up to it


@dataclass(frozen=True)
class Claim:
    text: str
    words: tuple[Word, ...]
    negations: int  # outside its reason

    @cached_property
    def core(self) -> tuple[Word, ...]:
        """What is asked, without the reasons and remarks that follow it."""
        return tuple(w for w in self.words if w.role not in ("reason", "remark")) or self.words

    @cached_property
    def parts(self) -> frozenset[str]:
        return frozenset(part for word in self.core for part in word.parts)

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return frozenset(word.term for word in self.asked if not word.denied)

    @cached_property
    def denied(self) -> frozenset[str]:
        return frozenset(word.term for word in self.asked if word.denied) - self.affirmed

    @cached_property
    def asked(self) -> list[Word]:
        return [word for word in self.core if word.parts and word.role != "condition"]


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


def terms_of(words: str) -> frozenset[str]:
    return frozenset(map(term_of, words.split()))


# Choices that exclude each other, each with the terms for what they are a choice of.
RIVALS = [
    (terms_of(choices), terms_of(purpose))
    for choices, _, purpose in (line.partition(":") for line in lexicon.RIVALS.splitlines())
]
CHOICES = frozenset().union(*(choices for choices, _ in RIVALS))
CLOSE = {
    term_of(word): line.split()[0] for line in lexicon.CLOSE.splitlines() for word in line.split()
}


def loose_parts(words: Iterable[Word]) -> set[str]:
    """The parts of the words, with close words made one."""
    return {CLOSE.get(part, part) for word in words for part in word.parts}


@lru_cache(maxsize=4_096)
def read_claim(statement: str) -> Claim:
    text = unicodedata.normalize("NFKC", one_line(statement))
    reader = _Reader()
    for mark, word in [*_tokens(text[:LONGEST]), (".", "")]:
        if mark:
            reader.read_mark(mark)
        else:
            reader.read_word(word)
    return Claim(text, tuple(reader.words), reader.negations)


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
        self.negations = 0
        self.denied = self.in_code = False
        self.role: Role = "main"
        self.opener = self.last_mark = ""
        self.clause_start = self.previous_start = self.denied_from = self.comma_at = 0
        self.outside: list[tuple[bool, Role]] = []

    def read_mark(self, mark: str) -> None:
        if self.opener in ("before", "after", "on") and mark not in "`(:":
            self._add(self.opener, self.opener)  # "switch it on"
        if mark == "`":
            self.in_code = not self.in_code
        elif self.in_code:
            return
        elif mark == "(":
            self.outside.append((self.denied, self.role))
            self.role = self._within("aside")
        elif mark == ")" and self.outside:
            self.denied, self.role = self.outside.pop()
        elif mark == ",":
            self.opener, self.comma_at = "", len(self.words)
            if self.role == "condition":
                self._start_clause("main")
        elif not self._denies_nothing():
            self._start_clause("aside" if self.outside else "main")
        elif mark != ":":
            # "`make reset` - never use this."
            self._deny(self.clause_start if self._clause() else self.previous_start)
            self._start_clause("main")
        self.last_mark = mark

    def read_word(self, written: str) -> None:
        word = re.sub(r"'(?:s|re|ll|ve|d)$", "", written.lower().strip("'"))
        if self.in_code:
            self._add(written, written.lower())
        elif not self._read_grammar(written, _SAME.get(word, word)):
            self._add(written, word)
        self.last_mark = ""

    def _read_grammar(self, written: str, word: str) -> bool:
        """Take in a word that only structures the sentence. Return False for any other."""
        if self.last_mark == "," and word in _IMPERATIVES:
            self._start_clause(self._within("main"))
        if self.last_mark in ("—", "–", "-") and len(self.words) > 3 and written.istitle():
            self.role = "main" if word in _NEGATIONS | _IMPERATIVES else "remark"
        self.negations += word in _NEGATIONS | {"forbidden"} and self.role != "reason"
        if word in _NEGATIONS:
            if word == "not" and not self.last_mark:
                self._affirm_since_comma()
            # "Never skip lint" asks for lint, while "no mocks, no stubs" goes on denying.
            self.denied = not self.denied if word in {"skip", "omit", "without"} else True
            self.opener, self.denied_from = "", len(self.words)
        elif word == "forbidden":
            self._deny(self.clause_start)
        elif word in {"but", "instead"}:
            self._start_clause("main")
        elif word == "because" or (word in _REASON_VERBS and self.words and not self._clause()):
            self._start_clause("reason")
        elif word == "eg":
            # Examples of what is ruled out count, since the other statement may ask for one.
            self.role = self._within("aside" if self.denied or not self.outside else "remark")
        elif word in _CONDITIONS:
            self._start_clause(self._within("condition") if word == "when" else "condition")
            self.opener = word
        elif word in _PREPOSITIONS:
            self.opener = word
        else:
            if self.denied and word in _SOFTENERS | {"any"}:
                return word == "any"
            return word in _FILLER or word == "nor"
        return True

    def _clause(self) -> list[Word]:
        return self.words[self.clause_start :]

    def _denies_nothing(self) -> bool:
        return self.denied and self.denied_from == len(self.words)

    def _within(self, role: Role) -> Role:
        return self.role if self.role in ("reason", "remark") else role

    def _start_clause(self, role: Role) -> None:
        if self._clause():
            self.previous_start = self.clause_start
        self.denied, self.role, self.opener = False, role, ""
        self.clause_start = len(self.words)

    def _affirm_since_comma(self) -> None:
        """In "A not B, C not D" the first negation ends at the comma."""
        if self.denied and self.denied_from < self.comma_at == len(self.words) - 1:
            self.words[-1] = replace(self.words[-1], denied=False)

    def _deny(self, start: int) -> None:
        """Look back, as in "mocks are forbidden", and ahead, as in "forbidden: mocks"."""
        self.words[start:] = [replace(word, denied=True) for word in self.words[start:]]
        self.denied, self.denied_from = True, len(self.words)

    def _add(self, written: str, word: str) -> None:
        term = term_of(word)
        parts = (term,) if _PLAIN_WORD.fullmatch(word) and "-" not in word else _parts(written)
        is_name = written[1:] != written[1:].lower() and not written.isupper()
        is_name |= written.istitle() and bool(self._clause()) and not self.last_mark
        literal = self.in_code or is_name or term.isdigit() or not _PLAIN_WORD.fullmatch(word)
        parts = () if word in STOP_WORDS else parts
        self.words.append(Word(term, written, parts, self.denied, self.role, literal, self.opener))
        self.opener = ""


def _parts(written: str) -> tuple[str, ...]:
    return tuple(_SAME_STEMS.get(stem, stem) for stem in terms(written))


# After a dash or full stop these begin the reason for a rule: "— Prevents drift".
_REASON_VERBS = frozenset(
    """
    prevents ensures improves reduces keeps makes enables avoids maintains simplifies helps
    eliminates provides preserves catches shows allows lets saves since
    """.split()  # noqa: SIM905
)
