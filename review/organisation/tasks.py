from celery import shared_task

from memory_app.waking import wake
from review.organisation.common_lessons import propose_common_lessons


@shared_task
def sweep() -> None:
    if propose_common_lessons():
        wake("review.organisation.tasks.sweep")
