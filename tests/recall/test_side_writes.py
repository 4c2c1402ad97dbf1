"""Reads while the database takes no write."""

import threading
from contextlib import contextmanager

import pytest
from django.db import OperationalError, connection, transaction
from django.db.backends.utils import CursorWrapper

from memory_app import side_writes
from memory_app.recall.models import Receipt, Told
from review.actions import notes
from tests.client.laptop import wait_until
from tests.recall.helpers import PNPM, REDIS, fresh, ids

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def long_write(monkeypatch):
    locked, done = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():  # which on SQLite takes the one write lock
            if connection.vendor == "postgresql":
                connection.cursor().execute("LOCK recall_receipt, recall_told IN SHARE MODE")
            locked.set()
            done.wait()
        connection.close()

    thread = threading.Thread(target=hold)
    thread.start()
    locked.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def full_disk(monkeypatch):
    def execute(cursor, sql, *rest, real=CursorWrapper._execute):
        if sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE")):
            raise OperationalError("database or disk is full")
        return real(cursor, sql, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(CursorWrapper, "_execute", execute)
        yield


@pytest.mark.parametrize("trouble", [long_write, full_disk])
def test_reads_go_on_and_their_receipts_follow(trouble, write, lead, pull, search, monkeypatch):
    monkeypatch.setattr(side_writes, "RETRY_SECONDS", 0.01)
    wrong, note = write(REDIS), write(PNPM)
    pull(session="old")
    search("nothing")
    notes.archive(fresh(wrong), lead, wrong=True)
    with trouble(monkeypatch):
        assert pull(session="s")["ids"] == search("pnpm")["ids"] == ids(note)
        assert pull(session="s", moment="prompt", task="install packages with pnpm")["ids"] == []
        told = [bool(pull(session="old", moment="notices")["notices"]) for _ in range(2)]
        assert Receipt.objects.count() == 1
    wait_until(lambda: not side_writes._writer)
    assert list(Receipt.objects.order_by("pk").values_list("session", flat=True)) == [
        "old",
        "s",
        "",
    ]
    assert (told, Told.objects.filter(session="old").count()) == ([True, False], 1)
