import json

import pytest

from memory_app.client.commands.mcp import Bridge
from memory_app.client.main import COMMANDS, main
from tests.client.fake_server import NOTE
from tests.client.laptop import SECRET


def call(bridge, method, **params):
    message = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
    return bridge.answer(json.dumps(message).encode())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: memory {name}" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["pull", "search x", "propose x", "handoff", "backfill"])
def test_a_repository_that_is_not_connected_is_told_so(shop, command, capsys):
    assert main(command.split()) == 1
    assert "Run `memory connect`" in capsys.readouterr().err


def test_search_prints_served_lines_or_other_words(connected, server, capsys):
    server.answers["search"] = {"items": [{"line": NOTE, "why": "matches pnpm"}]}
    main(["search", "pnpm", "&", "npm"])
    server.answers["search"] = {"items": [], "suggestions": ["pnpm"]}
    main(["search", "yarn"])
    assert server.requests[0].query["q"] == ["pnpm & npm"]
    assert capsys.readouterr().out == f"{NOTE}\n  (matches pnpm)\nNo note matches. Try: pnpm.\n"


def test_a_proposal_is_redacted_and_its_link_printed(connected, server, capsys):
    server.answers["candidates"] = {"id": "c-1", "outcome": "created", "url": "http://x/c-1"}
    assert main(["propose", f"CI uses {SECRET}", "--path", "./ci/", "--kind", "environment"]) == 0
    body = server.requests[0].body
    assert SECRET not in body.pop("statement")
    assert body == {"kind": "environment", "paths": ["ci"]}
    assert "http://x/c-1" in capsys.readouterr().out


def test_the_servers_reason_for_refusing_is_shown(connected, server, capsys):
    server.status = 422
    assert main(["propose", "Use pnpm"]) == 1
    assert "422: Not now." in capsys.readouterr().err


def test_the_bridge_adds_the_project_and_the_agreed_version_and_redacts(connected, server, shop):
    bridge = Bridge(shop)
    call(bridge, "initialize", protocolVersion="2025-11-25")
    assert call(bridge, "tools/call", name="memory_propose", arguments={"a": [SECRET]})["id"] == 7
    request = server.requests[-1]
    assert request.headers["X-Memory-Project"] == "shop"
    assert request.headers["MCP-Protocol-Version"] == "2025-06-18"
    assert SECRET not in str(request.body)


def test_the_bridge_repeats_the_body_in_headers_for_the_newer_protocol(connected, server, shop):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}
    call(Bridge(shop), "tools/call", name="memory_search", _meta=meta)
    names = ("MCP-Protocol-Version", "Mcp-Method", "Mcp-Name")
    sent = [server.requests[0].headers[name] for name in names]
    assert sent == ["2026-07-28", "tools/call", "memory_search"]


def test_the_bridge_answers_failures_as_errors(connected, server, shop):
    server.status = 401
    assert "refused the token" in call(Bridge(shop), "tools/call")["error"]["message"]
    assert Bridge(shop).answer(b"{")["error"]["code"] == -32700


def test_the_bridge_starts_while_the_server_is_away_and_works_once_it_is_back(
    connect, server, shop
):
    tools = [{"name": "memory_search"}]
    server.answer = lambda request, answer=server.answer: (
        {"jsonrpc": "2.0", "result": {"tools": tools}}
        if request.path == "/mcp"
        else answer(request)
    )
    connect()
    bridge, server.status = Bridge(shop), 503
    started = call(bridge, "initialize", protocolVersion="2025-11-25")["result"]
    assert (started["protocolVersion"], "tools" in started["capabilities"]) == ("2025-11-25", True)
    assert call(bridge, "tools/list")["result"]["tools"] == tools
    assert "503" in call(bridge, "tools/call", name="memory_search")["error"]["message"]
    server.status = None
    assert "result" in call(bridge, "tools/call", name="memory_search")


def test_the_bridge_offers_no_tools_outside_connected_repositories(connected, server, home):
    assert call(Bridge(home), "tools/list")["result"] == {"tools": []}
    assert server.requests == []
