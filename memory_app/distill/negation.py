"""Notice a statement that says the opposite of its quote.

Counting negations would not do: "no, use pnpm" has one that its statement rightly drops, and
"why did you edit the lock file?" has none though its statement needs one. So we follow the words
that a negation applies to, and object only when one text denies what the other asserts.
"""

import re
from dataclasses import dataclass, field

from memory_app.text import terms

_CLAUSE_END = re.compile(
    r"[,;:!?.](?=\s|$)|[\n()—]|\s-+\s|\b(?:but|because|since|so|and (?=always|never|use|do))\b"
)
_NEGATION = re.compile(
    r"\b(?:(?P<contrast>instead of|rather than|not)"
    r"|(?:do|does|did|is|are|was|must|should|can|will|may)\s*(?:not|n'?t)|can'?t|won'?t"
    r"|never|no longer|no(?! use)|stop|avoid\w*|nicht|nie|kein\w*|nunca|jamais|não|не)\b"
)
# "Don't commit without testing" and "don't forget to test" forbid neither committing nor testing,
# and "mocks are banned" does not assert its subject.
_UNDECIDED = re.compile(
    r"\b(?:without|unless|until|except|if|forget|only|forbid\w*|ban(?:ned)?|prohibit\w*|deprecated"
    r"|disallow\w*|unsupported|unused|unnecessary|unavailable|off.limits|fail\w*|broken?|wrong"
    r"|remov\w*|drop\w*|replac\w*|revert\w*|reject\w*|skip\w*|disabl\w*|leave|keep)\b"
)
# "Why not use the logger?" and "you didn't run the tests" ask for what they deny.
_REPROACH = re.compile(r"\bwhy\b|\byou (?:still )?(?:did|are|have)")
_PREFERENCE = re.compile(r"(\bprefer\b[^.;]{1,100}?) (?:over|to) ")
_INSTRUCTION = re.compile(r"^\s*(?:please\s+|we\s+)?use\b|\b(?:always|must|make sure|prefer)\b")
_FILLER = re.compile(
    r"\b(?:an?|the|to|in|on|of|for|with|at|by|from|and|or|it|its|this|that|these|those|any|ever"
    r"|be|is|are|do|we|you|i|our|your|my|use[ds]?|using|want|need|have|please|just|here|again)\b"
)
_WORD = re.compile(r"\w+(?:[-./']\w+)*")


@dataclass(slots=True)
class _Stance:
    asserted: set[str] = field(default_factory=set)
    instructed: set[str] = field(default_factory=set)
    denied: list[list[str]] = field(default_factory=list)  # the words after each negation

    def denies(self, word: str) -> bool:
        return any(word in words for words in self.denied)


def reverses(statement: str, quote: str) -> bool:
    """Whether `statement` asserts what `quote` denies, or forbids what it tells us to do."""
    said, written = _stance(quote), _stance(statement)
    for words in said.denied:
        if words[0] in said.asserted or written.denies(words[0]):
            continue
        # A statement that denies something else needs both words to count as a reversal.
        if written.asserted.issuperset(words[:2] if written.denied else words[:1]):
            return True
    return any(
        said.instructed.issuperset(words[:2]) and not said.denies(words[0])
        for words in written.denied
    )


def _stance(text: str) -> _Stance:
    stance = _Stance()
    for clause in _CLAUSE_END.split(_PREFERENCE.sub(r"\1 not ", text.lower().replace("’", "'"))):
        negation = _NEGATION.search(clause)
        if _REPROACH.search(clause) or _UNDECIDED.search(clause, negation.end() if negation else 0):
            continue
        if negation:
            if denied := _stems(clause[negation.end() :]):
                stance.denied.append(denied)
            # "pnpm rather than npm" asserts its first half; "npm is not allowed" does not.
            clause = clause[: negation.start()] if negation["contrast"] else ""
        stems = _stems(clause)
        stance.asserted.update(stems)
        if _INSTRUCTION.search(clause):
            stance.instructed.update(stems)
    return stance


def _stems(text: str) -> list[str]:
    return terms.stems(_WORD.findall(_FILLER.sub(" ", text)))
