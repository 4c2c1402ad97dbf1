"""Every route and MCP tool, with every kind of caller. tests/routes/table.py says who may."""

import re
from collections import defaultdict
from contextlib import contextmanager
from http.cookies import SimpleCookie

import pytest
from django.db import connection, transaction
from django.http import QueryDict
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from memory_app.api.app import api
from review.pages.content_fields import content_fields
from review.pages.note_form import ContentForm
from tests.api.calls import Mcp
from tests.routes import world as planted
from tests.routes.table import ANY_CALLER, ANYONE, ROWS, SIGNED_IN, TOKENS, TOOLS

# Even a refused caller leaves these: a token's last use, a message for the next page,
# and when findings were last brought up to date.
TRACES = re.compile(r'teams_token" SET "last_used_at|django_session|grooming_gathering')
RECORD = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "notes_(decision|revision|publication)"')

READERS = {
    planted.IN_TRANSCRIPT: {"author", "author's token"},
    planted.IN_HANDOFF: {"author", "author's token"},
    planted.IN_EXCERPT: {"author", "author's token", "owner", "lead"},
    planted.IN_ORGANISATION: {"outsider", "outsider's token", "admin", "admin's token"},
    planted.ELSEWHERE: {"outsider", "outsider's token"},
}
CONTENT_FIELDS = {
    *content_fields(),
    *ContentForm.base_fields,
    "lasts",
    "standing",
    "drawn_from",
} - {"statement", "reason", "version"}
ODD_VALUES = ["a\0b", "9" * 30, "-1", "²", "{[(*\\'\"%s\r\n\u202e😀", "9999-12-31T23:59-23:59"]


class Walker:
    def __init__(self, world):
        self.world, self.client = world, Client(raise_request_exception=False)

    def filled(self, value):
        if isinstance(value, dict):
            return {name: self.filled(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.filled(each) for each in value]
        return value.format(**self.world.names) if isinstance(value, str) else value

    @contextmanager
    def visit(self, caller):
        """Yields the caller's headers. Whatever they change is noted, and then rolled back."""

        savepoints = {}

        def note_write(execute, sql, *rest):
            if sql.startswith("SAVEPOINT"):
                savepoints[sql.split()[-1]] = len(self.writes)
            elif sql.startswith("ROLLBACK TO"):
                del self.writes[savepoints[sql.split()[-1]] :]
            elif sql.startswith(("INSERT", "UPDATE", "DELETE")) and not TRACES.search(sql):
                self.writes.append(sql)
            return execute(sql, *rest)

        cookies, headers = self.world.callers[caller]
        self.client.cookies, self.writes = SimpleCookie(cookies), []
        with transaction.atomic(), connection.execute_wrapper(note_write):
            yield headers
            transaction.set_rollback(True)

    def send(self, row, caller, form=(), query=()):
        path, data = self.filled(row.path), self.filled(row.data) | dict(form)
        with self.visit(caller) as headers:
            if row.takes_tokens:
                headers = headers | {"Accept": "application/json, text/event-stream"}
            if row.method == "GET":
                return self.client.get(path, data | dict(query), headers=headers)
            options = {"content_type": "application/json"} if row.takes_tokens else {}
            return self.client.post(
                path, data, headers=headers, query_params=dict(query), **options
            )

    def call(self, tool, caller, **arguments):
        with self.visit(caller) as headers:
            arguments = self.filled(TOOLS[tool][1]) | {"project": "shop"} | arguments
            return Mcp(self.client, **headers).send("tools/call", name=tool, arguments=arguments)


@pytest.fixture
def walker(project, join, write, propose):
    return Walker(planted.build(project, join, write, propose))


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


def fault_in(row, caller, response):
    status = response.status_code
    to_sign_in = response.get("Location", "").startswith("/accounts/login/?next=")
    if caller in row.allowed:
        worked = status == row.then if row.then else status < 400 and not to_sign_in
        return not worked
    if caller not in (TOKENS if row.takes_tokens else SIGNED_IN):
        return not (to_sign_in or status == 401 or (status == 404 and not row.allowed))
    stranger = caller.startswith(("outsider", "removed", "admin", "other"))
    if stranger and row.path.startswith(("/p/", "/api/")):
        return status != 404
    return status not in (403, 404)


def overheard(caller, response):
    text = response.content.decode(errors="replace")
    return [word for word, readers in READERS.items() if word in text and caller not in readers]


def test_every_route_and_tool_is_in_the_table(walker):
    walked = {resolve(walker.filled(row.path)).route for row in ROWS}
    assert set(routes(get_resolver().url_patterns)) - walked == set()
    operations = {
        f"{method.upper()} {path}"
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert operations - set(map(str, ROWS)) == set()
    mcp = Mcp(walker.client, **walker.world.callers["lead's token"][1])
    assert {tool["name"] for tool in mcp.result("tools/list")["tools"]} == set(TOOLS)


@pytest.mark.sweep
def test_each_route_admits_those_in_the_table_and_nobody_else(walker):
    faults = defaultdict(list)
    for row in ROWS:
        for caller in sorted(TOKENS | {"nobody", "lead"} if row.takes_tokens else ANYONE):
            response = walker.send(row, caller)
            if fault_in(row, caller, response):
                faults[str(row)].append(f"{caller} got {response.status_code}")
            if caller not in row.allowed and walker.writes:
                faults[str(row)].append(f"{caller} ran {walker.writes[0][:60]}")
            if (row.takes_tokens or row.method == "GET") and any(map(RECORD.match, walker.writes)):
                faults[str(row)].append(f"{caller} decided something")
            for word in overheard(caller, response):
                faults[str(row)].append(f"{caller} read {word}")
    assert not faults, "\n".join(f"{row}: {', '.join(each)}" for row, each in faults.items())


def test_each_tool_admits_those_in_the_table_and_decides_nothing(walker):
    for tool, (allowed, _) in TOOLS.items():
        for caller in sorted(ANY_CALLER - SIGNED_IN | {"lead"}):
            response = walker.call(tool, caller)
            assert response.status_code == (200 if caller in TOKENS else 401), (tool, caller)
            worked = caller in TOKENS and not response.json()["result"].get("isError")
            assert worked == (caller in allowed), (tool, caller, response.text)
            assert worked or not walker.writes, (tool, caller)
            assert not any(map(RECORD.match, walker.writes)), (tool, caller)
            assert not overheard(caller, response), (tool, caller)


@pytest.mark.sweep
def test_the_planted_words_do_reach_their_readers(walker):
    def read_by(caller):
        pages = (walker.send(row, caller) for row in ROWS if row.method == "GET")
        text = "".join(page.content.decode(errors="replace") for page in pages)
        return {word for word in READERS if word in text}

    everything = {planted.IN_TRANSCRIPT, planted.IN_EXCERPT, planted.IN_HANDOFF}
    assert read_by("author") == everything
    assert read_by("lead") == {planted.IN_EXCERPT}
    project = walker.world.names["project"]
    project.leads_read_transcripts = True
    project.save()
    assert read_by("lead") == everything
    assert read_by("owner") == {planted.IN_EXCERPT}


@pytest.fixture
def asked_for(monkeypatch):
    """The names that views look up in a query or a form."""
    names = set()

    def spying_on(original):
        def spy(self, name, *rest, **options):
            names.add(name)
            return original(self, name, *rest, **options)

        return spy

    for method in ("__getitem__", "getlist"):
        monkeypatch.setattr(QueryDict, method, spying_on(getattr(QueryDict, method)))
    return names


@pytest.mark.sweep
def test_no_odd_value_in_a_query_or_form_is_a_server_error(walker, asked_for):
    faults, tried = set(), set()
    for row in ROWS:
        if not row.allowed:
            continue
        caller = min(row.allowed, key=lambda name: (not name.startswith("lead"), name))
        asked_for.clear()
        walker.send(row, caller)
        # Verbs that share a view share its fields, and several views share the content form.
        view = getattr(resolve(walker.filled(row.path)).func, "__code__", row.path)
        for name in sorted((asked_for | set(row.data)) - {"csrfmiddlewaretoken"}):
            where = row.path if name in row.data else view
            shared = row.method == "POST" and name in CONTENT_FIELDS
            key = row.method, name, None if shared else where
            for value in () if key in tried else ODD_VALUES:
                odd = {name: value}
                if walker.send(row, caller, odd, odd).status_code >= 500:
                    faults.add(f"{row}: {name}={value!r}")
            tried.add(key)
    assert tried
    assert not faults, "\n".join(sorted(faults))
