from datetime import timedelta

import time_machine
from django.utils import timezone

from memory_app.celery import SCHEDULE, app
from memory_app.pipeline.sessions import leases
from review.operations.beat import Scheduler
from tests.pipeline.conftest import upload

__all__ = ["upload"]
HOUR = timedelta(hours=1)


def test_tasks_go_on_when_the_clock_is_set_back(db, monkeypatch):
    sent = []
    monkeypatch.setattr(Scheduler, "apply_entry", lambda _, entry, producer: sent.append(entry))
    scheduler = Scheduler(app)
    for moment in (timezone.now(), timezone.now() - HOUR):
        sent.clear()
        with time_machine.travel(moment, tick=False):
            for _ in range(2 * len(SCHEDULE)):
                scheduler.tick()
        assert sorted(entry.task for entry in sent if entry.task in SCHEDULE) == sorted(SCHEDULE)


def test_a_session_does_not_wait_for_the_clock_to_catch_up(upload):
    upload("Add a cart.", ended=False)
    assert not leases.due().exists()
    with time_machine.travel(timezone.now() - HOUR):
        assert leases.due().exists()
