"""The workers' tasks. Each is short, tolerates repeats, and finds its work in the database."""

import logging
import threading
import time

from celery import shared_task
from django.conf import settings
from django.db import connection
from django.db.models import Max
from django.utils import timezone

from memory_app.pipeline import phrases
from memory_app.pipeline.queue import agent_proposals, judging, upkeep
from memory_app.pipeline.sessions import erasure, leases
from memory_app.pipeline.sessions.distilling import distill_step
from memory_app.recall import maintenance
from memory_app.teams.models import Project
from memory_app.text.embeddings import default_folder, load_embedder
from memory_app.waking import wake

logger = logging.getLogger(__name__)

MOST_WAKINGS = 8  # from one sweep, and so the most workers that a backlog keeps busy
PHRASES_SECONDS = 60

_downloading = threading.Lock()
_refreshed: dict[str, object] = {}


@shared_task
def sweep() -> None:
    """Find sessions that have gone idle, and whatever a lost message or worker left behind."""
    for _ in range(leases.due()[:MOST_WAKINGS].count()):
        leases.wake_distiller()


@shared_task
def distill(until: int) -> None:
    if time.time() < until and (lease := leases.claim_next()):
        distill_step(lease)
        leases.wake_distiller(until)


@shared_task
def find_quotes(project_id: int, user_id: int) -> None:
    agent_proposals.find_quotes(project_id, user_id)


@shared_task
def judge(candidate_id: int) -> None:
    for card in judging.unjudged_cards().filter(pk=candidate_id):
        judging.judge_card(card)


@shared_task
def judge_backlog() -> None:
    if judging.judge_backlog():
        wake("memory_app.pipeline.tasks.judge_backlog")


@shared_task
def write_phrases(until: float | None = None) -> None:
    """It stops well before beat starts it again, so that two runs seldom ask the same."""
    until = until or time.time() + PHRASES_SECONDS
    if time.time() < until and phrases.phrase_backlog():
        wake("memory_app.pipeline.tasks.embed")
        wake("memory_app.pipeline.tasks.write_phrases", int(until))


@shared_task
def refresh_queues() -> None:
    for project_id in Project.objects.values_list("pk", flat=True):
        wake("memory_app.pipeline.tasks.refresh_queue", project_id)


@shared_task
def refresh_queue(project_id: int) -> None:
    """Once a day, and whenever a decision, a card or a rule file may have changed the order."""
    for project in Project.objects.filter(pk=project_id):
        tables = (project.decisions, project.candidates, project.references)
        latest = [rows.aggregate(Max("pk")) for rows in tables]
        state = (timezone.localdate(), latest)
        if _refreshed.get(project.public_id) != state:
            upkeep.refresh(project)
            _refreshed[project.public_id] = state


@shared_task
def expire() -> None:
    for project in Project.objects.all():
        upkeep.lapse(project)
    erasure.expire_transcripts()
    maintenance.tidy()


@shared_task
def embed() -> None:
    """Whatever was stored before the model arrived, or by a process that lacks it."""
    if maintenance.embed_missing(seconds=5):
        wake("memory_app.pipeline.tasks.embed")


@shared_task
def fetch_embedder() -> None:
    """In a thread, because a slow or absent network must not hold up the only worker."""
    wanted = settings.MEMORY_EMBEDDINGS and not load_embedder(default_folder())
    if wanted and _downloading.acquire(blocking=False):
        threading.Thread(target=_download, name="download", daemon=True).start()


def _download() -> None:
    try:
        maintenance.download_model()
        wake("memory_app.pipeline.tasks.embed")
    except Exception as error:  # the hub, its HTTP client and the disk each have their own
        logger.warning("The embedding model did not download, so words alone serve: %s", error)
    finally:
        connection.close()
        _downloading.release()
