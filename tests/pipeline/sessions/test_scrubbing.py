from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.pipeline.sessions.erasure import delete_session, expire_transcripts

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are not ours"),
]
WORD = "zqxjkvbwyfrobnitz"


def files_holding_it():
    database = Path(connection.settings_dict["NAME"])
    files = database.parent.glob(f"{database.name}*")
    # The index stores a word without the start that it shares with its neighbour.
    return [file.name for file in files if WORD[4:].encode() in file.read_bytes()]


@pytest.fixture
def session(upload):
    upload(*(f"Fix page {number}." for number in range(50)))
    session = upload(f"The host is called {WORD}.", f"{WORD} " * 900)
    upload(*(f"Fix form {number}." for number in range(50)))
    distill_due()
    assert files_holding_it()
    return session


def test_a_deleted_session_leaves_no_word_in_any_file(session):
    delete_session(session)
    assert files_holding_it() == []


def test_nor_does_an_expired_one(session):
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        expire_transcripts()
    assert files_holding_it() == []
