import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_app.client import home as client_home
from memory_app.client.install.agent_settings import client_command
from memory_app.common.protocol import INVITATION
from memory_app.transcripts.served import strip_served
from tests.client.fake_server import MEMORY, NOTE
from tests.client.laptop import SECRET, git, hook, injected, make_repository

pytestmark = pytest.mark.usefixtures("connected")
INVITED = MEMORY.strip().replace("\n\n", f"\n{INVITATION}\n\n", 1)
SCOPED = "- [n-bbbbbbbb] Handlers return problem+json."


def moments(server):
    return [request.query["moment"][0] for request in server.asked("memory")]


def age(kind, field, seconds):
    for path in client_home.files(kind):
        client_home.save(path, client_home.load(path) | {field: time.time() - seconds})


def test_each_agent_gets_exactly_its_own_shape(shop):
    text = INVITED
    nested = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
    assert [hook("start", name) for name in ("claude-code", "codex", "gemini")] == [nested] * 3
    assert hook("start", "copilot", session_id=None, sessionId="c") == {"additionalContext": text}
    cursor = {"cwd": None, "workspace_roots": [shop], "cursor_version": "2"}
    assert hook("start", "cursor", **cursor) == {"additional_context": text}
    assert hook("start", "claude-code", **cursor) is None


def test_only_a_session_that_is_uploaded_is_told_to_propose(monkeypatch):
    told = injected("start")
    assert INVITATION in told
    assert "memory_propose" not in strip_served(told)
    monkeypatch.setenv("MEMORY_PRIVATE", "1")
    assert injected("start", session_id="private") == MEMORY.strip()


def test_start_sends_the_folder_and_changed_paths(shop, server):
    (shop / "größe 1.py").touch()
    (shop / "src").mkdir()
    hook("start", cwd=shop / "src")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add")
    hook("start")
    paths = [request.query["path"] for request in server.requests]
    assert paths == [["src/", "größe 1.py"], ["größe 1.py"]]


def test_a_repository_that_was_not_connected_is_left_alone(tmp_path, server):
    blog = make_repository(tmp_path / "blog", "git@example.com:acme/blog.git")
    assert [hook(moment, cwd=blog) for moment in ("start", "prompt", "stop")] == [None] * 3
    assert server.requests == client_home.files("waiting") == []


def test_too_much_memory_loses_whole_notes_and_keeps_the_notice(server):
    notes = [f"- [n-{number:08}] {'語' * 100}" for number in range(40)]
    server.moments["start"] = {"text": "\n".join(["# Memory", *notes]), "notices": "Withdrawn: x"}
    text = injected("start")
    _, *kept, left_out, _, notice = text.split("\n")
    assert len(text.encode()) <= 9000
    assert kept == notes[: len(kept)]
    assert left_out.startswith(f"> {40 - len(kept)} more")
    assert notice == "Withdrawn: x"


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [([], "{}"), (["nobody", "start"], "{}"), (["codex", "start"], "{"), (["codex", "stop"], "7")],
)
def test_a_hook_exits_0_in_silence_whatever_it_is_given(arguments, stdin):
    command = client_command("hook", *arguments)
    done = subprocess.run(command, input=stdin, text=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert client_home.log_file().read_text()


def test_a_server_that_never_finishes_gives_way_to_the_dated_cache(server):
    server.moments["start"]["notices"] = "A handoff awaits you."
    hook("start")
    age("cache", "saved_at", 5 * 3600)
    server.trickling = True
    text = injected("start", session_id="s2")
    assert NOTE in text
    assert "cached 5 hours ago" in text
    assert "handoff" not in text


def test_an_old_cache_is_dropped(server):
    hook("start")
    age("cache", "saved_at", 4 * client_home.DAY)
    server.status = 503
    assert hook("start") is None


def test_a_cache_holding_an_expired_note_is_dropped(server):
    server.moments["start"]["expires_at"] = "2020-01-01T00:00:00Z"
    hook("start")
    server.status = 503
    assert hook("start") is None


def test_a_refused_token_drops_the_cache_for_good(server):
    hook("start")
    for server.status in (401, 503):
        assert hook("start") is None


def test_one_branch_never_starts_on_the_cache_of_another(server, shop):
    hook("start")
    git(shop, "switch", "-c", "other")
    server.status = 503
    assert hook("start") is None


def test_a_withdrawal_is_passed_on_and_drops_the_cache(server):
    hook("start")
    server.moments["notices"] = {"notices": "n-aaaaaaaa was withdrawn."}
    assert injected("prompt") == "n-aaaaaaaa was withdrawn."
    server.status = 503
    assert hook("start") is None


def test_every_typed_prompt_is_sent_redacted_with_those_before_it(server):
    server.moments["prompt"] = {"text": SCOPED}
    hook("start")
    assert hook("prompt", prompt="<task-notification>done</task-notification>") is None
    assert injected("prompt", prompt=f"Fix login {SECRET} <private>my pay</private>") == SCOPED
    hook("prompt", prompt="Go on")
    assert moments(server) == ["start", "notices", "prompt", "prompt"]
    [task], last = server.requests[2].query["task"], server.requests[3].query
    assert (last["task"], last["earlier"]) == (["Go on"], [task])
    assert task.startswith("Fix login")
    assert SECRET not in task
    assert "my pay" not in task


def test_prompts_stop_asking_for_a_while_after_a_failure(server):
    server.status = 503
    for _ in range(3):
        hook("prompt", prompt="Fix login")
    assert len(server.requests) == 1
    age("failures", "at", 120)
    hook("prompt", prompt="Fix login")
    assert moments(server) == ["prompt", "prompt"]


def test_a_session_that_began_without_the_server_gets_memory_once_it_is_back(server):
    server.status = 503
    assert hook("start") is None
    server.status = None
    age("failures", "at", 120)
    assert injected("prompt", prompt="Fix login") == INVITED
    assert server.requests[-1].query["earlier"] == ["Fix login"]
    assert hook("prompt", prompt="Go on") is None


@pytest.mark.parametrize(
    ("agent", "tool"),
    [
        ("claude-code", lambda path: {"tool_input": {"file_path": f"../shop/{path}"}}),
        ("codex", lambda path: {"tool_input": {"command": f"*** Update File: {path}\n@@"}}),
        ("codex", lambda path: {"tool_input": {"command": f"sed -n 1,9p '{path}' | wc"}}),
        ("copilot", lambda path: {"toolArgs": json.dumps({"path": path})}),
    ],
)
def test_only_the_first_touch_of_a_scope_costs_a_request(server, shop, agent, tool):
    (shop / "api").mkdir()
    for name in ("api/a.py", "api/b.py", "README.md"):
        (shop / name).touch()
    server.moments["start"]["globs"] = ["api/**"]
    server.moments["touch"] = {"text": SCOPED}
    hook("start", agent)
    assert hook("touch", agent, **tool("README.md")) is None
    assert SCOPED in str(hook("touch", agent, **tool("api/a.py")))
    assert hook("touch", agent, **tool("api/b.py")) is None
    assert moments(server) == ["start", "touch"]
    assert server.requests[-1].query["path"] == ["api/a.py"]


def test_a_prompt_that_overlaps_the_start_does_not_undo_it(server, shop):
    server.moments["start"]["globs"] = ["api/**"]
    server.moments["touch"] = {"text": SCOPED}
    answer, prompts = server.answer, []

    def answer_slowly(request):
        moment = request.query["moment"][0]
        if moment == "start":
            prompts.append(pool.submit(hook, "prompt", prompt="Add refunds."))
        time.sleep({"start": 0.25, "prompt": 0.35}.get(moment, 0))
        return answer(request)

    server.answer = answer_slowly
    with ThreadPoolExecutor() as pool:
        hook("start")
        prompts[0].result()
    assert SCOPED in injected("touch", tool_name="Read", tool_input={"file_path": "api/a.py"})


def test_copilot_gets_memory_again_after_compaction():
    hook("start", "copilot")
    assert hook("compact", "copilot") is None
    assert NOTE in hook("touch", "copilot")["additionalContext"]
    assert hook("touch", "copilot") is None


def test_gemini_gets_memory_again_once_its_transcript_shows_a_summary(tmp_path):
    transcript = tmp_path / "chat.jsonl"
    hook("start", "gemini", transcript_path=transcript)
    assert hook("prompt", "gemini", prompt="One") is None
    transcript.write_text('{"id":"m9","type":"user","content":"<state_snapshot>..."}\n')
    assert NOTE in injected("prompt", "gemini", prompt="Two")
    assert hook("prompt", "gemini", prompt="Three") is None


def test_an_ordinary_tool_call_loads_neither_http_nor_the_readers():
    hook("start")
    python, *rest = client_command("hook", "claude-code", "touch")
    done = subprocess.run(
        [python, "-X", "importtime", *rest], input="{}", text=True, capture_output=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "memory_app.client.hooks.run" in loaded
    assert not loaded & {"http.client", "argparse", "subprocess", "memory_app.transcripts"}
