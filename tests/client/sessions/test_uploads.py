import json
from unittest.mock import Mock

import pytest

from memory_app.client import home as client_home
from memory_app.client.main import main
from memory_app.client.sessions.uploads import upload_waiting
from tests.client.laptop import SECRET, git, hook, make_repository, say, wait_until

pytestmark = pytest.mark.usefixtures("connected")


@pytest.fixture
def transcript(home):
    return home / ".claude/projects/shop/s1.jsonl"


def turn(transcript, text):
    """A prompt leaves its upload waiting, so the test decides when that runs."""
    hook("prompt", prompt=text, transcript_path=say(transcript, text))


def finish(moment, transcript):
    hook(moment, transcript_path=transcript)
    wait_until(lambda: not client_home.files("waiting"))


def test_each_turn_uploads_only_its_new_events_and_the_end_is_reported(transcript, server):
    for text in ("Use pnpm", "Never mock the database"):
        finish("stop", say(transcript, text))
    finish("end", transcript)
    assert server.uploaded_texts() == ["Use pnpm", "Never mock the database"]
    bodies = [request.body for request in server.asked("sessions")]
    assert [bool(body.get("ended")) for body in bodies] == [False, False, True]
    assert {(b["agent"], b["id"], b["branch"]) for b in bodies} == {("claude-code", "s1", "main")}


def test_uploads_missed_in_an_outage_catch_up_at_the_next_start(transcript, server):
    server.status = 503
    for text in ("One", "Two"):
        turn(transcript, text)
        assert len(upload_waiting()) == 1
    server.status = None
    hook("start", session_id="s2")
    wait_until(lambda: not client_home.files("waiting"))
    assert server.uploaded_texts() == ["One", "Two"]


def test_secrets_and_private_text_stay_on_the_laptop(transcript, server):
    turn(transcript, f"Use {SECRET} for CI <private>I am leaving</private>")
    assert upload_waiting() == []
    [text] = server.uploaded_texts()
    assert "for CI" in text
    assert SECRET not in text
    assert "leaving" not in text


def test_an_upload_with_no_token_for_its_server_keeps_waiting(transcript, server, monkeypatch):
    turn(transcript, "One")
    with monkeypatch.context() as patch:
        patch.setenv("MEMORY_URL", f"{server.url}/other")
        [problem] = upload_waiting()
    assert "No token is saved" in problem
    assert (upload_waiting(), server.uploaded_texts()) == ([], ["One"])


def test_a_session_that_only_visits_the_repository_is_not_uploaded(transcript, server, tmp_path):
    other = make_repository(tmp_path / "diary", "git@example.com:dev/diary.git")
    say(transcript, "Dear diary", cwd=other)
    turn(transcript, "Look at the shop")
    upload_waiting()
    turn(transcript, "Still in the shop")
    upload_waiting()
    assert server.asked("sessions") == []


def test_a_session_made_private_is_erased_and_stays_out(transcript, server):
    turn(transcript, "One")
    upload_waiting()
    server.requests.clear()
    for text in ("<private-session> Two", "Three"):
        turn(transcript, text)
        upload_waiting()
    [request] = [request for request in server.requests if request.route != "guards"]
    assert (request.route, request.body) == (
        "sessions/private",
        {"agent": "claude-code", "id": "s1"},
    )


def test_a_private_session_still_gets_memory_but_tells_nothing(transcript, server, monkeypatch):
    monkeypatch.setenv("MEMORY_PRIVATE", "1")
    assert hook("start")
    turn(transcript, "One")
    upload_waiting()
    assert [request.route for request in server.requests] == [
        "memory",
        "guards",
        "sessions/private",
    ]
    assert not any("session" in request.query for request in server.requests)


def test_the_private_command_holds_through_an_outage_and_a_backfill(transcript, server, capsys):
    turn(transcript, "One")
    server.status = 503
    assert main(["private"]) == 1
    assert "will be erased" in capsys.readouterr().err
    server.status = None
    upload_waiting()
    main(["backfill", "--yes"])
    assert server.asked("sessions/private")[-1].status == 200
    assert server.asked("sessions") == []


def test_handoff_uploads_the_latest_session_first(transcript, server, capsys):
    server.answers["handoffs"] = {"statement": "Cart is half done.", "url": "http://x/approve"}
    turn(transcript, "Fix the cart")
    assert main(["handoff"]) == 0
    assert [request.route for request in server.requests[-2:]] == ["sessions", "handoffs"]
    assert server.requests[-1].body == {"agent": "claude-code", "session": "s1"}
    assert "http://x/approve" in capsys.readouterr().out


def test_inspect_prints_each_session_and_names_a_bad_file(transcript, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("Just some notes.")
    say(transcript, f"Use {SECRET}")
    assert main(["inspect", str(tmp_path / "notes.txt"), str(transcript)]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["id"] == "s1"
    assert SECRET not in printed.out
    assert "notes.txt" in printed.err


def test_inspect_prints_a_session_read_in_parts_as_one_line(transcript, monkeypatch, capsys):
    monkeypatch.setattr("memory_app.transcripts.reading._PART_WEIGHT", 1)
    for text in ("One", "Two"):
        say(transcript, text)
    main(["inspect", str(transcript)])
    events = json.loads(capsys.readouterr().out)["events"]
    assert [event["text"] for event in events] == ["One", "Two"]


def test_a_developer_who_is_shut_out_sends_one_session_a_turn_and_loses_none(home, server):
    server.status = 403
    for name in ("s1", "s2", "s3"):
        path = say(home / f".claude/projects/shop/{name}.jsonl", name)
        hook("prompt", session_id=name, transcript_path=path)
    upload_waiting()
    assert len(server.asked("sessions")) == 1
    server.status = None
    upload_waiting()
    assert server.uploaded_texts() == ["s1", "s2", "s3"]


def test_no_turn_is_lost_when_the_sessions_worktree_is_removed(transcript, shop, server):
    tree = shop.with_name("shop-coupons")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", "-b", "coupons", str(tree))
    hook("prompt", cwd=tree, transcript_path=say(transcript, "One", tree))
    git(shop, "worktree", "remove", str(tree))
    hook("prompt", cwd=tree, transcript_path=say(transcript, "Two", tree))
    upload_waiting()
    turn(transcript, "Three")
    upload_waiting()
    assert server.uploaded_texts() == ["One", "Two", "Three"]


def test_compaction_in_a_nested_repository_keeps_the_outer_project(
    transcript, shop, server, connect, monkeypatch
):
    inner = make_repository(shop / "blog", "git@example.com:acme/blog.git")
    with monkeypatch.context() as patch:
        patch.chdir(inner)
        connect()
    server.requests.clear()
    turn(transcript, "One")
    assert hook("start", cwd=inner, source="compact")
    hook("prompt", cwd=inner, transcript_path=say(transcript, "Two", inner))
    upload_waiting()
    assert server.uploaded_texts() == ["One", "Two"]
    assert {request.path.split("/")[4] for request in server.requests} == {"shop"}


def test_a_folder_that_cannot_be_written_costs_no_memory_and_doctor_names_it(monkeypatch, capsys):
    # File modes do not bind root, so files stand where the hooks' folders should be.
    for kind in ("turns", "sessions", "cache"):
        (client_home.folder() / kind).touch()
    assert hook("start")
    refusal = PermissionError(13, "Permission denied")
    monkeypatch.setattr(
        "memory_app.client.commands.doctor.TemporaryFile", Mock(side_effect=refusal)
    )
    assert main(["doctor"]) == 1
    assert "cannot be written (Permission denied)" in capsys.readouterr().out
