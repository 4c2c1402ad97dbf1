"""Who is behind a tool call, and which project and branch they mean."""

from typing import Any, cast
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from mcp.server.mcpserver import Context
from starlette.requests import Request

from memory_app.api import auth
from memory_app.recall.receipts import Caller
from memory_app.teams.models import Membership, Token
from memory_app.transcripts.cleaning import storable

AGENT = "mcp"


class Call:
    def __init__(self, context: Context[Any, Any], project: str, branch: str = "") -> None:
        request = cast(Request, context.request_context.request)
        self._token: Token = request.auth
        self._project = project or request.headers.get("X-Memory-Project", "")
        checked_out = storable(unquote(request.headers.get("X-Memory-Branch", "")))[:255]
        self.session = storable(request.headers.get("X-Memory-Session", ""))[:32]
        self.caller = Caller(agent=AGENT, branch=branch or checked_out)

    def reader(self) -> Membership:
        return auth.reader(self._token, self._project or self._only_project())

    def writer(self) -> Membership:
        return auth.writer(self._token, self._project or self._only_project())

    def _only_project(self) -> str:
        slugs = sorted(auth.reachable(self._token).values_list("project__slug", flat=True))
        if not slugs:
            raise ValidationError("This token's owner is not a member of any project.")
        if len(slugs) > 1:
            raise ValidationError(f"Name the project, one of: {', '.join(slugs)}.")
        return slugs[0]
