import io

import pytest

from memory_app.client.checking.history import Git
from memory_app.client.importing.default_branch import detect
from memory_app.client.main import main
from memory_app.client.sessions.privacy import record_private
from tests.client.fake_server import PROJECTS, TOKEN
from tests.client.laptop import SECRET, git, say

PRIVATE = "11111111-2222-4333-8444-555555555555"
CODEX = """# Task Group: Cart
applies_to: cwd={shop}; reuse_rule=this checkout
## Task 1: Mend the cart
- rollout_summaries/a.md
## Reusable knowledge
- Prices are in cents. [Task 1][Task 2]

# Task Group: Diary
applies_to: cwd=/elsewhere/diary; reuse_rule=this checkout
## User preferences
- Dear diary [Task 1]

# Task Group: Pay
applies_to: cwd={shop}; reuse_rule=this checkout
## Task 1: Pay
- rollout_summaries/b.md (thread_id={private})
## Reusable knowledge
- Salaries [Task 1]
"""


@pytest.fixture(autouse=True)
def earlier_work(home, shop, server):
    slug = "".join(c if c.isalnum() else "-" for c in str(shop))
    files = {
        shop / "AGENTS.md": f"- Use pnpm. {SECRET}",
        home / f".claude/projects/{slug}/memory/tests.md": "No mocks. <private>Salaries</private>",
        home / ".claude/projects/-diary/memory/diary.md": "Dear diary",
        home / ".gemini/tmp/shop/.project_root": str(shop),
        home / ".gemini/tmp/shop/memory/MEMORY.md": "- Tabs in Go.",
        home / ".gemini/tmp/shop/memory/skills/draft.md": "Nobody approved this",
        home / ".codex/memories/MEMORY.md": CODEX.format(shop=shop, private=PRIVATE),
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    say(home / ".claude/projects/shop/s1.jsonl", "One")
    record_private("codex", PRIVATE, "")
    server.answers["rule-files"] = {"references": 1, "candidates": 1, "refusals": []}


def sent(server):
    return {one.body["path"]: one.body["text"].strip() for one in server.asked("rule-files")}


def connect_by_hand(server, monkeypatch, answer, *flags):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{TOKEN}\n{answer}"))
    return main(["connect", server.url, *flags])


def test_one_answer_brings_in_all_that_belongs_to_this_repository(server, monkeypatch):
    assert connect_by_hand(server, monkeypatch, "y\n") == 0
    assert sent(server) == {
        "AGENTS.md": "- Use pnpm. [REDACTED]",
        "~/memory/tests.md": "No mocks.",
        "~/.gemini/memory/MEMORY.md": "- Tabs in Go.",
        "~/.codex/memories/MEMORY.md": "- Prices are in cents.",
    }
    assert server.uploaded_texts() == ["One"]


@pytest.mark.parametrize(
    ("answer", "flags", "files"),
    [("1\n", [], ["AGENTS.md"]), ("\n", [], []), ("", [], []), ("y\n", ["--dry-run"], [])],
)
def test_only_what_is_chosen_leaves_the_laptop(server, monkeypatch, capsys, answer, flags, files):
    assert connect_by_hand(server, monkeypatch, answer, *flags) == 0
    assert "3. Upload 1 session: 1 claude-code." in capsys.readouterr().out
    assert (list(sent(server)), server.uploaded_texts()) == (files, [])


def test_with_both_variables_set_nothing_is_asked_or_sent_without_a_yes(server, connect, capsys):
    assert connect() == 0
    assert "memory connect --yes" in capsys.readouterr().out
    assert (sent(server), server.uploaded_texts()) == ({}, [])
    assert connect("--yes") == 0
    assert (len(sent(server)), server.uploaded_texts()) == (4, ["One"])


def test_a_laptop_does_not_replace_the_rule_files_that_the_project_has(
    server, connect, monkeypatch
):
    monkeypatch.setitem(PROJECTS[0], "has_rule_files", True)
    connect("--yes")
    assert "AGENTS.md" not in sent(server)


def test_the_default_branch_is_origins_and_not_the_one_checked_out(
    server, shop, connect, monkeypatch
):
    assert detect(Git(shop)) == ""
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "branch", "-m", "master")
    git(shop, "switch", "-c", "coupons")
    assert detect(Git(shop)) == "master"
    git(shop, "update-ref", "refs/remotes/origin/next", "HEAD")
    git(shop, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/next")
    monkeypatch.setitem(PROJECTS[0], "default_branch", "main")
    connect()
    assert [one.body for one in server.asked("default-branch")] == [{"name": "next"}]
