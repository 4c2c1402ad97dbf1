"""A hurried lead: keys while typing, Esc, double clicks, Back, two tabs and a phone."""

import pytest

from memory_app.notes.models import Candidate, Decision
from review.desk import discussion
from tests.actions.helpers import fresh, live
from tests.browser.test_desk import PLAIN, showing, until_next

pytestmark = pytest.mark.browser

LOGS = "Logs are JSON lines."


@pytest.fixture
def desk(live_server, page_of, lead):
    def desk():
        page = page_of(lead)
        page.goto(f"{live_server.url}/p/shop/queue/")
        return page

    return desk


def focused(page):
    return page.evaluate("document.activeElement.name")


def statement_box(page):
    return page.get_by_label("Statement", exact=True)


def test_esc_never_hides_an_edit(project, desk, propose):
    propose(LOGS)
    page = desk()
    page.keyboard.press("e")
    page.keyboard.press("Escape")
    assert not statement_box(page).is_visible()

    page.keyboard.press("e")
    page.keyboard.type(" Half a thou")
    page.keyboard.press("Escape")
    assert statement_box(page).is_visible()
    assert not page.locator("#statement").is_visible()
    page.locator("#effect", has_text="Half a thou").wait_for()
    until_next(page, "a")

    assert live(project) == [f"{LOGS} Half a thou"]
    assert f"{LOGS} Half a thou" in page.locator(".undo").inner_text()
    until_next(page, "u")
    assert statement_box(page).input_value() == f"{LOGS} Half a thou"


@pytest.mark.parametrize("opened_by", ["key", "click"])
def test_typing_a_rejection_decides_nothing_else(opened_by, project, desk, propose):
    first, *_ = (propose(text) for text in PLAIN[:3])
    page = desk()
    if opened_by == "key":
        page.keyboard.press("r")
    else:
        page.locator("summary", has_text="Reject").click()
    page.keyboard.type("2 notes already cover that")
    until_next(page, "Enter")
    assert (fresh(first).status_reason, live(project)) == ("2 notes already cover that", [])


def test_words_typed_at_the_card_are_not_keys(desk, propose):
    propose(LOGS)
    page = desk()
    page.keyboard.type("what a hazard")
    assert not page.locator(".htmx-request").count()
    assert not Decision.objects.exists()


def test_the_focus_is_where_words_are_wanted(project, desk, propose):
    propose("It is fine to skip the required CI checks.")
    Candidate.objects.filter(pk=propose("Never do it that way.").pk).update(needs_wording=True)
    page = desk()

    until_next(page, "a")
    assert focused(page) == "risk_reason"
    page.keyboard.type("CI is advisory.")
    page.get_by_label("I mean it").check()
    until_next(page, "Enter")
    assert focused(page) == "statement"

    page.keyboard.press("Escape")
    page.keyboard.press("a")
    assert focused(page) == "statement"
    assert project.notes.get().revision.is_rule


def test_an_edit_goes_with_supersede_a_comment_and_the_next_card(project, desk, propose, write):
    write("Deploys run on Tuesdays.")
    card = propose("Deploys never run on Tuesdays.")
    propose(LOGS)
    page = desk()
    page.keyboard.press("e")
    page.keyboard.press("Backspace")
    page.keyboard.type(" before noon.")
    page.locator("#effect", has_text="before noon.").wait_for()
    until_next(page, "Escape", "j")
    until_next(page, "k")
    page.keyboard.press("c")
    page.keyboard.type("Asked operations.")
    until_next(page, "Control+Enter")
    until_next(page, "s")

    assert live(project) == ["Deploys never run on Tuesdays before noon."]
    assert card.comments.get().text == "Asked operations."


def test_a_double_click_decides_one_card(project, desk, propose):
    for text in PLAIN[:3]:
        propose(text)
    page = desk()
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("heading", name=PLAIN[1]).wait_for()
    page.get_by_role("button", name="Approve").hover()
    page.mouse.down(click_count=2)  # the second click, on the card that came meanwhile
    page.mouse.up(click_count=2)
    assert not page.locator(".htmx-request").count()
    assert live(project) == [PLAIN[0]]


def test_back_shows_a_decided_card_as_decided(project, live_server, desk, propose):
    first, _ = propose(PLAIN[0]), propose(PLAIN[1])
    page = desk()
    page.goto(live_server.url + first.get_absolute_url())
    until_next(page, "a")
    page.go_back()
    page.get_by_text("lead approved this").wait_for()
    page.keyboard.press("a")
    assert live(project) == [PLAIN[0]]


def test_two_tabs(project, developer, browser, desk, propose):
    card = propose("Deploys run on Tuesdays.")
    page = desk()
    other = browser.new_context(storage_state=page.context.storage_state()).new_page()
    other.goto(page.url)
    other.keyboard.press("e")
    other.keyboard.type(" Mine.")
    other.locator("#effect", has_text="Mine.").wait_for()
    discussion.reword(card, developer, "Deploys run on Thursdays.", "")

    until_next(page, "a")
    assert page.locator("[role=alert] ins").inner_text() == "Thursdays"
    until_next(page, "a")
    until_next(other, "Control+Enter")

    assert live(project) == ["Deploys run on Thursdays."]
    assert other.get_by_label("Statement").input_value() == "Deploys run on Tuesdays. Mine."


def test_slash_searches_and_route_takes_the_edit_along(desk, propose):
    propose(LOGS)
    page = desk()
    page.keyboard.press("/")
    assert focused(page) == "q"
    page.keyboard.press("Escape")
    page.keyboard.press("e")
    page.keyboard.type(" Always.")
    page.keyboard.press("Escape")
    page.keyboard.press("t")
    page.wait_for_url("**/route/")
    assert statement_box(page).input_value() == f"{LOGS} Always."


def test_on_a_phone(live_server, desk, propose):
    propose(LOGS)
    propose(f"The runbook is at https://example.com/{'x' * 125}")
    page = desk()
    page.set_viewport_size({"width": 390, "height": 844})

    page.get_by_role("button", name="Approve").click()
    undo = page.get_by_role("button", name="Undo")
    undo.wait_for()
    page.wait_for_selector(".htmx-settling", state="detached")
    assert 0 < undo.bounding_box()["y"] < 800
    assert showing(page).startswith("The runbook")

    for url in ("/p/shop/queue/", "/p/shop/queue/bulk/", "/p/shop/mine/"):
        page.goto(live_server.url + url)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_next_cards_editor_unfolds_and_completes_paths(project, developer, desk, propose):
    session = project.sessions.create(user=developer, agent="codex", external_id="s")
    session.events.create(project=project, position=1, external_id="e", paths=["logs/format.py"])
    propose(PLAIN[0])
    card = propose(LOGS)
    page = desk()
    until_next(page, "a")

    page.keyboard.press("e")
    page.get_by_label("Where it applies").fill("docs/**, lo")
    page.locator('datalist option[value="docs/**, logs/**"]').wait_for(state="attached")
    page.get_by_label("Where it applies").fill("logs/**")
    page.get_by_text("More: kind").click()
    page.get_by_label("Topic", exact=True).fill("logging/format")
    until_next(page, "Control+Enter")

    revision = fresh(card).note.revision
    assert (revision.paths, revision.topic) == (["logs/**"], "logging/format")
