import gzip
import json
from datetime import UTC, datetime

import pytest
import time_machine

from memory_app.capture.models import Event
from memory_app.notes.models import Candidate
from memory_app.transcripts import events as transcript
from memory_app.transcripts.payloads import payloads
from tests.api.calls import BASE, Api, Mcp, said

ELEVEN_MEGABYTES = b" " * 11 * 2**20
BODIES = {
    "too large": (ELEVEN_MEGABYTES, "identity", 413, "10 MB"),
    "too large once unpacked": (gzip.compress(ELEVEN_MEGABYTES, 1), "gzip", 413, "10 MB"),
    "not gzip": (b"{}", "gzip", 400, "not gzip"),
    "cut gzip": (gzip.compress(b"{}")[:-9], "gzip", 400, "not gzip"),
    "another encoding": (b"{}", "br", 415, "gzip"),
    "not JSON": (b"{'a': 1}", "identity", 400, "line 1 column 2"),
    "not UTF-8": (b'{"a": "\xff"}', "identity", 400, "utf-8"),
    "a huge number": (b"1" * 5000, "identity", 400, "digits"),
    "nested": (b"[" * 33 + b"]" * 33, "identity", 422, "32 deep"),
    "nested past the parser": (b"[" * 200_000, "identity", 422, "32 deep"),
    "a long list": (json.dumps({"events": [{}] * 5001}).encode(), "identity", 413, "5,000"),
}


@pytest.mark.parametrize("path", [BASE + "sessions", BASE + "candidates", "/mcp"])
@pytest.mark.parametrize("name", BODIES)
def test_a_body_past_a_limit_is_refused_with_the_cause(api, path, name):
    body, encoding, status, cause = BODIES[name]
    headers = {"Content-Encoding": encoding}
    response = api.client.post(path, body, "application/json", headers=headers)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_an_upload_at_the_limits_is_stored(api):
    events = [said("word " * 350, f"e{number}") for number in range(5000)]
    assert api.upload(*events).json()["stored"] == 5000


@pytest.mark.parametrize("unit", ["key=", "PW=", "to\x1bken="])
def test_an_upload_that_would_take_minutes_to_redact_is_refused(api, unit):
    response = api.upload(*[said(unit * 6000, f"e{number}") for number in range(100)])
    assert (response.status_code, "60,000" in response.json()["detail"]) == (413, True)
    assert not Event.objects.exists()


def test_our_client_sends_such_a_session_in_parts_that_are_accepted(api):
    events = [transcript.Event(f"e{number}", "human", "keys\n" * 9000) for number in range(8)]
    bodies = payloads(transcript.Session("codex", "s1", events=events))
    assert [api.post("sessions", body).json()["stored"] for body in bodies] == [6, 2]


@pytest.mark.parametrize("body", [b"", b"null", b"[]", b'"text"'])
def test_a_body_that_is_no_object_is_refused(api, body):
    assert api.post("sessions", body).status_code == 422


def test_an_error_names_a_few_faults_and_repeats_no_input(api):
    detail = api.upload(*[{"id": "e", "role": "hunter2"}] * 100).json()["detail"]
    assert detail.startswith("events.0.role: ")
    assert detail.endswith("And 95 more.")
    assert "hunter2" not in detail


def test_only_the_first_fault_in_an_events_paths_is_described(api):
    detail = api.upload(said("Add a cart.", paths=[0] * 5000)).json()["detail"]
    assert detail == "events.0.paths.0: Input should be a valid string."


def test_nul_and_lone_surrogates_cost_only_themselves(api, mcp):
    odd, kept = "a\0b\ud800", "ab\ufffd"
    event = said(odd, odd, origin=odd, tool=odd, command=odd, paths=[odd])
    assert api.upload(event, agent=odd, id=odd, branch=odd).json()["stored"] == 1
    assert Event.objects.get().text == kept
    api.post("candidates", {"statement": f"Never import {odd}.", "branch": odd, "quote": odd})
    assert Candidate.objects.get().branch == kept
    assert "no such project" in mcp.refusal("memory_search", query=odd, project=odd)
    assert "No note" in mcp.call("memory_fetch", ids=[odd])
    assert api.client.get("/api/v1/projects/a%00b/candidates").status_code == 404


@pytest.mark.parametrize(
    "at", ["", "soon", "0001-01-01T00:00:00+23:59", "2026-02-30T00:00:00.000Z", -1, 1e300]
)
def test_an_odd_time_is_dropped_and_its_event_kept(api, at):
    api.upload(said("Add a cart.", at=at))
    assert Event.objects.get().at is None


def test_too_many_query_parameters_are_refused(api):
    response = api.get("candidates", kind=["fact"] * 1001)
    assert (response.status_code, "1,000" in response.json()["detail"]) == (400, True)


def test_a_token_past_its_rate_waits_for_the_next_minute(api, with_token, developer, settings):
    settings.MEMORY_REQUESTS_PER_MINUTE = 2
    with time_machine.travel(datetime(2030, 1, 1, 9, 0, 45, tzinfo=UTC), tick=False) as clock:
        assert [api.get("candidates").status_code for _ in range(3)] == [200, 200, 429]
        refused = Mcp(api.client).send("tools/list")
        assert (refused.status_code, refused["Retry-After"]) == (429, "15")
        assert Api(with_token(developer)).get("candidates").status_code == 200
        clock.shift(15)
        assert api.get("candidates").status_code == 200
