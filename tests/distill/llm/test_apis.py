import json

import pytest

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.errors import (
    BadAnswer,
    Denied,
    ModelRefused,
    TimedOut,
    TooLong,
    Unavailable,
)
from tests.agents.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, MockModel, Reply
from tests.distill.llm.helpers import Rig, answer, proposal

USAGE = Usage("mock-1", INPUT_TOKENS, OUTPUT_TOKENS)


@pytest.fixture(params=["anthropic", "openai"])
def rig(request, mock):
    return Rig(mock, request.param)


def test_one_call_gives_a_draft_and_a_ledger_entry(rig):
    rig.mock.script(answer(proposal()))
    [draft] = rig.distill()
    assert (draft.statement, draft.event_id) == ("Use pnpm, not npm.", "e2")
    assert rig.ledger == [(USAGE, None)]


def test_the_request_has_a_portable_schema_and_no_tools(rig):
    rig.mock.script(answer())
    rig.distill()
    body = rig.mock.requests[0].body
    holder = body.get("output_config", {}).get("format") or body["response_format"]["json_schema"]
    schema = holder["schema"]
    assert not {"tools", "temperature"} & body.keys()
    for shape in (schema, *schema["$defs"].values()):
        assert shape["additionalProperties"] is False
        assert shape["required"] == list(shape["properties"])
    assert not any(bound in json.dumps(schema) for bound in ("maxItems", "maxLength", "minimum"))


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply("Slow down", status=429), Unavailable),
        (Reply("Oops", status=500), Unavailable),
        (Reply("Overloaded", status=529), Unavailable),
        (Reply("Invalid key", status=401), Denied),
        (Reply("No such model", status=404), Denied),
        (Reply("prompt is too long: 9 tokens > 8 maximum", status=400), TooLong),
        (Reply("the request exceeds the available context size", status=400), TooLong),
        (Reply("Too large", status=413), TooLong),
        (Reply("Here are the rules that I found!"), BadAnswer),
        (Reply('{"lessons": [{"statement": "x"}]}'), BadAnswer),
        (Reply(""), BadAnswer),
        (Reply(raw=b"<html>Sign in</html>", headers={"Content-Type": "text/html"}), BadAnswer),
        (Reply(raw=b"{}"), BadAnswer),
        (Reply(raw=b'{"choices": [], "cont'), BadAnswer),
    ],
)
def test_a_failure_is_typed_recorded_and_not_retried(rig, reply, error):
    rig.mock.script(reply)
    with pytest.raises(error) as raised:
        rig.distill()
    assert [entry[1] for entry in rig.ledger] == [raised.value]
    assert len(rig.mock.requests) == 1


@pytest.mark.parametrize(
    ("backend", "stop", "error"),
    [
        ("anthropic", "refusal", ModelRefused),
        ("anthropic", "max_tokens", TooLong),
        ("anthropic", "model_context_window_exceeded", TooLong),
        ("anthropic", "schema_enforcement_failed", BadAnswer),
        ("openai", "content_filter", ModelRefused),
        ("openai", "length", TooLong),
    ],
)
def test_an_unfinished_answer_is_paid_for_but_not_used(mock, backend, stop, error):
    rig = Rig(mock, backend)
    mock.script(Reply(answer(proposal()).text, stop=stop))
    with pytest.raises(error):
        rig.distill()
    assert rig.ledger[0][0] == USAGE


def test_a_refusal_in_its_own_field_is_noticed(mock):
    choice = {"finish_reason": "stop", "message": {"content": None, "refusal": "No."}}
    mock.script(Reply(raw=json.dumps({"choices": [choice]}).encode()))
    with pytest.raises(ModelRefused):
        Rig(mock, "openai").distill()


def test_tokens_are_estimated_when_the_server_counts_none(mock):
    choice = {"finish_reason": "stop", "message": {"content": answer().text}}
    mock.script(Reply(raw=json.dumps({"choices": [choice]}).encode()))
    rig = Rig(mock, "openai")
    rig.distill()
    assert rig.ledger[0][0].input_tokens > 500


def test_a_rate_limit_says_how_long_to_wait(rig):
    rig.mock.script(Reply(status=429, headers={"Retry-After": "42"}))
    with pytest.raises(Unavailable) as raised:
        rig.distill()
    assert raised.value.retry_after == 42


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
def test_a_silent_server_times_out_and_counts_towards_the_cap(mock, backend):
    rig = Rig(mock, backend, TIMEOUT_SECONDS="1")
    mock.script(Reply(hang=True))
    with pytest.raises(TimedOut):
        rig.distill()
    assert rig.ledger[0][0].input_tokens > 500


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
def test_a_stopped_server_is_a_passing_failure(backend):
    with MockModel() as mock:
        rig = Rig(mock, backend)
    with pytest.raises(Unavailable, match="Could not reach"):
        rig.distill()


def test_an_error_does_not_repeat_a_key(rig):
    key = "sk-ant-" + "api03-" + "aB3dE5fG7h" * 9
    rig.mock.script(Reply(f"Incorrect key: {key}", status=401))
    with pytest.raises(Denied, match="HTTP 401") as raised:
        rig.distill()
    assert key not in str(raised.value)


def test_another_programs_key_is_not_sent_to_a_keyless_server(mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-ours")
    mock.script(answer())
    Rig(mock, "openai", API_KEY="").distill()
    assert "not-ours" not in str(mock.requests[0].headers)
