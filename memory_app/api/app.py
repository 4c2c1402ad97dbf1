"""The HTTP API. Every error is JSON with a `detail` that names the cause."""

from typing import Any

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.parser import Parser

from memory_app.api import (
    candidates,
    checks,
    errors,
    guards,
    importing,
    me,
    recall,
    sessions,
    sources,
)
from memory_app.api.auth import BearerToken
from memory_app.api.limits import read_json


class LimitedParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return read_json(request)


api = NinjaAPI(
    title="Team Memory",
    version="1",
    description='A token reads and proposes; it never decides. Errors are `{"detail": "..."}`.',
    auth=BearerToken(),
    parser=LimitedParser(),
    urls_namespace="api",
)
api.add_router("/", me.router)
api.add_router("/projects/{slug}/", sessions.router)
api.add_router("/projects/{slug}/", candidates.router)
api.add_router("/projects/{slug}/", recall.router)
api.add_router("/projects/{slug}/", checks.router)
api.add_router("/projects/{slug}/", guards.router)
api.add_router("/projects/{slug}/", sources.router)
api.add_router("/projects/{slug}/", importing.router)

for refusal in errors.REFUSALS:
    api.add_exception_handler(refusal, errors.refuse)  # type: ignore[arg-type]
