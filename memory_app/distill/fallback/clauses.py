"""Cut the lasting part out of a sentence that also reacts, asks or hands out work."""

import re

from memory_app.distill.fallback.cues import FOR, cues, plain
from memory_app.distill.wording import without_filler, without_quotations

_BOUNDARY = re.compile(
    r"[,;:] (?:(?:but|and|so) )?|\.{2,} ?| [-–—]+ | (?:but|so)(?= (?:we|i|please|let'?s)\b) "
    r"| (?=(?:can|could) you )",
    re.IGNORECASE,
)
_REACTION = re.compile(
    r"(?:(?:that|this|it)(?: \w+)? (?:is|was|looks?|works?|worked|will not|broke)|looks? (?:good|"
    r"right|fine|better)|not like that|you (?:just )?(?:forgot|did|missed|broke|keep|got|are|put|"
    r"\w+ed)|i (?:see|noticed|do not (?:like|love) (?:that|this|it))|leave it)\b"
)
_ERRAND = re.compile(
    r"(?:(?:can|could) (?:you|we)|why (?:did|are|is|do)|have a look|investigate|(?:fix|"
    r"implement|refactor|finish|review) the |(?:fix|revert|undo|redo|remove|delete|move|rename|"
    r"change|convert|update|take|merge|add|do) (?:it|that|this|them|those|these|one)\b)"
)
# What follows one of these clauses holds only on its terms.
_GOVERNS = re.compile(r"\b(?:if|unless|when|whenever|except|until|while|only)\b|\b(?:not|never)$")
# "This breaks the rule that X" is a bug report round a rule.
_CITES = re.compile(
    r"^(?!.*\b(?:no longer|drop|remove|wrong|outdated|forget|ignore the|is no)\b).*?\b(?:(?:the|"
    r"our) (?:rule|invariant|convention|requirement|policy)(?: is)? that|"
    r"(?:\.md|guide|guidelines?) says?(?: that)?) (?!to )",
    re.IGNORECASE,
)
_LASTING = FOR.keys() - {"belongs", "everywhere", "how to"}
_LEAST_WORDS = 3


def lasting_part(sentence: str) -> str:
    """A verbatim stretch of the sentence. Only whole clauses that are plainly asides are cut."""
    if cites := _CITES.match(without_quotations(sentence)):
        sentence = sentence[cites.end() :]
    boundaries = list(_BOUNDARY.finditer(without_quotations(sentence)))
    starts = [0, *(boundary.end() for boundary in boundaries)]
    ends = [*(boundary.start() for boundary in boundaries), len(sentence)]
    clauses = [plain(without_filler(sentence[a:b])) for a, b in zip(starts, ends, strict=True)]
    errands = [_is_aside(clause, _ERRAND) for clause in clauses]
    # At the end, "it is slow" is the rule's reason. At the start, it is only a reaction.
    telling = [i for i, clause in enumerate(clauses) if clause and not errands[i]]
    first = next((i for i in telling if not _is_aside(clauses[i], _REACTION)), None)
    if first is None:
        return sentence
    # Interjections stay in the quote: wording drops them, and the reviewer sees the tone.
    start = starts[first] if any(clauses[:first]) else 0
    end = ends[telling[-1]] if any(errands[telling[-1] :]) else len(sentence)
    part = sentence[start:end]
    return part if len(part.split()) >= _LEAST_WORDS else sentence


def _is_aside(clause: str, form: re.Pattern[str]) -> bool:
    return bool(
        form.match(clause) and not _GOVERNS.search(clause) and _LASTING.isdisjoint(cues(clause))
    )
