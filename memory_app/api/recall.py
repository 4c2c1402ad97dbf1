"""The memory file, and search."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Literal

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response
from ninja import Field, Path, Query, Router, Schema
from pydantic import AfterValidator, BaseModel
from pydantic_core import to_json

from memory_app.api.auth import ApiRequest, reader
from memory_app.recall.pulls import Held, PullOptions, pull
from memory_app.recall.receipts import Caller
from memory_app.recall.search import search

router = Router(tags=["memory"])


def _in_utc(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_in_utc)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


# Not a `Schema`, which reads each field as if from a model, at several times the cost.
class CallerIn(BaseModel):
    agent: Text = Field("", max_length=50)
    session: Text = Field("", max_length=200, description="The agent's own id for the session.")
    branch: Text = Field("", max_length=255)
    as_of: Time | None = Field(None, description="As published then. UTC unless it has an offset.")

    def caller(self) -> Caller:
        return Caller(self.agent, self.session, self.branch)


class MemoryIn(CallerIn):
    path: list[Annotated[Text, Field(max_length=1000)]] = Field([], max_length=200)
    task: Text = Field("", max_length=20_000, description="The prompt, or a command's error.")
    budget: int | None = Field(None, ge=1, le=1_000_000, description="In estimated tokens.")
    max_bytes: int | None = Field(None, ge=200, description="A hard limit, even on rules.")
    moment: Literal["start", "prompt", "touch", "failure", "notices"] = "start"
    retell: bool = Field(False, description="Repeat withdrawals, as the last answer was lost.")
    audience: Literal["agent", "repository"] = "agent"
    format: Literal["markdown", "json"] = "markdown"
    asks_again: bool = Field(False, description="At every prompt, so the start may be lean.")
    spent: int | None = Field(None, ge=0, description="Bytes of memory in this context so far.")
    have: Text = Field("", max_length=20_000, description="With `spent`: `ID.REVISION ...`.")
    globs_of: int | None = Field(None, description="The version whose `globs` you hold.")
    earlier: list[Annotated[Text, Field(max_length=20_000)]] = Field([], max_length=20)
    recent_path: list[Annotated[Text, Field(max_length=1000)]] = Field([], max_length=200)
    sub_agent: Text = Field("", max_length=200, description="Its id. It has its own context.")
    request: Text = Field("", max_length=32, description="An id of your choice, for `lost`.")
    lost: Text = Field("", max_length=2000, description="Requests whose answers never arrived.")
    unconfirmed: bool = Field(False, description="The model may not see this, so no receipt.")

    def caller(self) -> Caller:
        return Caller(self.agent, self.session, self.branch, self.sub_agent, self.request)

    def options(self) -> PullOptions:
        return PullOptions(
            moment=self.moment,
            paths=[path for path in self.path if path],
            task=self.task.strip(),
            budget=self.budget,
            max_bytes=self.max_bytes,
            as_of=self.as_of,
            retell=self.retell,
            for_repository=self.audience == "repository",
            asks_again=self.asks_again,
            held=None if self.spent is None else Held(frozenset(self.have.split()), self.spent),
            globs_of=self.globs_of,
            earlier=self.earlier,
            recent_paths=[path for path in self.recent_path if path],
            unconfirmed=self.unconfirmed,
            lost=self.lost.split(),
        )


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
    served = pull(member, query.caller(), query.options())
    if query.format == "json":
        response = _json(served.as_json())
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
    return _json(results.as_json())


def _json(answer: object) -> HttpResponse:
    """Several times faster than `JsonResponse`."""
    return HttpResponse(to_json(answer), content_type="application/json")
