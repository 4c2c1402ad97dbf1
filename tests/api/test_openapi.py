"""Requests made from our own OpenAPI document, valid and not, sent in-process."""

import pytest
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from memory_app.api.app import api
from memory_app.teams.tokens import create_token

schemathesis = pytest.importorskip("schemathesis")
openapi_checks = pytest.importorskip("schemathesis.specs.openapi.checks")

CHECKS = [schemathesis.checks.not_a_server_error, openapi_checks.response_schema_conformance]
OPERATIONS = [
    (method.upper(), path)
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in methods
]


@pytest.fixture
def schema(db):
    """As with Django's test client, a request must not close the test's connection."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.sweep
@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_request_is_a_server_error_or_answered_off_the_schema(
    schema, method, path, developer, write
):
    write("Use pnpm, never npm, in this repository.")
    headers = {"Authorization": f"Bearer {create_token(developer)}"}
    operation, statuses = schema[path][method], set()
    ours = {"path_parameters": {"slug": "shop"}} if "{slug}" in path else {}
    cases = [operation.as_strategy(mode, **ours) for mode in schemathesis.GenerationMode]

    @settings(
        max_examples=15,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(cases))
    def send(case):
        statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

    send()
    assert statuses & {200, 422}, "No request got past the door."


def test_the_documentation_page_opens_without_a_token(client, db):
    assert "swagger-ui" in client.get("/api/v1/docs").text
