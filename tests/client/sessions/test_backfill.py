import io
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from memory_app.client.main import main
from tests.client.laptop import git, make_repository, say, write_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

pytestmark = pytest.mark.usefixtures("connected")


def codex_session(home, name, remote):
    meta = {"id": name, "cwd": "/gone", "source": "cli", "git": {"repository_url": remote}}
    write_lines(
        home / f".codex/sessions/{name}/rollout-{name}.jsonl",
        {"type": "session_meta", "payload": meta},
        {"type": "event_msg", "payload": {"type": "user_message", "message": f"codex {name}"}},
    )


def gemini_session(home, root):
    write_lines(
        home / f".gemini/tmp/{root.name}/chats/session-1.jsonl",
        {"sessionId": root.name, "projectHash": "9f", "startTime": "2026-12-01T09:00:00Z"},
        {"id": "m1", "type": "user", "content": [{"text": f"gemini {root.name}"}]},
    )
    (home / f".gemini/tmp/{root.name}/.project_root").write_text(str(root))


def test_backfill_uploads_this_repository_only(home, shop, tmp_path, server, capsys):
    other = make_repository(tmp_path / "shop-old", "git@example.com:dev/diary.git")
    for root in (shop, other):
        say(home / f".claude/projects/x/{root.name}.jsonl", f"claude {root.name}", root / "src")
        gemini_session(home, root)
    for name in ("shop", "blog"):
        codex_session(home, name, f"https://example.com/acme/{name}.git")
    assert main(["backfill", "--yes"]) == 0
    assert sorted(server.uploaded_texts()) == ["claude shop", "codex shop", "gemini shop"]
    assert all(request.body["backfill"] for request in server.requests)
    output = capsys.readouterr().out
    assert "[3/3]" in output
    assert "/first-review/" in output


def copilot_session(home, root):
    start = {"sessionId": root.name, "context": {"cwd": str(root)}}
    write_lines(
        home / f".copilot/session-state/{root.name}/events.jsonl",
        {"type": "session.start", "id": "e1", "data": start},
        {"type": "user.message", "id": "e2", "data": {"content": root.name}},
    )


def cursor_session(home, root, name="{}.jsonl"):
    slug = re.sub(r"[\W_]+", "-", str(root)).strip("-")
    content = [{"type": "text", "text": f"<user_query>{root.name}</user_query>"}]
    write_lines(
        home / f".cursor/projects/{slug}/agent-transcripts" / name.format(root.name),
        {"role": "user", "message": {"content": content}},
    )


def cursor_session_in_a_folder(home, root):
    cursor_session(home, root, "{0}/{0}.jsonl")


def pi_session(home, root):
    write_lines(
        home / f".pi/agent/sessions/--{root.name}--/1_{root.name}.jsonl",
        {"type": "session", "version": 3, "id": root.name, "cwd": str(root)},
        {"type": "message", "id": "m1", "message": {"role": "user", "content": root.name}},
    )


def aider_session(home, root):
    history = f"# aider chat started at 2026-12-01 09:00:00\n\n#### {root.name}  \n"
    (root / ".aider.chat.history.md").write_text(history)


def specstory_session(home, root):
    (root / ".specstory/history").mkdir(parents=True)
    (root / ".specstory/history/chat.md").write_text(f"_**User**_\n\n{root.name}\n")


def vscode_session(home, root):
    storage = home / ".config/Code/User/workspaceStorage" / root.name
    write_lines(storage / "workspace.json", {"folder": root.as_uri()})
    chat = {"sessionId": root.name, "requests": [{"message": {"text": root.name}}]}
    write_lines(storage / "chatSessions/1.json", chat)
    write_lines(storage / "chatSessions/1.jsonl", {"kind": 0, "v": chat})


def opencode_session(home, root, name=None, parent=None, words=None):
    name = name or root.name
    (home / ".local/share/opencode").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as store, store:
        store.executescript(
            "CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_created);"
            "CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);"
            "CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, data);"
        )
        message = json.dumps({"role": "assistant" if parent else "user"})
        part = json.dumps({"type": "text", "text": words or name})
        store.execute(
            "INSERT INTO session VALUES (?, ?, ?, ?)", [name, parent, str(root), bool(parent)]
        )
        store.execute("INSERT INTO message VALUES ('m', ?, 1, ?)", [name, message])
        store.execute("INSERT INTO part VALUES ('p', 'm', ?, ?)", [name, part])


def compressed_session(home, root):
    codex_session(home, root.name, f"https://example.com/acme/{root.name}.git")
    (plain,) = home.glob(".codex/**/*.jsonl")
    plain.with_suffix(".jsonl.zst").write_bytes(
        zstd.compress(plain.read_bytes().replace(b"codex ", b""))
    )
    plain.unlink()


@pytest.mark.parametrize(
    ("agent", "write_session"),
    [
        ("copilot", copilot_session),
        ("cursor", cursor_session),
        ("cursor", cursor_session_in_a_folder),
        ("pi", pi_session),
        ("aider", aider_session),
        ("specstory", specstory_session),
        ("vscode", vscode_session),
        ("opencode", opencode_session),
        ("codex", compressed_session),
    ],
)
def test_backfill_finds_the_other_agents_sessions(
    home, shop, tmp_path, server, agent, write_session
):
    for root in (shop, make_repository(tmp_path / "shop-old", "git@example.com:dev/diary.git")):
        write_session(home, root)
    assert main(["backfill", "--yes"]) == 0
    assert server.uploaded_texts() == ["shop"]
    assert [request.body["agent"] for request in server.requests] == [agent]


@pytest.mark.parametrize(("flags", "typed"), [(["--dry-run"], "y\n"), ([], "n\n"), ([], "")])
def test_backfill_only_previews_without_a_yes(home, server, monkeypatch, capsys, flags, typed):
    say(home / ".claude/projects/shop/s1.jsonl", "Use pnpm")
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    main(["backfill", *flags])
    assert "1 session: 1 claude-code." in capsys.readouterr().out
    assert server.requests == []


def test_gemini_is_found_under_the_home_that_its_variable_names(
    tmp_path, shop, server, monkeypatch
):
    gemini_session(tmp_path / "elsewhere", shop)
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "elsewhere"))
    main(["backfill", "--yes"])
    assert server.uploaded_texts() == ["gemini shop"]


@pytest.mark.parametrize(
    ("folder", "branch", "outcome"),
    [
        ("shop.worktrees/coupons", "merged-and-deleted", "uploaded"),
        ("shop-coupons/src", "coupons", "uploaded"),
        ("worktrees/shop/a1", "coupons", "uploaded"),
        ("shop-admin", "main", "named"),
        ("blog.worktrees/coupons", "coupons", "named"),
        ("blog", "main", "ignored"),
    ],
)
def test_a_removed_worktree_is_known_by_its_name_and_branch(
    home, shop, server, capsys, folder, branch, outcome
):
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "branch", "coupons")
    record = {"type": "user", "sessionId": "s1", "message": {"content": "One"}}
    place = {"cwd": str(shop.parent / folder), "gitBranch": branch}
    path = write_lines(home / ".claude/projects/x/s1.jsonl", record | place)
    main(["backfill", "--yes"])
    assert bool(server.uploaded_texts()) == (outcome == "uploaded")
    assert (f"Passed over: {path}" in capsys.readouterr().out) == (outcome == "named")
    main(["backfill", "--yes", str(path)])
    assert server.uploaded_texts()[-1:] == ["One"]


@pytest.mark.parametrize("has_program", [True, False])
def test_without_a_library_a_compressed_file_needs_the_program(
    home, shop, server, capsys, monkeypatch, has_program
):
    if has_program and not shutil.which("zstd"):
        pytest.skip("zstd is not installed")
    compressed_session(home, shop)
    monkeypatch.setitem(sys.modules, zstd.__name__, None)
    if not has_program:
        monkeypatch.setattr("shutil.which", lambda program: None)
    main(["backfill", "--yes"])
    assert server.uploaded_texts() == ["shop"] * has_program
    assert ("install `zstd`" in capsys.readouterr().out) != has_program


def test_what_cannot_be_read_is_named(home, shop, capsys):
    compressed_session(home, shop)
    (packed,) = home.glob(".codex/**/*.zst")
    packed.write_bytes(packed.read_bytes()[:-20])
    store = home / ".local/share/opencode/opencode.db"
    store.parent.mkdir(parents=True)
    with closing(sqlite3.connect(store)) as other_version:
        other_version.execute("CREATE TABLE conversations (id)")
    assert main(["backfill", "--yes"]) == 0
    printed = capsys.readouterr().out
    assert f"{packed} is not a transcript: it is compressed, and damaged" in printed
    assert f"{store} is not an OpenCode store that we can read" in printed


def test_a_private_session_in_the_store_takes_only_its_sub_agents_with_it(home, shop, server):
    opencode_session(home, shop, "a", words="<private-session>")
    opencode_session(home, shop, "b")
    opencode_session(home, shop, "c", parent="a")
    main(["backfill", "--yes"])
    assert server.uploaded_texts() == ["b"]


def test_specstorys_copies_and_a_teammates_histories_stay_out(home, shop, server, capsys):
    specstory_session(home, shop)
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Keep my chats")
    git(shop, "config", "user.email", "me@example.com")
    say(home / ".claude/projects/shop/s1.jsonl", "One")
    copy = "<!-- Claude Code Session s1 (today) -->\n_**User**_\n\nOne\n"
    (shop / ".specstory/history/copy.md").write_text(copy)
    main(["backfill", "--yes"])
    assert server.uploaded_texts() == ["One"]
    assert "chat.md was committed by someone else" in capsys.readouterr().out
