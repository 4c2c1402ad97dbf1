import json
import subprocess
import sys
import threading

import pytest
from django.db import connection

from memory_app.notes.models import Candidate, Decision, Note
from memory_app.recall import lines
from memory_app.teams.models import Project
from memory_app.transcripts.served import strip_served
from tests.api.calls import MODERN, Mcp

PNPM = "Use pnpm, never npm, in this repository."
WRITES = {
    "memory_propose": {"statement": "Prices are whole cents.", "kind": "invariant"},
    "memory_update": {"statement": "Use Bun in this repository.", "reason": "We moved."},
    "memory_retire": {"reason": "We moved."},
    "memory_handoff": {"objective": "Add a cart."},
    "memory_feedback": {"verdict": "wrong"},
}


@pytest.mark.parametrize("version", ["2025-06-18", "2025-11-25"])
def test_the_handshake_era_is_served(mcp, version):
    hello = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    result = Mcp(mcp.client, version).result("initialize", protocolVersion=version, **hello)
    assert (result["protocolVersion"], result["serverInfo"]["name"]) == (version, "team-memory")
    note = json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
    headers = {"Accept": "application/json"}
    assert mcp.client.post("/mcp", note, "application/json", headers=headers).status_code == 202


def test_the_era_without_a_handshake_is_served(mcp, write):
    write(PNPM)
    modern = Mcp(mcp.client, MODERN)
    assert MODERN in modern.result("server/discover")["supportedVersions"]
    assert PNPM in modern.call("memory_context")
    assert modern.send("subscriptions/listen", notifications={}).status_code == 404


def test_the_memory_file_names_every_tool(mcp):
    names = [tool["name"] for tool in mcp.result("tools/list")["tools"]]
    assert len(names) == 8
    assert all(name in lines.TOOLS for name in names)


def test_the_remember_prompt_asks_for_proposals(mcp):
    [message] = mcp.result("prompts/get", name="remember")["messages"]
    assert "memory_propose" in message["content"]["text"]


def test_the_transport_refuses_what_it_should(mcp, client):
    stranger = Mcp(client).send("tools/list")
    assert (stranger.status_code, stranger["WWW-Authenticate"]) == (401, "Bearer")
    assert mcp.client.get("/mcp").status_code == 405
    assert Mcp(mcp.client, Origin="https://example.com").send("tools/list").status_code == 403
    batch = mcp.client.post("/mcp", "[]", "application/json", headers={"Accept": "*/*"})
    assert batch.status_code == 400


def test_context_follows_paths_and_the_branch(mcp, write):
    write("Handlers validate with schemas.", paths=["src/api/**"])
    write("The cart is behind a flag.", branch="käufe")
    assert "flag" not in mcp.call("memory_context")
    on_branch = Mcp(mcp.client, **{"X-Memory-Branch": "k%C3%A4ufe"})
    text = on_branch.call("memory_context", paths=["src/api/cart.py"])
    assert "schemas" in text
    assert "flag" in text


def test_search_is_a_short_index_and_fetch_is_whole(mcp, write):
    note = write(
        PNPM, reason="Its lock file is the one that CI reads. " * 8 + "Nothing else works."
    )
    index = mcp.call("memory_search", query="pnpm")
    assert index.startswith(f"- [{note}] {PNPM}")
    assert "Nothing else works" not in index
    whole = mcp.call("memory_fetch", ids=[note.public_id])
    assert "Nothing else works" in whole
    assert strip_served(index) == strip_served(whole) == ""


def test_fetch_keeps_other_projects_and_developers_notes_back(mcp, write, lead, outsider):
    theirs = write(
        "The vault is in Oslo.", to=Project.objects.get(slug="elsewhere"), actor=outsider
    )
    personal = write("The laptop needs Rosetta.", developer=lead)
    text = mcp.call("memory_fetch", ids=[theirs.public_id, personal.public_id])
    assert text.startswith("> No note")


def test_the_project_comes_from_the_argument_the_header_or_the_token(mcp, write, join, lead):
    docs = Project.objects.create(slug="docs")
    assert "Team memory: shop" in mcp.call("memory_context")
    join("developer", to=docs)
    assert "docs, shop" in mcp.refusal("memory_context")
    in_docs = Mcp(mcp.client, **{"X-Memory-Project": "docs"})
    assert "Team memory: docs" in in_docs.call("memory_context")
    assert "Team memory: shop" in in_docs.call("memory_context", project="shop")


@pytest.mark.parametrize("tool", WRITES)
def test_a_write_needs_the_right_and_decides_nothing(
    tool, write, with_token, lead, viewer, outsider
):
    note = write(PNPM)
    arguments = WRITES[tool] | {"id": note.public_id, "project": "shop"}
    assert "only read" in Mcp(with_token(viewer)).refusal(tool, **arguments)
    assert "read-only" in Mcp(with_token(lead, scope="read")).refusal(tool, **arguments)
    assert "no such project" in Mcp(with_token(outsider)).refusal(tool, **arguments)
    assert not Candidate.objects.exists()

    Mcp(with_token(lead)).call(tool, **arguments)
    after = Note.objects.get()
    assert (after.version, Decision.objects.count()) == (note.version, 1)
    assert Candidate.objects.filter(status="pending").count() + after.flagged == 1


def test_a_change_without_a_reason_is_refused(mcp, write):
    note = write(PNPM)
    assert "reason" in mcp.refusal("memory_retire", id=note.public_id)
    assert "Say why" in mcp.refusal("memory_retire", id=note.public_id, reason=" ")


def test_repeating_a_note_proposes_and_confirms_nothing(mcp, write):
    note = write(PNPM)
    assert f"{note} already says" in mcp.call("memory_propose", statement=PNPM, kind="fact")
    assert not Candidate.objects.filter(status="pending").exists()
    assert not note.evidence.exists()


def test_a_handoff_is_mine_on_my_branch_without_addresses_or_secrets(mcp, developer):
    secret = "ghp_" + "a1B2" * 9
    Mcp(mcp.client, **{"X-Memory-Branch": "cart"}).call(
        "memory_handoff",
        objective="Move the cart to db1.corp.internal",
        open_items=["Ask why 10.0.3.7:5432 refuses"],
        verified=[f"gh auth with {secret}: passed"],
        link="https://jira.corp.internal/browse/SHOP-1",
    )
    card = Candidate.objects.get()
    assert (card.developer, card.branch, card.link) == (developer, "cart", "")
    stored = " ".join([*card.served_texts, card.evidence.get().quote])
    assert "Ask why [internal address] refuses" in stored
    assert "corp" not in stored
    assert secret not in stored


def test_tools_use_the_requests_own_database_connection(mcp):
    seen = []

    def watch(execute, sql, *arguments):
        seen.append((threading.current_thread(), sql))
        return execute(sql, *arguments)

    with connection.execute_wrapper(watch):
        mcp.call("memory_context")
    assert {thread for thread, sql in seen if "recall_receipt" in sql} == {threading.main_thread()}


def test_commands_and_workers_do_not_load_the_sdk():
    program = (
        "import sys, django; django.setup(); import memory_app.urls; print('mcp' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
