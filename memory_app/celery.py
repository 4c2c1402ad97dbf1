"""The Celery application and its schedule. The database is the queue; this only wakes."""

from celery import Celery, signals
from django.conf import settings

from memory_app.environment import ignore_other_projects

ignore_other_projects()

SWEEP_SECONDS = max(min(settings.MEMORY_IDLE_SECONDS, 30), 1)
# Task name -> seconds between runs. Beat also runs each of them when it starts.
SCHEDULE: dict[str, float] = {
    "memory_app.pipeline.tasks.sweep": SWEEP_SECONDS,
    "memory_app.pipeline.tasks.judge_backlog": 60,
    "memory_app.pipeline.tasks.fetch_embedder": 600,
    "memory_app.pipeline.tasks.write_phrases": 120,
    "memory_app.pipeline.tasks.embed": 300,
    "memory_app.pipeline.tasks.refresh_queues": 600,
    "memory_app.pipeline.tasks.expire": 3600,
    "review.grooming.tasks.sweep": 60,
    "review.insights.tasks.digest": 900,
    "review.organisation.tasks.sweep": SWEEP_SECONDS,
    "review.routing.tasks.sweep": 300,
    "review.operations.tasks.pulse": 30,
    "review.operations.tasks.tidy": 24 * 3600,
}

app = Celery("memory_app")
app.config_from_object(settings, namespace="CELERY")
app.conf.update(
    beat_schedule={task: {"task": task, "schedule": every} for task, every in SCHEDULE.items()},
    beat_scheduler="review.operations.beat:Scheduler",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=1,
)
app.set_default()
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_django_logging(**details: object) -> None:
    """While this signal has a receiver, Celery installs no log handlers of its own."""
