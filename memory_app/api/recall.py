"""The memory file, and search."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Literal

from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response
from ninja import Field, Path, Query, Router, Schema
from pydantic import AfterValidator

from memory_app.api.auth import ApiRequest, reader
from memory_app.recall.pulls import Ask, pull
from memory_app.recall.receipts import Caller
from memory_app.recall.search import search

router = Router(tags=["memory"])


def _in_utc(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_in_utc)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class CallerIn(Schema):
    agent: Text = Field("", max_length=50)
    session: Text = Field("", max_length=200, description="The agent's own id for the session.")
    branch: Text = Field("", max_length=255)
    as_of: Time | None = Field(None, description="As published then. UTC unless it has an offset.")

    def caller(self) -> Caller:
        return Caller(self.agent, self.session, self.branch)


class MemoryIn(CallerIn):
    path: list[Annotated[Text, Field(max_length=1000)]] = Field([], max_length=200)
    task: Text = Field("", max_length=20_000)
    budget: int | None = Field(None, ge=1, le=1_000_000, description="In estimated tokens.")
    max_bytes: int | None = Field(None, ge=200, description="A hard limit, even on rules.")
    moment: Literal["start", "prompt", "touch", "notices"] = "start"
    retell: bool = Field(False, description="Repeat withdrawals, as the last answer was lost.")
    audience: Literal["agent", "repository"] = "agent"
    format: Literal["markdown", "json"] = "markdown"


class SearchIn(CallerIn):
    q: Text = Field(min_length=1, max_length=20_000)
    limit: int = Field(10, ge=1, le=100)
    entity: Text = Field("", max_length=300, description="A file, symbol, service or package.")
    history: bool = Field(False, description="Also superseded, archived and expired notes.")
    sessions: bool = Field(False, description="Also unreviewed digests of your own sessions.")


class FoundOut(Schema):
    id: str
    statement: str
    line: str
    why: str
    status: str
    kind: str
    topic: str


class SearchOut(Schema):
    items: list[FoundOut]
    suggestions: list[str]


_MEMORY_RESPONSES = {
    200: {"description": "The file.", "content": {"text/markdown": {}, "application/json": {}}},
    304: {"description": "It still matches If-None-Match."},
}


@router.get("memory", openapi_extra={"responses": _MEMORY_RESPONSES})
def memory(request: ApiRequest, slug: Path[str], query: Query[MemoryIn]) -> HttpResponseBase | None:
    """The reviewed notes that apply, within a budget."""
    member = reader(request.auth, slug)
    if query.moment != "start" and not query.session:
        raise ValidationError(f"moment={query.moment} needs a session.")
    ask = Ask(
        moment=query.moment,
        paths=[path for path in query.path if path],
        task=query.task.strip(),
        budget=query.budget,
        max_bytes=query.max_bytes,
        as_of=query.as_of,
        retell=query.retell,
        for_repository=query.audience == "repository",
    )
    served = pull(member, query.caller(), ask)
    if query.format == "json":
        response: HttpResponse = JsonResponse(served.as_json())
    else:
        text = "\n".join(filter(None, [served.text, served.notices]))
        response = HttpResponse(text, content_type="text/markdown; charset=utf-8")
    response["ETag"] = etag = f'"{hashlib.sha256(response.content).hexdigest()[:32]}"'
    response["Cache-Control"] = "private, no-cache"
    return get_conditional_response(request, etag=etag, response=response)


@router.get("search", response=SearchOut)
def search_notes(request: ApiRequest, slug: Path[str], query: Query[SearchIn]) -> HttpResponse:
    """Active notes, best first, each with the reason that it matched."""
    results = search(
        reader(request.auth, slug),
        query.caller(),
        query.q,
        limit=query.limit,
        entity=query.entity,
        as_of=query.as_of,
        history=query.history,
        sessions=query.sessions,
    )
    return JsonResponse(results.as_json())
