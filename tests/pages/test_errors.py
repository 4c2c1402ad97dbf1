"""The error pages, and the content security policy that every page carries."""

import re

import pytest
from django.test import Client

pytestmark = pytest.mark.django_db


def message(response):
    return re.search(r'class="empty">.*?<p>(.*?)</p>', response.text, re.DOTALL)[1]


def test_a_stale_form_is_explained():
    response = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert (response.status_code, "out of date" in message(response)) == (403, True)


def test_an_unknown_host_names_the_setting(client):
    response = client.get("/accounts/login/", headers={"Host": "memory.example.com"})
    assert (response.status_code, "MEMORY_PUBLIC_URL" in message(response)) == (400, True)


def test_a_crash_shows_no_details(monkeypatch):
    monkeypatch.setattr("memory_app.teams.invitations.find_invitation", lambda key: 1 / 0)
    response = Client(raise_request_exception=False).get("/accounts/join/x/")
    assert (response.status_code, "in its log" in message(response)) == (500, True)
    assert "ZeroDivision" not in response.text


@pytest.mark.parametrize("path", ["/accounts/login/", "/api/v1/docs", "/nowhere/"])
def test_pages_run_only_our_own_files(client, path):
    response = client.get(path)
    policy = response["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|http|\*", policy)
    assert not re.search(r'(src|href)="(https?:)?//', response.text)


@pytest.mark.browser
def test_the_api_docs_work_under_the_policy(live_server, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(live_server.url + "/api/v1/docs")
    page.locator('[data-path="/api/v1/me"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table").get_by_text("401").first.wait_for()
    assert all(url.startswith((live_server.url, "data:")) for url in fetched)
