"""Fixtures for the tests marked `services` and `browser`."""

import os
import shutil
from pathlib import Path

import pytest

from benchmarks.services import PROGRAMS, Postgres, Product, Redis


@pytest.fixture(scope="session")
def postgres():
    """Shared by all tests. A test that kills its server makes its own `Postgres()`."""
    with Postgres() as server:
        yield server


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture
def product(tmp_path):
    """An installation on SQLite and the folder broker. Nothing runs yet."""
    # TEST_PROGRAMS is the bin folder of another environment, such as one with the wheel in it.
    programs = Path(os.environ.get("TEST_PROGRAMS", PROGRAMS))
    with Product(tmp_path / "product", programs) as product:
        yield product
        print(product.output())  # pytest shows it if the test failed


@pytest.fixture
def team_product(tmp_path, postgres, redis):
    """An installation on PostgreSQL and Redis. Nothing runs yet."""
    urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    with Product(tmp_path / "team", **urls) as product:
        yield product
        print(product.output())


@pytest.fixture(params=["product", "team_product"], ids=["sqlite", "postgres"])
def either_product(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def browser(monkeypatch):
    # Imported here because the other tests run without Playwright.
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    assert chromium, "The browser tests need chromium on PATH."
    # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab. The test fails if a script throws or the content security policy blocks something."""
    page = browser.new_page()
    page.set_default_timeout(60_000)
    faults = []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    page.on("pageerror", faults.append)
    page.on("console", note_blocked)
    yield page
    assert not faults


@pytest.fixture
def page_of(live_server, page, client):
    """page_of(user) -> the tab, signed in to `live_server`, which sees the test's database."""

    def page_of(user):
        client.force_login(user)
        cookies = [(name, morsel.value) for name, morsel in client.cookies.items()]
        page.context.add_cookies(
            [{"name": name, "value": value, "url": live_server.url} for name, value in cookies]
        )
        return page

    return page_of
