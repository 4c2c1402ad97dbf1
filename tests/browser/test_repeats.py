"""Plain forms under a double click, a reload and Back, in a real browser."""

import time

import pytest

from memory_app.capture.models import Session
from memory_app.notes.models import Note
from memory_app.teams.models import Token
from review.actions import notes

pytestmark = pytest.mark.browser


def test_publish_clicked_twice_and_again_after_back(live_server, page_of, lead, monkeypatch):
    def slow_write(*arguments, write=notes.write):
        time.sleep(0.5)
        return write(*arguments)

    monkeypatch.setattr(notes, "write", slow_write)
    page = page_of(lead)
    page.goto(f"{live_server.url}/p/shop/notes/new/")
    page.fill("[name=statement]", "Prices are in cents.")
    publish = page.get_by_role("button", name="Publish")

    publish.evaluate("button => { button.click(); setTimeout(() => button.click(), 100); }")

    page.get_by_text("Published.").wait_for()
    page.go_back()
    page.fill("[name=statement]", "Prices are in cents.")
    publish.click()
    page.wait_for_url("**/notes/n-*/")
    assert Note.objects.count() == 1


def test_reloading_a_new_token_shows_the_same_one(live_server, page_of, lead):
    page = page_of(lead)
    page.goto(f"{live_server.url}/accounts/tokens/")
    page.fill("[name=name]", "Laptop")
    page.get_by_role("button", name="Create token").click()
    secret = page.inner_text("#secret")
    page.reload()
    assert (page.inner_text("#secret"), Token.objects.count()) == (secret, 1)


def test_back_does_not_show_an_erased_transcript(live_server, page_of, developer, with_token):
    events = [{"id": "1", "role": "human", "text": "Deploy to Zanzibar."}]
    upload = {"agent": "codex", "id": "one", "events": events}
    with_token(developer).post("/api/v1/projects/shop/sessions", upload, "application/json")
    page = page_of(developer)
    page.goto(f"{live_server.url}/p/shop/sessions/{Session.objects.get().public_id}/")
    page.get_by_text("Delete this session").click()
    page.get_by_role("button", name="Erase for good").click()
    page.get_by_text("The session is erased").wait_for()
    page.go_back()
    assert "Zanzibar" not in page.content()
