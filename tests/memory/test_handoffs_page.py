from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.notes.models import Candidate, Note
from tests.api.calls import Api

LANE = "/p/shop/handoffs/"


@pytest.fixture
def leave(mcp):
    def leave(objective):
        items = ["Add totals", "Test <b>tax</b>"]
        mcp.call("memory_handoff", objective=objective, open_items=items, branch="cart")
        return Candidate.objects.latest("pk")

    return leave


@pytest.fixture
def approve(signed_in, developer):
    def approve(card):
        form = {"version": card.version, "next": LANE}
        assert signed_in(developer).post(f"{card.get_absolute_url()}approve/", form).url == LANE
        return Note.objects.latest("pk")

    return approve


@pytest.fixture
def memory_of(with_token):
    return lambda user, branch="cart": Api(with_token(user)).get("memory", branch=branch).text


def test_a_waiting_handoff_is_in_its_authors_lane_only(leave, signed_in, developer, lead):
    card = leave("Build the cart.")
    page = signed_in(developer).get(LANE).text
    assert f"{card.get_absolute_url()}approve/" in page
    assert "Test &lt;b&gt;tax" in page
    assert "Build the cart" not in signed_in(lead).get(LANE).text
    assert "Build the cart" not in signed_in(lead).get("/p/shop/queue/").text


def test_approval_serves_it_to_me_on_its_branch_for_a_week(
    leave, approve, memory_of, developer, lead, signed_in
):
    approve(leave("Sketch the cart."))
    approve(leave("Build the cart."))
    assert "Build the cart" in memory_of(developer)
    assert "Sketch" not in memory_of(developer)
    assert "the cart" not in memory_of(developer, "main") + memory_of(lead)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert "the cart" not in memory_of(developer) + signed_in(developer).get(LANE).text


def test_items_are_ticked_off_and_opened_again(leave, approve, signed_in, developer, memory_of):
    note, browser = approve(leave("Build the cart.")), signed_in(developer)
    tick = f"{LANE}{note}/tick/"
    browser.post(tick, {"version": note.version, "done": ["Add totals"]})
    assert "Open: Test <b>tax</b>. Done: Add totals." in memory_of(developer)
    assert browser.post(tick, {"version": note.version}).status_code == 409
    note.refresh_from_db()
    assert browser.post(tick, {"version": note.version, "done": ["Invented"]}).status_code == 422
    browser.post(tick, {"version": note.version})
    assert "Done:" not in memory_of(developer)


def test_another_developer_cannot_tick_mine(leave, approve, signed_in, join):
    note, browser = approve(leave("Build the cart.")), signed_in(join("other"))
    form = {"version": note.version, "done": ["Add totals"]}
    assert browser.post(f"{LANE}{note}/tick/", form).status_code == 403
    assert "Build the cart" not in browser.get(LANE).text


def test_only_a_lead_shares_one_with_the_team(
    leave, approve, signed_in, developer, lead, viewer, memory_of
):
    note = approve(leave("Build the cart."))
    share, form = f"{LANE}{note}/share/", {"version": note.version}
    assert signed_in(developer).post(share, form).status_code == 403
    assert share in signed_in(lead).get(LANE).text
    assert signed_in(lead).post(share, form).url == LANE
    assert "Build the cart" in memory_of(viewer)


def test_an_ordinary_note_is_not_in_reach_of_the_lane(write, signed_in, lead):
    note = write("Prices are whole cents.", developer=lead)
    assert (
        signed_in(lead).post(f"{LANE}{note}/share/", {"version": note.version}).status_code == 404
    )


def test_the_lane_says_which_handoff_a_session_gets(write, signed_in, lead, memory_of):
    write("Tidy the logs.", kind="handoff")
    later = write("Build the cart.", kind="handoff", branch="main")
    assert "Tidy the logs" not in memory_of(lead, "main")
    page = signed_in(lead).get(LANE).text
    assert page.count("Not served") == 1
    assert "Not served on main" in page.partition("Tidy the logs.")[2]

    write("Rename the queue.", kind="handoff")
    shown = signed_in(lead).get(LANE).text.partition(later.revision.statement)[2]
    assert "Not served on main" in shown
    assert "Being served" not in shown


def test_ticking_the_last_item_finishes_a_handoff(leave, approve, signed_in, developer, memory_of):
    note = approve(leave("Build the cart."))
    form = {"version": note.version, "done": note.revision.handoff_items}
    page = signed_in(developer).post(f"{LANE}{note}/tick/", form, follow=True)
    assert "no longer served" in page.text
    assert "Build the cart" not in memory_of(developer)
