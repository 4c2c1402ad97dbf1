import pytest

from memory_app.notes.models import Note
from memory_app.transcripts.events import Event
from tests.pipeline.conftest import upload

__all__ = ["upload"]
pytestmark = pytest.mark.browser


def test_a_guard_is_back_tested_as_it_is_typed(live_server, page_of, lead, write, upload):
    upload(Event("1", "tool", "", tool="Bash", command="yarn add left-pad"), by=lead)
    page, note = page_of(lead), write("Install packages with pnpm.")
    page.goto(f"{live_server.url}{note.get_absolute_url()}route/?to=hook")
    page.get_by_label("Guard: refuses to run").fill("yarn*")
    with page.expect_popup():  # so that the form keeps what was typed
        page.get_by_role("link", name="yarn add left-pad").click()
    assert Note.objects.get().revision.guard == {}
    page.get_by_role("button", name="Route").click()
    page.wait_for_url(f"**{note.get_absolute_url()}")
    assert Note.objects.get().revision.guard == {"commands": ["yarn*"]}
