"""Carrying one message from Django to the SDK, and its answer back."""

import json
from collections.abc import Awaitable, Callable
from functools import cache, wraps
from typing import Any

import anyio
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.types import Message, Scope

from memory_app.api.errors import REFUSALS, explain
from memory_app.api.mcp import tools
from memory_app.common.protocol import SERVER_NAME
from memory_app.teams.models import Token

_PASSED_ON = ("accept", "content-type", "host", "origin", "mcp-", "x-memory-")


def _on_the_request_thread(tool: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    """The SDK's own threads would each open a database connection, and never close it."""

    @wraps(tool)
    async def call(**arguments: Any) -> str:
        try:
            return await sync_to_async(tool, thread_sensitive=True)(**arguments)
        except REFUSALS as error:
            raise ToolError(explain(error)[1]) from error

    return call


@cache
def _server(*, invites: bool) -> MCPServer[Any]:
    built = MCPServer(
        SERVER_NAME,
        version="1",
        instructions=tools.INSTRUCTIONS,
        log_level=None,
        subscriptions=False,
    )
    built.prompt()(tools.remember)
    for tool in (*tools.READING, *tools.PROPOSING):
        built.add_tool(
            _on_the_request_thread(tool),
            description=None if invites or tool is not tools.memory_propose else tools.WHEN_ASKED,
            structured_output=False,
            annotations=ToolAnnotations(
                read_only_hint=tool in tools.READING, destructive_hint=False, open_world_hint=False
            ),
        )
    return built


server = _server(invites=True)


def _server_for(request: HttpRequest) -> MCPServer[Any]:
    """The first release's client names no session, and passes on a private session's calls.

    Its agents are therefore not told to send what their user said unasked.
    """
    is_our_client = request.headers.get("User-Agent") == "team-memory-client"
    return _server(invites=not is_our_client or "X-Memory-Session" in request.headers)


def answer(request: HttpRequest, token: Token, message: Any) -> HttpResponse:
    headers = [
        (name.lower().encode("latin-1"), value.encode("latin-1", "replace"))
        for name, value in request.headers.items()
        if name.lower().startswith(_PASSED_ON)
    ]
    scope = {
        "type": "http",
        "method": "POST",
        "path": "/mcp",
        "query_string": b"",
        "headers": headers,
        "auth": token,
    }
    body = json.dumps(message).encode()
    start, *parts = async_to_sync(_exchange)(_server_for(request), scope, body)
    return HttpResponse(
        b"".join(part.get("body", b"") for part in parts),
        status=start["status"],
        headers={name.decode(): value.decode() for name, value in start["headers"]},
    )


async def _exchange(server: MCPServer[Any], scope: Scope, body: bytes) -> list[Message]:
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def receive() -> Message:
        if not unread:
            await anyio.sleep_forever()  # whoever asks again is waiting for a disconnection
        return unread.pop()

    async def send(message: Message) -> None:
        sent.append(message)

    # An application belongs to one event loop, and each request has a loop of its own.
    application = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(
            validate_host=False,  # Django has already checked it against ALLOWED_HOSTS
            allowed_origins=[settings.MEMORY_PUBLIC_URL],
        ),
    )
    async with application.router.lifespan_context(application):
        await application(scope, receive, send)
    return sent
