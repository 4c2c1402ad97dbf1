"""Test clients that speak to the API of the project `shop`, and to /mcp."""

import json

BASE = "/api/v1/projects/shop/"
MODERN = "2026-07-28"


class Api:
    def __init__(self, client):
        self.client = client

    def get(self, route, **query):
        return self.client.get(BASE + route, query)

    def post(self, route, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body)
        return self.client.post(BASE + route, data, "application/json", headers=headers)

    def upload(self, *events, **fields):
        return self.post("sessions", {"agent": "codex", "id": "one", "events": events, **fields})


def said(text, id="e1", **fields):
    return {"id": id, "role": "human", "text": text, **fields}


class Mcp:
    def __init__(self, client, version="2025-11-25", **headers):
        self.client, self.version, self.headers = client, version, headers

    def send(self, method, **params):
        headers = {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": self.version,
            **self.headers,
        }
        if self.version == MODERN:
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
            }
            headers["Mcp-Method"] = method
            if "name" in params:
                headers["Mcp-Name"] = params["name"]
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.client.post("/mcp", json.dumps(message), "application/json", headers=headers)

    def result(self, method, **params):
        return self.send(method, **params).json()["result"]

    def call(self, tool, **arguments):
        """The text of a call that works."""
        return self._text(tool, arguments, is_error=False)

    def refusal(self, tool, **arguments):
        return self._text(tool, arguments, is_error=True)

    def _text(self, tool, arguments, is_error):
        result = self.result("tools/call", name=tool, arguments=arguments)
        assert result.get("isError", False) == is_error, result
        return result["content"][0]["text"]
