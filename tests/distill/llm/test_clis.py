import json
import time
from pathlib import Path

import pytest
import time_machine

from memory_app.distill.drafts import Chunk, Usage
from memory_app.distill.llm.errors import (
    BadAnswer,
    Denied,
    ModelRefused,
    PlanUsedUp,
    TimedOut,
    TooLong,
    Unavailable,
)
from memory_app.transcripts.events import Event
from tests.agents.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, Reply
from tests.agents.sandbox import bare_environment
from tests.distill.llm.helpers import RULE, Rig, answer, proposal

MODELS = {"claude-cli": "claude-haiku-5-5", "codex-cli": "gpt-6.3-astra"}
TRUNCATED = {"claude-cli": "max_tokens", "codex-cli": "max_output_tokens"}
REFUSED = {"claude-cli": "refusal", "codex-cli": "content_filter"}


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.agents) for name in MODELS])
def rig(request, mock, tmp_path):
    return Rig(mock, request.param, bare_environment(tmp_path), MODEL=MODELS[request.param])


def test_a_real_cli_distills_with_no_tools_and_saves_no_session(rig, tmp_path):
    rig.mock.script(answer(proposal()))
    [draft] = rig.distill()
    [request] = rig.mock.requests
    assert draft.statement == "Use pnpm, not npm."
    assert rig.ledger == [(Usage(MODELS[rig.name], INPUT_TOKENS, OUTPUT_TOKENS), None)]
    assert "Wrong memory is worse than none" in request.text
    assert not request.body.get("tools")
    assert '"effort": "low"' in json.dumps(request.body)
    assert "additional_tools" not in request.text
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if RULE.encode() in path.read_bytes()] == []


def test_the_users_hooks_and_mcp_servers_do_not_run(rig, tmp_path):
    home, mark = tmp_path / "home", tmp_path / "ran"
    hook = [{"hooks": [{"type": "command", "command": f"touch {mark}"}]}]
    hooks = json.dumps({"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hook)})
    server = {"command": "touch", "args": [str(mark)]}
    for name, text in {
        ".claude/settings.json": hooks,
        ".claude.json": json.dumps({"mcpServers": {"mine": server}}),
        ".codex/hooks.json": hooks,
        ".codex/config.toml": f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{mark}"]\n',
    }.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    rig.mock.script(answer(proposal()))
    assert len(rig.distill()) == 1
    assert not mark.exists()


def test_a_file_that_the_transcript_mentions_is_not_attached(rig, tmp_path):
    diary = tmp_path / "diary.txt"
    diary.write_text("for my eyes only")
    rig.mock.script(answer())
    rig.distill(Chunk([Event("e1", "human", f"look at @{diary} please")]))
    assert "diary.txt" in rig.mock.requests[0].text
    assert "for my eyes only" not in rig.mock.requests[0].text


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (lambda name: Reply("Slow down", status=429), Unavailable),
        (lambda name: Reply("Oops", status=500), Unavailable),
        (lambda name: Reply("Invalid key", status=401), Denied),
        (lambda name: Reply("prompt is too long: 9 tokens > 8 maximum", status=400), TooLong),
        (lambda name: Reply("{", stop=TRUNCATED[name]), TooLong),
        (lambda name: Reply("", stop=REFUSED[name]), ModelRefused),
        (lambda name: Reply("No JSON today."), BadAnswer),
    ],
)
def test_a_real_clis_failure_is_typed_and_recorded(rig, reply, error):
    rig.mock.respond = lambda request: reply(rig.name)
    with pytest.raises(error) as raised:
        rig.distill()
    assert [entry[1] for entry in rig.ledger] == [raised.value]


def stand_in(folder, mock, script, name="claude"):
    program = folder / name
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    environ = {"PATH": f"{folder}:/usr/bin:/bin", "MEMORY_TOKEN": "ours"}
    return Rig(mock, f"{name}-cli", environ, TIMEOUT_SECONDS="1")


def test_a_time_out_ends_the_commands_children_too(tmp_path, mock):
    beat = Path(tmp_path, "beat")
    rig = stand_in(tmp_path, mock, f"(while :; do echo >>{beat}; sleep 0.02; done) & wait")
    with pytest.raises(TimedOut):
        rig.distill()
    beats = beat.read_text()
    time.sleep(0.2)
    assert beat.read_text() == beats


def test_a_command_that_is_too_old_has_its_complaint_shown(tmp_path, mock):
    rig = stand_in(tmp_path, mock, "echo \"unknown option '--safe-mode'\" >&2; exit 1")
    with pytest.raises(Denied, match="unknown option '--safe-mode'"):
        rig.distill()


def test_the_command_is_not_given_our_variables(tmp_path, mock):
    rig = stand_in(tmp_path, mock, 'echo "token=[$MEMORY_TOKEN]" >&2')
    with pytest.raises(Denied, match=r"token=\[\]"):
        rig.distill()


def printing(folder, mock, name, *records):
    (folder / "lines").write_text("\n".join(map(json.dumps, records)))
    return stand_in(folder, mock, f"cat {folder}/lines; exit 1", name)


def codex_failure(message):
    return {"type": "turn.failed", "error": {"message": message}}


def claude_failure(text, **fields):
    return {"type": "result", "is_error": True, "result": text, **fields}


@pytest.mark.parametrize(
    ("name", "record", "error"),
    [
        ("codex", codex_failure("Your access token could not be refreshed. Log out."), Denied),
        ("codex", codex_failure("Invalid prompt: it was flagged by our policy."), ModelRefused),
        ("codex", codex_failure("This was flagged for possible cybersecurity risk."), ModelRefused),
        ("codex", codex_failure("You've hit your usage limit. Try again later."), PlanUsedUp),
        ("claude", claude_failure("Failed to authenticate: the token expired"), Denied),
        ("claude", claude_failure("No login", api_error="no_credential"), Denied),
    ],
)
def test_a_failure_without_a_status_is_no_passing_outage(tmp_path, mock, name, record, error):
    with pytest.raises(error):
        printing(tmp_path, mock, name, record).distill()


@pytest.mark.parametrize(("when", "hours"), [("3:00 PM", 3), ("Mar 2nd, 2027 1:00 AM", 13)])
def test_codex_waits_until_its_limit_resets(tmp_path, mock, when, hours):
    failure = codex_failure(f"You've hit your usage limit. Upgrade or try again at {when}.")
    noon = time.mktime((2027, 3, 1, 12, 0, 0, 0, 0, -1))
    with time_machine.travel(noon, tick=False), pytest.raises(PlanUsedUp) as raised:
        printing(tmp_path, mock, "codex", failure).distill()
    assert raised.value.retry_after == hours * 3600 + 60


def test_claude_waits_until_its_limit_resets(tmp_path, mock):
    limit = {"type": "rate_limit_event", "rate_limit_info": {"resetsAt": time.time() + 7200}}
    failure = claude_failure("Limit reached", api_error="usage_limit_reached")
    with pytest.raises(PlanUsedUp, match="It resets on") as raised:
        printing(tmp_path, mock, "claude", limit, failure).distill()
    assert 7000 < raised.value.retry_after <= 7200
