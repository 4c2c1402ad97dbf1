import gzip
import logging
import sqlite3
from datetime import timedelta
from functools import partial

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.notes.models import Candidate
from memory_app.pipeline.choosing import has_model
from memory_app.pipeline.models import ModelCall, ModelChoice
from memory_app.pipeline.sessions import leases
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.teams.models import User
from review.actions.candidates import approve, reject
from review.operations.export.writing import export_to
from tests.agents.mock_model import MockModel, Reply
from tests.distill.llm.helpers import answer, proposal

PAGE = "/distiller/model/"
KEY = "open-sesame-" + "x" * 8
RULE = "Remember that we always use pnpm here, never npm."
TEST_CARD = answer(proposal(event=3, quote="Never use npm in this repo"))


@pytest.fixture(autouse=True)
def empty_path(tmp_path, monkeypatch):
    """So that no agent of the machine that runs the tests is found."""
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def mock():
    with MockModel(lambda request: answer()) as mock:
        yield mock


@pytest.fixture
def admin(signed_in, lead):
    lead.is_superuser = True
    lead.save()
    return signed_in(lead)


@pytest.fixture
def choose(admin, mock):
    def choose(reply=TEST_CARD, **fields):
        mock.script(reply)
        data = {"provider": "compatible", "model": "m-1", "url": f"{mock.url}/v1", "api_key": KEY}
        return admin.post(PAGE, data | fields, follow=True)

    return choose


def test_each_provider_starts_with_a_model_filled_in(admin):
    page = admin.get(PAGE).text
    assert all(name in page for name in ("Anthropic", "OpenAI", "OpenRouter", "Ollama"))
    assert 'value="claude-sonnet-5-6"' in page
    assert "Claude Code" not in page
    assert 'value="http://localhost:11434/v1"' in admin.get(PAGE, {"provider": "ollama"}).text


def test_the_test_shows_its_card_and_workers_use_the_choice_at_once(choose, mock, upload):
    page = choose().text
    assert "Use pnpm, not npm." in page
    assert "tokens for a typical session" in page
    assert ">Answering<" in page
    assert not Candidate.objects.exists()
    mock.script(answer(proposal(event=1, quote=RULE)))
    upload(RULE)
    distill_due()
    assert Candidate.objects.get().distiller == "llm"
    assert mock.requests[-1].headers["Authorization"] == f"Bearer {KEY}"


def test_a_failed_test_changes_nothing_and_repeats_no_key(choose, caplog):
    caplog.set_level(logging.DEBUG)
    response = choose(Reply(f"No such key: {KEY}", status=401))
    assert response.status_code == 422
    assert "HTTP 401" in response.text
    assert KEY not in response.text + caplog.text + ModelCall.objects.get().error
    assert not has_model()


@pytest.mark.django_db(transaction=True)
def test_the_key_is_in_no_page_row_or_export(choose, admin, tmp_path):
    assert KEY not in choose().text
    stored = ModelChoice.objects.get().encrypted_key
    export_to(tmp_path / "export.gz")
    exported = gzip.decompress((tmp_path / "export.gz").read_bytes()).decode()
    assert KEY not in stored + exported
    assert stored not in exported
    if isinstance(connection.connection, sqlite3.Connection):
        assert KEY not in "".join(connection.connection.iterdump())


def test_the_key_stays_with_its_address(choose, mock):
    choose()
    choose(model="m-2", api_key="")
    assert mock.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
    choose(url=f"{mock.url}/other", api_key="")
    assert KEY not in str(mock.requests[-1].headers)
    assert ModelChoice.objects.get().encrypted_key == ""


def test_a_key_that_cannot_be_read_any_more_holds_sessions_back(choose, settings, upload):
    choose()
    settings.SECRET_KEY = "another"
    upload(RULE)
    distill_due()
    assert "Enter it again" in leases.failing().get().error


def test_variables_win_and_the_page_says_so(choose, admin, mock, monkeypatch, upload):
    choose()
    for name, value in {"BACKEND": "openai", "MODEL": "by-variable", "URL": mock.url}.items():
        monkeypatch.setenv(f"MEMORY_LLM_{name}", value)
    assert "Environment variables set the model" in admin.get(PAGE).text
    upload(RULE)
    distill_due()
    assert mock.requests[-1].body["model"] == "by-variable"
    assert choose(model="m-2").status_code == 422


def test_a_personal_plan_runs_on_the_click_and_reads_only_its_owner(admin, lead, upload, tmp_path):
    result = answer().text.replace('"', '\\"')
    program, runs = tmp_path / "claude", tmp_path / "runs"
    program.write_text(f"#!/bin/sh\necho >>{runs}\nprintf '%s' '{{\"result\": \"{result}\"}}'")
    program.chmod(0o755)
    assert "only your own sessions" in admin.get(PAGE, {"provider": "claude-cli"}).text
    assert not runs.exists()
    admin.post(PAGE, {"provider": "claude-cli", "model": "sonnet"})
    upload(RULE)
    distill_due()
    assert len(runs.read_text()) == 1
    upload("Tidy the header.", by=lead)
    distill_due()
    assert len(runs.read_text()) == 2
    assert (has_model(lead.pk), has_model()) == (True, False)
    assert "reads only the sessions of lead" in admin.get("/p/shop/queue/").text


def test_the_queue_says_what_is_missed_until_there_is_a_model(choose, admin):
    assert "No model reads the sessions" in admin.get("/p/shop/queue/").text
    choose()
    assert "No model reads the sessions" not in admin.get("/p/shop/queue/").text
    admin.post(f"{PAGE}remove/")
    assert not has_model()


def test_an_admins_first_sign_in_asks_for_a_model(client, db):
    User.objects.create_superuser("root", password="correct horse")
    form = {"username": "root", "password": "correct horse"}
    assert client.post("/accounts/login/", form).url == PAGE
    assert client.post("/accounts/login/", form).url == "/"


def test_earlier_sessions_are_read_newest_first_after_new_ones(choose, admin, mock, upload):
    for words in ("the oldest", "the middle"):
        upload(f"Look at {words}.")
    distill_due()
    assert "Read 2 earlier sessions again?" in choose().text
    assert "No model has read 2 earlier sessions" in admin.get("/health/").text
    admin.post("/distiller/read-again/", follow=True)
    upload("Look at the newest.")
    distill_due()
    for request, words in zip(mock.requests[1:], ("newest", "middle", "oldest"), strict=True):
        assert f"Look at the {words}" in request.text
    assert "earlier session" not in admin.get(PAGE).text


@pytest.mark.parametrize("decide", [None, approve, partial(reject, reason="No")])
def test_reading_again_doubles_no_card(choose, admin, mock, upload, lead, decide):
    upload(RULE)
    distill_due()
    if decide:
        decide(Candidate.objects.get(), lead)
    choose()
    reworded = "Dependencies are installed by one tool alone."
    mock.script(answer(proposal(event=1, quote="we always use pnpm here", statement=reworded)))
    admin.post("/distiller/read-again/")
    distill_due()
    waiting = Candidate.objects.filter(status="pending").values_list("statement", flat=True)
    assert list(waiting) == ([] if decide else [reworded])
    assert len(mock.requests) == 2


def test_reading_again_leaves_tokens_for_new_sessions(choose, admin, mock, upload, settings):
    upload("Look at the header.")
    distill_due()
    choose()
    settings.MEMORY_LLM_DAILY_TOKENS = 190  # the test took 150
    admin.post("/distiller/read-again/")
    distill_due()
    assert leases.progress(Session.objects.get()) == "To be read again"
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        assert "stalled" not in admin.get("/health/").text
        distill_due()
    assert len(mock.requests) == 2


def test_reading_again_can_be_stopped_and_offered_anew(choose, admin, upload):
    upload("Look at the header.")
    distill_due()
    choose()
    admin.post("/distiller/read-again/")
    page = admin.post("/distiller/read-again/", {"stop": ""}, follow=True).text
    assert "Read 1 earlier session again?" in page
    assert not leases.unfinished().exists()


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        (Reply("Overloaded", status=529), "Down or overloaded"),
        (Reply("", stop="content_filter"), "Refused the text"),
        (Reply("Certainly!"), "Unusable answer"),
        (Reply("Bad key", status=401), "Key, model or address refused"),
    ],
)
def test_health_shows_a_failing_model_to_everyone(
    choose, mock, upload, signed_in, outsider, reply, label
):
    choose()
    mock.script(reply)
    upload("Look at the header.")
    distill_due()
    page = signed_in(outsider).get("/health/").text
    assert f'<span class="badge danger">{label}</span>' in page
    assert "shop" not in page


def test_health_shows_an_admin_the_failures_of_every_project(choose, admin, mock, upload, outsider):
    choose()
    mock.script(Reply("Overloaded", status=529))
    upload("Look at the header.", by=outsider, to=outsider.memberships.get().project)
    distill_due()
    assert "1 session of elsewhere failed" in admin.get("/health/").text


def test_health_calls_a_model_slow_before_it_times_out(choose, admin, upload):
    choose()
    upload("Look at the header.")
    distill_due()
    assert ">Answering<" in admin.get("/health/").text
    ModelCall.objects.update(seconds=90)
    assert ">Slow<" in admin.get("/health/").text


@pytest.mark.parametrize(("others_answered", "given_up"), [(True, 1), (False, 0)])
def test_a_text_that_alone_is_denied_is_not_sent_for_ever(
    choose, mock, upload, others_answered, given_up
):
    choose()
    mock.respond = lambda request: (
        answer() if others_answered and "poison" not in request.text else Reply("No", status=403)
    )
    upload("Look at the poison.")
    for hours in range(7):
        with time_machine.travel(timezone.now() + timedelta(hours=2 * hours)):
            upload(f"Look at page {hours}.")
            distill_due()
    assert leases.failing().filter(attempts=leases.MOST_ATTEMPTS).count() == given_up


def test_only_an_admin_has_the_models_tab(admin, signed_in, developer):
    assert 'href="/distiller/"' in admin.get("/p/shop/settings/").text
    assert 'href="/distiller/"' not in signed_in(developer).get("/p/shop/settings/").text
