from celery import shared_task

from memory_app.teams.models import Project
from memory_app.waking import wake
from review.grooming import findings, gathering


@shared_task
def sweep() -> None:
    """Start the weekly gathering, and whatever a lost message or worker left behind."""
    for project in Project.objects.all():
        findings.catch_up(project)
        if gathering.is_due(project):
            wake("review.grooming.tasks.gather", project.pk)


@shared_task
def gather(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        gathering.gather_if_due(project)


@shared_task
def catch_up(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        findings.catch_up(project)
