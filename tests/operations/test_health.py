from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from memory_app.pipeline.sessions.leases import MOST_ATTEMPTS
from memory_app.teams.models import Project
from review.operations import heartbeats
from review.operations.health import activity, is_stalled
from review.operations.models import Heartbeat

STALLED = "Distilling has stalled"


def ago(**span):
    return timezone.now() - timedelta(**span)


@pytest.fixture
def session(project, developer):
    def session(minutes, *, user=developer, **fields):
        return project.sessions.create(
            user=user,
            agent="codex",
            external_id=uuid4().hex,
            event_count=2,
            arrived_at=ago(minutes=minutes),
            **fields,
        )

    return session


@pytest.fixture
def alive(monkeypatch):
    monkeypatch.setattr(heartbeats, "_next_at", {})
    return heartbeats.record_heartbeat


def stalled():
    return is_stalled(Project.objects.all())


@pytest.mark.parametrize(
    ("minutes", "fields", "expected"),
    [
        (40, {}, False),
        (50, {}, True),
        (10, {"ended": True}, False),
        (20, {"ended": True}, True),
        (50, {"distilled_count": 2}, False),
    ],
)
def test_a_stall_is_a_session_a_quarter_of_an_hour_overdue(session, minutes, fields, expected):
    session(minutes, **fields)
    assert stalled() is expected


def test_a_long_backlog_is_a_stall_only_when_it_stops_moving(session, time_machine):
    session(600)
    session(600, distilled_count=2, distilled_at=ago(minutes=1))
    assert not stalled()
    time_machine.move_to(ago(minutes=-15))
    assert stalled()


def test_a_failure_is_a_stall_only_until_another_session_succeeds(session):
    session(900, distilled_count=2, distilled_at=ago(minutes=800))
    session(600, error="The key was refused.")
    assert stalled()
    session(500, distilled_count=2, distilled_at=ago(minutes=400))
    assert not stalled()


def test_pages_warn_the_members_of_a_stalled_project(session, signed_in, viewer, outsider):
    assert STALLED not in signed_in(viewer).get("/p/shop/queue/").text
    session(50)
    assert STALLED in signed_in(viewer).get("/p/shop/queue/").text
    assert STALLED not in signed_in(outsider).get("/health/").text


def test_the_warning_costs_one_query_unless_work_waits(session, django_assert_num_queries):
    with django_assert_num_queries(1):
        stalled()
    session(50)
    with django_assert_num_queries(2):
        stalled()


def test_the_page_shows_a_heartbeat_until_it_falls_silent(signed_in, lead, alive, time_machine):
    client = signed_in(lead)
    assert client.get("/health/").text.count("Never seen") == 2
    alive(Heartbeat.Process.WORKER)
    assert ">Running<" in client.get("/health/").text
    call_command("check_heartbeat", "worker")

    time_machine.move_to(ago(minutes=-6))
    assert ">Silent<" in client.get("/health/").text
    with pytest.raises(CommandError, match="no recent sign of life"):
        call_command("check_heartbeat", "worker")


def test_only_a_lead_sees_other_peoples_activity_and_errors(
    session, signed_in, join, lead, developer, outsider
):
    session(50, user=join("zebedee"), error="Out of <tokens>", attempts=1)
    page = signed_in(lead).get("/health/").text
    assert "zebedee" in page
    assert "Out of &lt;tokens&gt;" in page
    for user in (developer, outsider):
        page = signed_in(user).get("/health/").text
        assert "zebedee" not in page
        assert "Out of" not in page
    assert "shop" not in page


def test_the_page_needs_a_sign_in(client, db):
    assert client.get("/health/").status_code == 302


def test_the_page_describes_the_models_without_the_key(signed_in, lead, monkeypatch):
    client = signed_in(lead)
    assert "words alone" in client.get("/health/").text
    monkeypatch.setenv("MEMORY_LLM_BACKEND", "anthropic")
    monkeypatch.setenv("MEMORY_LLM_API_KEY", "not-to-be-shown")
    assert "Set MEMORY_LLM_MODEL" in client.get("/health/").text
    monkeypatch.setenv("MEMORY_LLM_MODEL", "small-one")
    page = client.get("/health/").text
    assert "small-one (anthropic)" in page
    assert "not-to-be-shown" not in page


@pytest.mark.parametrize(
    ("pulled", "uploaded", "warning"),
    [
        (None, None, "Never connected"),
        (1, 1, ""),
        (8, 8, "Silent for a week"),
        (1, 8, "Pulls, but no uploads"),
        (None, 1, "Uploads, but no pulls"),
    ],
)
def test_silence_is_flagged(developer, pulled, uploaded, warning):
    member = developer.memberships.get()
    member.last_pull_at, member.last_upload_at = (d and ago(days=d) for d in (pulled, uploaded))
    assert activity(member)[0].warning == warning


def test_activity_counts_the_past_week(session, project, developer):
    session(5)
    session(50, distilled_count=2)
    session(60 * 24 * 8, distilled_count=2)
    for moment in ("start", "start", "start", "touch"):
        project.receipts.create(user=developer, moment=moment, version=0)
    (row,) = activity(developer.memberships.get())
    assert (row.received, row.distilled, row.served) == (2, 1, 3)


def test_healthz_follows_the_database(client, db, monkeypatch):
    def refuse():
        raise OperationalError

    assert client.get("/healthz").status_code == 200
    monkeypatch.setattr(Heartbeat.objects, "exists", refuse)
    assert client.get("/healthz").status_code == 503


def test_metrics_take_their_own_token(client, settings, with_token, lead):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.MEMORY_METRICS_TOKEN = "scraper"
    assert client.get("/metrics").status_code == 401
    assert with_token(lead).get("/metrics").status_code == 401


def test_metrics_report_the_backlog(client, settings, session, propose, write):
    settings.MEMORY_METRICS_TOKEN = "scraper"
    session(5)
    session(50)
    session(60)
    session(70, error="Timed out.", attempts=MOST_ATTEMPTS)
    write("Money is stored in cents.")
    propose("Tests need Redis.")
    text = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    values = {
        sample.name.removeprefix("memory_"): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values == {
        "distilling_stalled": 1,
        "heartbeat_timestamp_seconds": 0,
        "sessions_waiting": 2,
        "oldest_waiting_session_seconds": pytest.approx(3600, abs=300),
        "sessions_failing": 1,
        "candidates_pending": 1,
        "notes_active": 1,
        "publication_version": 1,
    }
