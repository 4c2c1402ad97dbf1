"""A released version fills an installation and connects a laptop. Today's code takes over both.

`.ci/run release` installs the release, and names its bin folder in RELEASE_PROGRAMS.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from benchmarks.services import PROGRAMS, Product, wait_for
from tests.client.laptop import make_repository, say
from tests.loop.story import Team

pytestmark = pytest.mark.release

REMOTE = "git@example.com:acme/till.git"


class Script(Team):
    """Posts only what the release's pages asked for."""

    def decide(self, path, verb, **fields):
        page = self.page(path)
        names = ("csrfmiddlewaretoken", "version")
        hidden = {name: re.search(f'name="{name}" value="([^"]+)"', page)[1] for name in names}
        return self.page(f"{path}{verb}/", urlencode(hidden | fields).encode())

    def publish(self, sentence, word):
        self.upload(f"Remember that {sentence}.", ended=True)
        self.decide(f"/p/till/candidates/{self.candidate_about(word)['id']}/", "approve")
        return re.search(rf"\[(n-\w+)\] .*{word}", self.api("memory"))[1]

    def tool_arguments(self):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        answer = self.page("/mcp", body, Accept="application/json, text/event-stream", **headers)
        tools = json.loads(answer)["result"]["tools"]
        return {
            (tool["name"], name) for tool in tools for name in tool["inputSchema"]["properties"]
        }


class Laptop:
    def __init__(self, folder, team):
        self.home, self.root = folder, make_repository(folder / "till", REMOTE)
        self.environment = {"HOME": str(folder), "PATH": os.defpath}
        self.server = {"MEMORY_URL": team.product.url, "MEMORY_TOKEN": team.token}

    def connect(self):
        """With the client that the running server hands out."""
        with urlopen(f"{self.server['MEMORY_URL']}/memory.pyz") as download:
            (self.home / "download.pyz").write_bytes(download.read())
        arguments = ["connect", "--project", "till", "--agent", "claude-code"]
        self.run([PROGRAMS / "python", self.home / "download.pyz", *arguments], **self.server)

    def run(self, command, stdin="", **variables):
        options = {"cwd": self.root, "env": self.environment | variables, "text": True}
        return subprocess.check_output(command, input=stdin, **options)

    def memory(self, *arguments):
        return self.run([self.home / ".local/bin/memory", *arguments])

    def hook(self, event, session, **payload):
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        command = settings["hooks"][event][0]["hooks"][0]["command"]
        call = {"session_id": session, "cwd": str(self.root), **payload}
        return self.run(["sh", "-c", command], json.dumps(call, default=str))

    def session(self, name, words):
        """One turn. Returns what the agent was given at the start."""
        given = self.hook("SessionStart", name)
        transcript = say(self.home / f"{name}.jsonl", words, cwd=self.root)
        for event in ("UserPromptSubmit", "Stop", "SessionEnd"):
            self.hook(event, name, transcript_path=transcript, prompt=words)
        return given


def interface(product):
    script = f"import runpy; runpy.run_path({str(Path(__file__).with_name('interface.py'))!r})"
    return json.loads(product.run("shell", "-v", "0", "-c", script))


def contents(product):
    """The rows that people made, in the columns that every release has."""
    columns = {
        "notes_revision": "note_id, number, statement, reason, topic, delivery",
        "notes_note": "public_id, status, revision_id",
        "notes_decision": "public_id, action, actor_id, version, reason",
        "notes_publication": "project_id, revision_id, from_version, to_version",
        "notes_candidate": "public_id, statement",
        "notes_evidence": "candidate_id, quote, speaker_id",
        "capture_event": "session_id, position, text",
        "teams_membership": "project_id, user_id, role",
    }
    return {table: set(product.sql(f"SELECT {of} FROM {table}")) for table, of in columns.items()}


def assert_kept(product, before):
    now = contents(product)
    assert {table: rows - now[table] for table, rows in before.items() if rows - now[table]} == {}


def test_todays_code_opens_and_uses_all_that_the_release_left(product, tmp_path, postgres):
    product.programs = Path(os.environ["RELEASE_PROGRAMS"])
    todays_path = product.environment["PATH"]
    product.environment["PATH"] = f"{product.programs}{os.pathsep}{todays_path}"
    serve = product.serve("--demo")
    team = Script(product, "till")
    kept = team.publish("money is stored in cents", "cents")
    archived = team.publish("staging runs in Lisbon", "Lisbon")
    team.decide(f"/p/till/notes/{archived}/", "archive", reason="It moved.")
    team.upload("Remember that we install packages with pnpm.", ended=True)
    waiting = team.candidate_about("pnpm")
    laptop = Laptop(tmp_path / "laptop", team)
    laptop.connect()
    offered, tools = interface(product), team.tool_arguments()
    serve.stop()
    queued = say(tmp_path / "queued.jsonl", "Remember that invoices are numbered per country.")
    product.run("ingest", "till", queued, "--user", "ada")
    assert not product.count("notes_candidate WHERE statement LIKE '%per country%'")
    backup, export, before = product.run("backup"), tmp_path / "all.jsonl.gz", contents(product)
    product.run("export", export)

    product.programs, product.environment["PATH"] = PROGRAMS, todays_path
    serve = product.serve()
    assert_kept(product, before)
    today = interface(product)
    gone = {kind: sorted(set(names) - set(today[kind])) for kind, names in offered.items()}
    assert not any(gone.values()), gone
    assert tools <= team.tool_arguments()
    team.candidate_about("country")
    team.decide(f"/p/till/candidates/{waiting['id']}/", "approve")
    team.decide(f"/p/till/notes/{archived}/", "restore")
    assert all(word in team.api("memory") for word in ("cents", "Lisbon", "pnpm"))
    assert "Lisbon" in team.page("/p/till/memory/?version=2")
    visit_the_demo(product, team)

    assert kept in laptop.session("old", "Remember that uploads are limited to 40 MB.")
    team.candidate_about("40 MB")
    assert kept in laptop.memory("pull")
    assert kept in laptop.memory("search", "cents")
    laptop.memory("propose", "Refunds go back to the original card.")
    laptop.connect()
    assert kept in laptop.session("new", "Remember that exports are written as Parquet.")
    team.candidate_about("Parquet")

    product.run("restore", backup, "--yes")
    assert_kept(product, before)
    wait_for(lambda: "pnpm" not in team.api("memory"), "the restored memory")
    assert "Traceback" not in serve.output()

    for name, settings in {"sqlite": {}, "pg": {"DATABASE_URL": postgres.new_database()}}.items():
        with Product(tmp_path / name, **settings) as moved:
            moved.run("import", export)
            assert_kept(moved, before)
            assert "cents" in moved.run("export-notes", "till")


def visit_the_demo(product, team):
    for (slug,) in product.sql("SELECT slug FROM teams_project WHERE version > 0"):
        if slug != "till":
            product.run("add-member", slug, "ada", "--role", "lead")
        for page in ("queue", "notes", "memory", "log", "grooming", "insights", "sessions"):
            assert "<main" in team.page(f"/p/{slug}/{page}/")
