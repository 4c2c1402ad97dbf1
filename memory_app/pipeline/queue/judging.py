"""Have a model judge, in the background, the statements that it did not distill itself.

That is every card that came by hand, API, rule file or the fallback, and every note once it is
live. A statement without an Assessment is still to do, so a lost message loses nothing.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, QuerySet
from django.utils import timezone

from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.distill.llm.errors import ModelError, ModelRefused, TooLong
from memory_app.distill.llm.judging import Judgement, judge
from memory_app.notes import verdicts
from memory_app.notes.models import Assessment, Candidate, Content, Kind, Note
from memory_app.notes.models.notes import live_lessons
from memory_app.pipeline.choosing import has_model, model_for
from memory_app.pipeline.ledger import CapReached, tokens_today
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.queue.matching import find_matches
from memory_app.pipeline.queue.relating import apply_assessment
from memory_app.pipeline.queue.upkeep import compare_again
from memory_app.recall.neighbours import neighbours
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project
from memory_app.text.strings import fingerprint
from memory_app.waking import wake

logger = logging.getLogger(__name__)

MOST_OTHERS = 12  # statements shown beside the one that is judged
BATCH = 5  # statements in one task, after which sessions get their turn
SHARE_OF_CAP = 0.5  # a backlog stops here, and leaves the rest of the day's tokens to sessions
PAUSE_AFTER_FAILURE = timedelta(minutes=15)


def judge_later(card: Candidate) -> None:
    """A request does not wait for the model, so a worker asks it."""
    if card.is_pending and has_model():
        wake("memory_app.pipeline.tasks.judge", card.pk)


def judge_backlog() -> bool:
    """Judge a few waiting statements, cards first. True if more may be done at once."""
    if not may_work_on_backlog():
        return False
    done = [judge_card(card) for card in unjudged_cards().order_by("-rank", "pk")[:BATCH]]
    for note in _unjudged_notes().order_by("-pk")[: BATCH - len(done)]:
        others = [near.statement for near in neighbours(note.project, note.revision)]
        others += _latest_notes(note.project, note.revision)
        done.append(judge_against(note.project, note.revision, others))
    return len(done) == BATCH and all(done)


def may_work_on_backlog() -> bool:
    if not has_model() or tokens_today() >= SHARE_OF_CAP * settings.MEMORY_LLM_DAILY_TOKENS:
        return False
    return not _failed_lately(ModelCall.objects.order_by("pk").last())


def _failed_lately(call: ModelCall | None) -> bool:
    return bool(call and call.error and call.at > timezone.now() - PAUSE_AFTER_FAILURE)


def unjudged_cards() -> QuerySet[Candidate]:
    cards = Candidate.objects.filter(status=Candidate.Status.PENDING).select_related("project")
    cards = cards.exclude(kind=Kind.HANDOFF).exclude(operation__in=Candidate.QUOTING)
    assessed = verdicts.assessment_at("fingerprint")
    return cards.exclude(distiller=LLMDistiller.name).filter(~Exists(assessed))


def _unjudged_notes() -> QuerySet[Note]:
    assessed = verdicts.assessment_at("revision__fingerprint")
    return live_lessons(Note.objects.filter(~Exists(assessed))).select_related("project")


def _latest_notes(project: Project, content: Content) -> list[str]:
    """They fill any room that the nearest leave: a contradiction may share no word with it."""
    latest = live_lessons(project.notes.all()).order_by("-pk")[:MOST_OTHERS]
    return [note.revision.statement for note in latest if content.overlaps(note.revision)]


def judge_card(card: Candidate) -> bool:
    found = sorted(find_matches(card), key=lambda match: match.label == "compatible")
    others = [match.statement for match in found] + _latest_notes(card.project, card)
    if not judge_against(card.project, card, others):
        return False
    with transaction.atomic():
        lock_projects([card.project_id])
        same_words = card.project.candidates.filter(
            status=Candidate.Status.PENDING, fingerprint=card.fingerprint
        )
        cards = list(same_words)
        for each in filter(apply_assessment, cards):
            each.save(update_fields=["judged_risky", "risk", "warnings"])
    for each in cards:
        compare_again(each)
    return True


def judge_against(project: Project, content: Content, others: Sequence[str]) -> bool:
    """Ask the model, and store what it says. False if it has to be asked again later."""
    model = model_for(ModelCall.Purpose.JUDGE, project) if has_model() else None
    if model is None:
        return False
    shown = {fingerprint(other): other for other in others}
    shown.pop(content.fingerprint, None)
    shown = dict(list(shown.items())[:MOST_OTHERS])
    try:
        found = judge(model, content.statement, list(shown.values()))
    except (ModelRefused, TooLong):  # asking again would end the same way
        found = Judgement([])
    except (ModelError, CapReached) as error:
        logger.info("A statement was not judged: %s", error)
        return False
    with transaction.atomic():
        lock_projects([project.pk])
        verdicts.record(project, content.fingerprint, zip(shown, found.relations, strict=False))
        Assessment.objects.get_or_create(
            project=project,
            fingerprint=content.fingerprint,
            defaults={"vague": found.vague, "high_risk": found.high_risk},
        )
    return True
