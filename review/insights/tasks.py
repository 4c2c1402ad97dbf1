from celery import shared_task

from review.insights.digest import send_digests


@shared_task
def digest() -> None:
    send_digests()
