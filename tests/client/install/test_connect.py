import io
import json
import subprocess
import sys
import tomllib

import pytest

from memory_app.client.agents import AGENTS
from memory_app.client.install.bundle import build_zipapp
from memory_app.client.main import main
from memory_app.client.settings import load_settings, settings_file
from tests.client.fake_server import NOTE, TOKEN
from tests.client.laptop import git, hook, make_repository, snapshot

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}
THEIR_FILES = {
    ".claude/settings.json": json.dumps({"model": "größer", "hooks": {"Stop": [THEIR_HOOK]}}),
    ".claude.json": '{\n\t"mcpServers": {}\n}',
    ".codex/config.toml": '# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.db]\r\ncommand = "db"',
    ".gemini/settings.json": '\ufeff{\r\n    "theme": "dark"\r\n}\r\n',
    ".copilot/config.json": "{}",
    ".cursor/hooks.json": "",
    ".copilot/hooks/team-memory.json": '{"hooks": {}}',
}


@pytest.fixture
def agents(home):
    for name, text in THEIR_FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


def test_the_token_is_saved_in_one_private_file_and_nowhere_else(agents, connect, tmp_path):
    assert connect() == 0
    holders = [path for path, data in snapshot(tmp_path).items() if data and TOKEN.encode() in data]
    assert holders == [settings_file()]
    assert settings_file().stat().st_mode & 0o777 == 0o600


def test_connect_keeps_other_settings_and_names_the_trust_step(agents, connect, home, capsys):
    connect()
    claude = json.loads((home / ".claude/settings.json").read_text())
    assert claude["model"] == "größer"
    assert claude["hooks"]["Stop"][0] == THEIR_HOOK
    codex = tomllib.loads((home / ".codex/config.toml").read_text())
    assert list(codex["mcp_servers"]) == ["db", "team-memory"]
    gemini = json.loads((home / ".gemini/settings.json").read_bytes())
    assert gemini["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] == 5000
    assert "/hooks in Codex" in capsys.readouterr().out


def test_connect_allows_our_own_tools_and_says_so(agents, connect, home, capsys):
    claude = home / ".claude/settings.json"
    claude.write_text(theirs := '{"permissions": {"allow": ["Read"]}}')
    connect()
    assert json.loads(claude.read_text())["permissions"]["allow"] == ["Read", "mcp__team-memory"]
    gemini = json.loads((home / ".gemini/settings.json").read_bytes())
    assert gemini["mcpServers"]["team-memory"]["trust"] is True
    assert capsys.readouterr().out.count("with no permission prompt") == 3
    main(["disconnect"])
    assert claude.read_text() == theirs


def test_only_agents_that_are_present_are_set_up(connect, home):
    (home / ".codex").mkdir()
    connect()
    assert {path.name for path in home.iterdir()} == {".codex", ".team-memory"}


def test_connecting_twice_changes_nothing(agents, connect, home):
    connect()
    before = snapshot(home)
    assert connect() == 0
    assert snapshot(home) == before


def test_a_dry_run_writes_nothing(agents, connect, home, capsys):
    before = snapshot(home)
    assert connect("--dry-run") == 0
    assert snapshot(home) == before
    assert "would add" in capsys.readouterr().out


def test_disconnect_restores_every_byte(agents, connect, home):
    before = snapshot(home)
    connect()
    hook("start")
    assert main(["disconnect"]) == 0
    assert snapshot(home) == before


def test_disconnect_removes_the_folders_that_connect_made(connect, home):
    connect(*(f"--agent={name}" for name in AGENTS))
    main(["disconnect"])
    assert snapshot(home) == {}


def test_disconnect_keeps_what_was_added_since(agents, connect, home):
    connect()
    codex, claude = home / ".codex/config.toml", home / ".claude/settings.json"
    codex.write_text(codex.read_text() + '\n# trusted\n[projects."/src"]\ntrust = 1\n')
    settings = json.loads(claude.read_text())
    settings["hooks"]["SessionStart"][0]["hooks"] += THEIR_HOOK["hooks"]
    claude.write_text(json.dumps(settings))
    main(["disconnect"])
    assert codex.read_text().endswith('"db"\n\n# trusted\n[projects."/src"]\ntrust = 1\n')
    hooks = json.loads(claude.read_text())["hooks"]
    assert hooks == {"Stop": [THEIR_HOOK], "SessionStart": [THEIR_HOOK]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gemini/settings.json", '{ // mine\n "theme": "dark" }'),
        (".gemini/settings.json", '{"hooks": []}'),
        (".gemini/settings.json", '{"mcpServers": {"team-memory": {"url": "theirs"}}}'),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", 'mcp_servers = { db = { command = "db" } }'),
    ],
)
def test_a_file_that_cannot_be_extended_is_left_alone(agents, connect, home, capsys, name, text):
    (home / name).write_text(text)
    before = snapshot((home / name).parent)
    assert connect() == 1
    assert snapshot((home / name).parent) == before
    assert f"{home / name} was left alone" in capsys.readouterr().err
    assert "SessionStart" in (home / ".claude/settings.json").read_text()


def test_a_symlinked_settings_file_stays_a_link(agents, connect, home):
    link = home / ".claude/settings.json"
    link.symlink_to(link.rename(home / "dotfile.json"))
    connect()
    assert link.is_symlink()
    assert "SessionStart" in (home / "dotfile.json").read_text()


def test_a_second_repository_needs_no_arguments(agents, connected, tmp_path, home, monkeypatch):
    monkeypatch.chdir(make_repository(tmp_path / "blog", "https://example.com/acme/blog"))
    assert main(["connect"]) == 0
    assert load_settings().connection("example.com/acme/blog").project == "blog"
    main(["disconnect"])
    assert list(load_settings().repositories) == ["example.com/acme/shop"]
    assert "SessionStart" in (home / ".claude/settings.json").read_text()


def test_a_worktree_subfolder_is_the_same_project(connected, shop, tmp_path, server):
    git(shop, "commit", "--allow-empty", "-m", "First")
    git(shop, "worktree", "add", "-b", "fix/cart", tmp_path / "tree")
    (tmp_path / "tree/src").mkdir()
    hook("start", cwd=tmp_path / "tree/src")
    [request] = server.requests
    assert request.path == "/api/v1/projects/shop/memory"
    assert (request.query["branch"], request.query["path"]) == (["fix/cart"], ["src/"])


def test_an_unknown_remote_says_how_to_go_on(connect, shop, capsys):
    git(shop, "remote", "set-url", "origin", "work-alias:acme/shop")
    assert connect() == 1
    assert "--project SLUG`. Your projects: shop, blog." in capsys.readouterr().err
    assert connect("--project", "shop") == 0
    assert hook("start")


def test_connect_asks_for_what_it_lacks(server, shop, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{server.url}/\n {TOKEN} \n"))
    assert main(["connect"]) == 0
    assert load_settings().tokens == {server.url: TOKEN}


def test_a_variable_cannot_send_the_saved_token_elsewhere(connected, server, monkeypatch):
    monkeypatch.setenv("MEMORY_URL", f"{server.url}/other")
    assert hook("start") is None
    assert main(["pull"]) == 1
    assert server.requests == []


def test_a_redirect_is_not_followed(connected, server, capsys):
    server.status = 307
    assert main(["pull"]) == 1
    assert len(server.requests) == 1
    assert "redirects are not followed" in capsys.readouterr().err


def test_the_download_installs_hooks_that_outlive_it(server, shop, home, tmp_path):
    download = tmp_path / "memory.pyz"
    download.write_bytes(build_zipapp())
    command = [sys.executable, "-I", "-S", download, "connect", server.url, "--agent=claude-code"]
    subprocess.run(command, input=TOKEN, text=True, check=True, capture_output=True)
    download.unlink()
    settings = json.loads((home / ".claude/settings.json").read_text())
    start = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    shell = {"shell": True, "input": "{}", "text": True, "capture_output": True}
    assert NOTE in subprocess.run(start, **shell).stdout
    (home / ".team-memory/memory.pyz").unlink()
    assert subprocess.run(start, **shell).returncode == 0


def test_doctor_passes_when_all_is_well(agents, connected, capsys):
    assert main(["doctor"]) == 0
    assert "ok    MCP" in capsys.readouterr().out


def test_doctor_says_how_to_mend_each_broken_link(agents, connected, home, server, capsys):
    (home / ".codex/hooks.json").unlink()
    settings_file().chmod(0o644)
    server.status = 401
    assert main(["doctor"]) == 1
    failures = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAIL")]
    for line, cure in zip(failures, ["chmod 600", "Connect page", "memory connect"], strict=True):
        assert cure in line
