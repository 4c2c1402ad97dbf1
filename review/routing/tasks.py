from celery import shared_task

from memory_app.teams.models import Project
from review.routing import items


@shared_task
def sweep() -> None:
    for project in Project.objects.all():
        items.catch_up(project)


@shared_task
def catch_up(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        items.catch_up(project)
