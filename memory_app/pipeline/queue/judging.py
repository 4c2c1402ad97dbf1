"""With a language model configured, it has the last word on close pairs."""

import logging

from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.errors import ModelError
from memory_app.distill.llm.judging import judge
from memory_app.notes.models import Candidate, Verdict
from memory_app.pipeline.choosing import has_model
from memory_app.pipeline.ledger import CapReached
from memory_app.pipeline.queue.matching import Match, matches
from memory_app.text.strings import fingerprint
from memory_app.waking import wake

logger = logging.getLogger(__name__)

MOST_PAIRS = 3  # calls for one card
CLOSE = 0.6  # the cosine from which even a pair that looks compatible is worth a call


def judge_close_pairs(card: Candidate, model: Model) -> None:
    """Store the model's verdicts. Where it gives none, the quick comparison stands."""
    if card.operation == Candidate.Operation.RETIRE:
        return
    found = matches(card)
    if any(match.sure for match in found):
        return
    close = sorted(filter(_is_close, found), key=lambda match: match.label == "compatible")
    for statement in list(dict.fromkeys(match.statement for match in close))[:MOST_PAIRS]:
        pair = {
            "project": card.project,
            "first": card.fingerprint,
            "second": fingerprint(statement),
        }
        if Verdict.objects.filter(**pair).exists():
            continue
        try:
            label = judge(model, card.statement, statement)
        except (ModelError, CapReached) as error:
            logger.info("A close pair was not judged: %s", error)
            return
        Verdict.objects.bulk_create([Verdict(**pair, label=label)], ignore_conflicts=True)


def _is_close(match: Match) -> bool:
    return match.label != "compatible" or (match.similarity or 0) >= CLOSE


def judge_later(card: Candidate) -> None:
    """A request does not wait for the model, so a worker asks it."""
    if card.is_pending and has_model():
        wake("memory_app.pipeline.tasks.judge", card.pk)
