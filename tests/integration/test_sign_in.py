"""Signing in to a running server through an OpenID Connect provider."""

import html
import re
import threading

import pytest

from tests.accounts.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.integration.browser import Browser, lead_of

pytestmark = pytest.mark.services


@pytest.fixture
def provider(product):
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01]).start()
        product.environment |= {
            "MEMORY_OIDC_ISSUER": provider.url,
            "MEMORY_OIDC_CLIENT_ID": CLIENT_ID,
            "MEMORY_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }
        yield provider
        provider.shutdown()


def through_provider(browser, page, **fields):
    onward = browser.submit(page, to="/accounts/oidc/", **fields).headers["Refresh"]
    return browser.open(onward.partition("url=")[2])


def test_an_invited_person_joins_and_returns_without_a_password(product, provider):
    ada, ann = lead_of(product, "shop"), Browser(product)
    made = ada.submit("/invite/", invitee="Ann", role="developer", projects="shop")
    link = html.unescape(re.search(r'id="secret">(.+?)<', made.text)[1])

    back = through_provider(ann, link, next=link.removeprefix(product.url))

    assert (back.url, ann.open("/p/shop/notes/").status_code) == (link, 404)
    assert "Welcome to shop." in ann.submit(link).text
    through_provider(tomorrow := Browser(product), "/accounts/login/")
    assert (tomorrow.username, tomorrow.open("/p/shop/notes/").status_code) == ("ann", 200)

    provider.claims = {"sub": "8", "preferred_username": "ada"}
    through_provider(namesake := Browser(product), "/accounts/login/")
    assert namesake.username not in ("ada", None)
    assert namesake.open("/p/shop/notes/").status_code == 404
