"""`memory mcp`: carries MCP messages between an agent and the server's /mcp.

Agents could call /mcp themselves, but then each one's settings would hold the token, the server
would not know which repository is open, and tool arguments would leave the laptop unredacted.
"""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memory_app.client import home, server
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.outgoing import outgoing
from memory_app.client.sessions.privacy import refuse_for_private_agent
from memory_app.client.settings import Connection, load_settings
from memory_app.common.protocol import SERVER_NAME
from memory_app.common.repository import Repository, find_repository

_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
AWAY_KEY = "team-memory/away"  # in the `_meta` of an answer that we made up: why
_START_UP_SECONDS = 3  # an agent may wait for the handshake and the lists before it starts
_LISTS = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}
_START_UP = ("initialize", *_LISTS)
_PARSE_ERROR, _UNKNOWN_METHOD, _FAILED = -32700, -32601, -32603


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, default=Path(), help="default: the working folder")


def run(arguments: Namespace) -> int:
    bridge = Bridge(arguments.folder)
    for line in sys.stdin.buffer:
        if line.strip() and (answer := bridge.answer(line)):
            print(json.dumps(answer), flush=True)
    return 0


def save_tool_list(repository: Repository) -> None:
    """So that even the first session has the tools if the server is away when it starts."""
    Bridge(repository.root).answer(b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}')


class Bridge:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.session = os.urandom(8).hex()  # an agent starts one of us for each session
        self.version = ""  # agreed by `initialize`, in the protocol era that has it

    def answer(self, line: bytes) -> Json | None:
        try:
            message = dict(json.loads(line))
            params = dict(message.get("params") or {})
        except (ValueError, TypeError):
            return _error(None, _PARSE_ERROR, "Send one JSON-RPC message on each line.")
        if "id" not in message or "method" not in message:
            return None  # the server keeps no state for a notification to change
        try:
            # Read each time, so that a new token, branch or `disconnect` reaches a running agent.
            repository = find_repository(self.folder)
            connection = repository and load_settings().connection(repository.key)
            if not repository or not connection:
                return _unconnected(message, params)
            if message["method"] in _START_UP:
                return self._start_up(connection, repository, message, params)
            return self._forward(connection, repository, message, params)
        except ClientError as error:
            return _error(message["id"], _FAILED, str(error))

    def _start_up(
        self, connection: Connection, repository: Repository, message: Json, params: Json
    ) -> Json:
        """Agents never retry a server that failed to start, so its last answers stand in for it."""
        method = message["method"]
        saved = home.file_for("mcp", connection.url, method)
        try:
            answer = self._forward(connection, repository, message, params)
        except ClientError as error:
            result = {**_bare_result(method, params), **home.load(saved)}
            if method == "initialize":
                result["protocolVersion"] = params.get("protocolVersion")
            result["_meta"] = {AWAY_KEY: str(error)}
            return {"jsonrpc": "2.0", "id": message["id"], "result": result}
        if "result" in answer:
            home.save(saved, answer["result"])
        return answer

    def _forward(
        self, connection: Connection, repository: Repository, message: Json, params: Json
    ) -> Json:
        method = message["method"]
        if "arguments" in params:
            if params["arguments"] and params.get("name") != "memory_fetch":  # which takes only ids
                refuse_for_private_agent(repository, from_agent=True)
            message["params"] = {**params, "arguments": _cleaned(params["arguments"], repository)}
        headers = {
            "Accept": "application/json, text/event-stream",
            "X-Memory-Project": connection.project,
            "X-Memory-Branch": quote(repository.branch),
            "X-Memory-Session": self.session,
            "MCP-Protocol-Version": (params.get("_meta") or {}).get(_VERSION_KEY, self.version),
            "Mcp-Method": method,
            "Mcp-Name": params.get("name") or params.get("uri"),
        }
        status, body = server.send(
            connection,
            "POST",
            "/mcp",
            json.dumps(message).encode(),
            {name: str(value) for name, value in headers.items() if value},
            server.PATIENT if method == "tools/call" else _START_UP_SECONDS,
        )
        answer = server.json_object(body) or {}
        if "jsonrpc" not in answer:
            raise server.failure(connection, status, body)
        if method == "initialize":
            self.version = answer.get("result", {}).get("protocolVersion", "")
        return {**answer, "id": message["id"]}  # an error from the transport may lack it


def _unconnected(message: Json, params: Json) -> Json:
    """Agents start us in every folder. Elsewhere we are a server with no tools, not a failure."""
    method = message["method"]
    if method not in (*_START_UP, "ping"):
        return _error(message["id"], _UNKNOWN_METHOD, "This repository is not connected.")
    return {"jsonrpc": "2.0", "id": message["id"], "result": _bare_result(method, params)}


def _bare_result(method: str, params: Json) -> Json:
    if method == "initialize":
        return {
            "protocolVersion": params.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": SERVER_NAME, "version": "1"},
        }
    return {_LISTS[method]: []} if method in _LISTS else {}


def _cleaned(value: Any, repository: Repository) -> Any:
    """Without secrets, and with paths as notes spell them: agents tend to give absolute ones."""
    if isinstance(value, dict):
        return {key: _cleaned(item, repository) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, repository) for item in value]
    return outgoing(value.removeprefix(f"{repository.root}/")) if isinstance(value, str) else value


def _error(request: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": text}}
