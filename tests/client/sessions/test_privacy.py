import json

import pytest

from memory_app.client.commands.mcp import Bridge
from memory_app.client.main import main
from memory_app.client.sessions.uploads import upload_waiting
from tests.client.laptop import hook, say, write_lines

pytestmark = pytest.mark.usefixtures("connected")


@pytest.fixture
def first(home):
    return home / ".claude/projects/shop/s1.jsonl"


def turn(transcript, text):
    hook("prompt", session_id=transcript.stem, prompt=text, transcript_path=say(transcript, text))
    assert upload_waiting() == []


def append(transcript, *records):
    with transcript.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def fork(transcript, name):
    copy = transcript.with_stem(name)
    copy.write_text(transcript.read_text().replace(f'"{transcript.stem}"', f'"{name}"'))
    return copy


def erased(server):
    return sorted({request.body["id"] for request in server.asked("sessions/private")})


def everything_sent(server):
    return str([(request.query, request.body) for request in server.requests])


def test_a_tag_typed_in_mid_turn_counts_from_the_next_hook(first, server):
    turn(first, "One")
    queue = {"type": "queue-operation", "sessionId": "s1"}
    append(first, {**queue, "operation": "enqueue", "content": "<private-session> Salaries"})
    append(first, {**queue, "operation": "remove"})
    turn(first, "Salaries are due")
    assert erased(server) == ["s1"]
    assert "Salaries" not in everything_sent(server)


@pytest.mark.parametrize("switch", ["command", "variable", "tag after the fork"])
def test_a_fork_of_a_private_session_is_private_and_so_is_its_fork(
    first, server, monkeypatch, switch
):
    with monkeypatch.context() as patch:
        if switch == "variable":
            patch.setenv("MEMORY_PRIVATE", "1")
        turn(first, "One")
    second = fork(first, "s2")
    if switch == "command":
        main(["private"])
    elif switch == "tag after the fork":
        turn(first, "<private-session>")
    first.unlink()
    server.requests.clear()
    turn(second, "Salaries")
    turn(fork(second, "s3"), "Salaries again")
    assert "Salaries" not in everything_sent(server)
    assert server.asked("sessions") == []


def test_a_fork_tells_nothing_until_its_transcript_shows_its_source(first, server):
    turn(first, "<private-session>")
    hook("start", session_id="s2", source="fork", transcript_path=first.with_stem("s2"))
    hook("prompt", session_id="s2", prompt="Salaries")
    assert "Salaries" not in everything_sent(server)


def test_a_private_fork_leaves_its_source_and_other_sessions_alone(first, server):
    turn(first, "One")
    turn(fork(first, "s2"), "<private-session>")
    turn(first, "Two")
    turn(first.with_stem("s3"), "Three")
    assert (server.uploaded_texts(), erased(server)) == (["One", "Two", "Three"], ["s2"])


def test_making_a_session_private_erases_the_forks_that_were_uploaded(first, server):
    turn(first, "One")
    turn(fork(first, "s2"), "Two")
    turn(first.with_stem("s3"), "Three")
    main(["private", "s1"])
    assert erased(server) == ["s1", "s2"]


def test_version_1_resumes_a_private_session_under_new_ids(first, shop, server):
    def write(name):
        common = {"sessionId": name, "version": "1.0.60", "cwd": str(shop)}
        reply = {"id": "msg_1", "content": [{"type": "text", "text": "Noted"}]}
        return write_lines(
            first.with_stem(name),
            {**common, "type": "user", "uuid": f"{name}a", "message": {"content": "Salaries"}},
            {**common, "type": "assistant", "uuid": f"{name}b", "message": reply},
        )

    hook("start", transcript_path=write("s1"))
    main(["private"])
    turn(write("s2"), "Go on")
    assert server.asked("sessions") == []


def test_a_codex_fork_follows_its_source_through_other_forks(home, shop, server):
    for name, source, text in (
        ("c1", None, "<private-session>"),
        ("c2", "c1", "Two"),
        ("c3", "c2", "Salaries"),
    ):
        header = {"id": name, "cwd": str(shop), "forked_from_id": source}
        path = write_lines(
            home / f".codex/sessions/2026/12/{name}/rollout-9-{name}.jsonl",
            {"type": "session_meta", "payload": header},
            {"type": "event_msg", "payload": {"type": "user_message", "message": text}},
        )
    hook("prompt", "codex", session_id="c3", source="fork", prompt="Salaries", transcript_path=path)
    upload_waiting()
    main(["backfill", "--yes"])
    assert "Salaries" not in everything_sent(server)
    assert server.asked("sessions") == []


def test_the_contents_of_a_file_that_gemini_attaches_are_not_the_task(server):
    prompt = "Explain @pay.csv\n--- Content from referenced files ---\nSalaries"
    hook("prompt", "gemini", prompt=prompt)
    assert "Explain @pay.csv" in everything_sent(server)
    assert "Salaries" not in everything_sent(server)


def test_the_developer_is_shown_that_a_session_is_private(first, capsys):
    assert "systemMessage" not in hook("start")
    main(["private", "--status"])
    assert "is not private" in capsys.readouterr().out
    assert "is private" in hook("prompt", prompt="<private-session>")["systemMessage"]
    assert hook("prompt", prompt="Go on") is None
    assert "is private" in hook("start", source="resume")["systemMessage"]
    main(["doctor"])
    assert "s1, is private" in capsys.readouterr().out


def test_doctor_says_that_the_variable_may_not_reach_codex(home, connect, capsys):
    (home / ".codex").mkdir()
    connect()
    main(["doctor"])
    assert "MEMORY_PRIVATE reaches only `codex exec`" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "report"),
    [
        ({"erased": 3, "quotes_kept": 0}, "The server erased 3 events.\n"),
        ({"erased": 0, "quotes_kept": 1}, "none of its events. Approved notes still hold 1 quote"),
        ({}, "too old to say what it erased"),
    ],
)
def test_the_command_asks_every_time_and_reports_the_answer(first, server, capsys, answer, report):
    turn(first, "One")
    main(["private"])
    capsys.readouterr()
    server.answers["sessions/private"] = answer
    assert main(["private"]) == 0
    assert report in capsys.readouterr().out


def test_a_private_sessions_agent_sends_no_words_by_tool_or_command(shop, server):
    hook("prompt", prompt="<private-session>")
    params = {"name": "memory_propose", "arguments": {"statement": "Salaries"}}
    call = json.dumps({"id": 1, "method": "tools/call", "params": params}).encode()
    assert "private session" in str(Bridge(shop).answer(call))
    for command in (["propose"], ["search"], ["pull", "--task"]):
        assert main([*command, "Salaries"]) == 1
    assert "Salaries" not in everything_sent(server)
    hook("end")
    hook("start", session_id="s2")
    assert "result" in Bridge(shop).answer(call)
