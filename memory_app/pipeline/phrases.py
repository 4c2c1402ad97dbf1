"""A model's phrases for when each live note applies, written in the background.

A note that has none for its present wording is still to do, so a lost message loses nothing.
"""

import logging

from django.db import transaction
from django.db.models import F, QuerySet

from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.errors import ModelError, ModelRefused, TooLong
from memory_app.distill.llm.phrasing import NOTES_PER_REQUEST, Phrased, Unphrased, write_phrases
from memory_app.notes.models import Note
from memory_app.notes.models.notes import live_lessons
from memory_app.pipeline.choosing import model_for
from memory_app.pipeline.ledger import CapReached
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.queue.judging import may_work_on_backlog
from memory_app.recall.models import Phrases
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project

logger = logging.getLogger(__name__)


def phrase_backlog() -> bool:
    """One request's worth, after which sessions get their turn. True if any were written."""
    first = unphrased().first() if may_work_on_backlog() else None
    if first is None:
        return False
    return phrase(
        first.project, list(unphrased().filter(project=first.project)[:NOTES_PER_REQUEST])
    )


def unphrased() -> QuerySet[Note]:
    done = Phrases.objects.filter(fingerprint=F("note__revision__fingerprint"))
    return live_lessons(Note.objects.exclude(pk__in=done.values("note"))).order_by("pk")


def phrase(project: Project, notes: list[Note]) -> bool:
    """False if there is no model, or it has to be asked again later."""
    model = model_for(ModelCall.Purpose.PHRASES, project)
    if model is None:
        return False
    try:
        written = _ask(model, project, notes)
    except (ModelError, CapReached) as error:
        logger.info("No phrases were written: %s", error)
        return False
    with transaction.atomic():
        lock_projects([project.pk])
        # Not if a note has been reworded, or purged of a secret, while the model read it.
        now = dict(unphrased().filter(project=project).values_list("pk", "revision__fingerprint"))
        rows = [
            Phrases(note=note, fingerprint=now[note.pk], phrases=phrases, any_task=any_task)
            for note, (phrases, any_task) in zip(notes, written, strict=True)
            if now.get(note.pk) == note.revision.fingerprint
        ]
        # New rows and not updated ones, because processes notice phrases by their highest id.
        Phrases.objects.filter(note__in=[row.note for row in rows]).delete()
        Phrases.objects.bulk_create(rows)
    return True


def _ask(model: Model, project: Project, notes: list[Note]) -> list[Phrased]:
    """A note that the model cannot answer for is found by halving, and gets no phrases."""
    shown = [Unphrased(n.revision.statement, n.revision.reason, n.revision.paths) for n in notes]
    try:
        return write_phrases(model, project.slug, shown)
    except (ModelRefused, TooLong):
        if len(notes) == 1:
            return [Phrased()]
        half = len(notes) // 2
        return _ask(model, project, notes[:half]) + _ask(model, project, notes[half:])
