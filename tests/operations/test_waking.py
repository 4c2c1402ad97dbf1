import socket

import pytest
from django.db import transaction

from benchmarks.services import free_port
from memory_app import waking
from memory_app.celery import SCHEDULE, app
from memory_app.waking import wake


def test_a_worker_is_woken_only_after_the_commit(transactional_db, woken):
    with transaction.atomic():
        wake("some.task", 7)
        assert woken() == []
    assert woken() == [("some.task", (7,))]


def test_a_failing_broker_is_logged_and_then_left_alone(transactional_db, monkeypatch, caplog):
    def refuse(*args, **options):
        raise ConnectionError("refused")

    monkeypatch.setattr(app, "send_task", refuse)
    monkeypatch.setattr(waking, "_paused_until", 0)
    wake("some.task")
    wake("some.task")
    assert caplog.messages == ["The broker did not take some.task, so a sweep will: refused"]


def test_every_scheduled_task_exists():
    app.loader.import_default_modules()
    assert set(SCHEDULE) <= set(app.tasks)


@pytest.mark.services
@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
def test_waking_returns_when_redis_is_down(product, listening):
    port = free_port()
    product.environment["REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
    with socket.create_server(("127.0.0.1", port if listening else 0)):
        script = "from memory_app.waking import wake; wake('some.task')"
        result = product.attempt("shell", "-c", script)
    assert result.returncode == 0
    assert "a sweep will" in result.stderr
