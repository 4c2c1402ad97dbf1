"""How real servers differ from the API that they copy."""

import json

import pytest

from memory_app.distill.llm.errors import Denied, ModelRefused, TimedOut, Unavailable
from tests.agents.mock_model import Reply
from tests.distill.llm.helpers import Rig, answer, proposal


@pytest.fixture(params=["anthropic", "openai"])
def rig(request, mock):
    return Rig(mock, request.param)


def test_another_programs_headers_are_not_sent(rig, monkeypatch):
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: not-ours")
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "not-ours")
    rig.mock.script(answer())
    rig.distill()
    assert "not-ours" not in str(rig.mock.requests[0].headers)
    assert "dummy" in str(rig.mock.requests[0].headers)


def test_an_error_does_not_repeat_our_key_whatever_its_shape(mock):
    mock.script(Reply("Nobody here is called open sesame", status=401))
    with pytest.raises(Denied, match=r"called \[REDACTED\]"):
        Rig(mock, "openai", API_KEY="open sesame").distill()


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
def test_the_time_out_is_a_deadline_for_the_whole_answer(mock, backend):
    mock.script(Reply(trickle=True))
    with pytest.raises(TimedOut):
        Rig(mock, backend, TIMEOUT_SECONDS="1").distill()


def body(status=200, **fields):
    return Reply(raw=json.dumps(fields).encode(), status=status)


@pytest.mark.parametrize(
    "usage", [{"prompt_tokens": None, "completion_tokens": None}, {}, {"prompt_tokens": -1}]
)
def test_an_answer_in_parts_with_no_counts_is_read(mock, usage):
    text = answer(proposal()).text
    parts = [{"type": "thinking", "thinking": "{"}]
    parts += [{"type": "text", "text": half} for half in (text[:9], text[9:])]
    mock.script(body(choices=[{"message": {"content": parts}}], usage=usage))
    rig = Rig(mock, "openai")
    assert len(rig.distill()) == 1
    assert rig.ledger[0][0].input_tokens > 500
    assert rig.ledger[0][0].output_tokens > 0


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply("Output blocked by content filtering policy", status=400), ModelRefused),
        (body(400, error={"code": "invalid_prompt", "message": "No."}), ModelRefused),
        (
            body(403, error={"message": "Input was flagged", "metadata": {"input": "my words"}}),
            ModelRefused,
        ),
        (body(402, error={"message": "Out of credit"}), Denied),
        (body(error={"code": 502, "message": "The provider went away"}), Unavailable),
        (body(error={"code": 403, "message": "Input was flagged"}), ModelRefused),
        (body(choices=[{"message": {}, "error": {"code": "x", "message": "Cut"}}]), Unavailable),
    ],
)
def test_a_filter_concerns_one_text_and_an_error_may_come_as_a_200(mock, reply, error):
    mock.script(reply)
    with pytest.raises(error) as raised:
        Rig(mock, "openai").distill()
    assert "my words" not in str(raised.value)
    assert len(mock.requests) == 1


def test_the_answer_is_bounded_in_the_words_that_ollama_reads(rig):
    rig.mock.script(answer())
    rig.distill()
    sent = rig.mock.requests[0].body
    assert sent["max_tokens"] == 16_000
    assert (sent.get("reasoning_effort") or sent["output_config"]["effort"]) == "low"


@pytest.mark.parametrize(
    ("backend", "unknown", "kept"),
    [
        ("anthropic", '"format": {', "effort"),  # Bedrock
        ("anthropic", '"effort":', "json_schema"),
        ("openai", '"max_tokens":', "max_completion_tokens"),
        ("openai", '"reasoning_effort":', "json_schema"),
        ("openai", '"response_format":', "max_tokens"),
        ("openai", ": 16000", "json_schema"),
    ],
)
def test_an_option_that_the_server_lacks_is_left_out_from_then_on(mock, backend, unknown, kept):
    complaint = "Over the context length: 16000" if "16000" in unknown else "Bad request"
    mock.respond = lambda request: (
        Reply(complaint, status=400) if unknown in json.dumps(request.body) else answer(proposal())
    )
    rig = Rig(mock, backend)
    assert len(rig.distill()) == 1
    mock.requests.clear()
    rig.distill()
    [request] = mock.requests
    assert kept in json.dumps(request.body)
