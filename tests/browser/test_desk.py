import pytest

from memory_app.notes.models import Candidate, Decision
from tests.actions.helpers import fresh, live

pytestmark = pytest.mark.browser

PLAIN = [
    "Money is held in integer cents.",
    "Logs are JSON lines.",
    "Timestamps are stored in UTC.",
    "Feature flags live in the config service.",
    "Images are resized by the thumbnail worker.",
    "Translations are edited through Weblate.",
    "Search is backed by Meilisearch.",
    "Invoices are numbered without gaps.",
    "Webhooks are retried with jitter.",
    "The warehouse feed arrives over SFTP.",
    "Receipts are rendered from MJML templates.",
    "Coupons are case-insensitive.",
    "Postcodes are validated by the address service.",
]


def showing(page):
    return page.locator("#statement").inner_text()


def until_next(page, *keys):
    """Press keys, and wait for the desk that they bring."""
    page.evaluate("document.getElementById('desk').dataset.old = 'yes'")
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("#desk:not([data-old]):not(.htmx-settling) [data-focus]")
    page.wait_for_selector(".htmx-request:not([data-background])", state="detached")


def test_twenty_mixed_cards_by_keyboard_alone(live_server, page_of, project, lead, propose, write):
    write("Use pnpm to install packages.")
    write("Tests need Redis running.")
    for statement in PLAIN:
        propose(statement)
    propose("Never use pnpm to install packages.")
    propose("tests need redis running")
    Candidate.objects.filter(pk=propose("Switch to that.").pk).update(needs_wording=True)
    propose("Rename the helper now.")
    propose("Orders ship from Leeds.")
    propose("Tabs are better.")
    propose("It is fine to skip the required CI checks.")
    page = page_of(lead)
    page.goto(f"{live_server.url}/inbox/")
    loads = []
    page.on("load", loads.append)

    for statement in PLAIN:
        assert showing(page) == statement
        until_next(page, "a")
    until_next(page, "u")
    assert showing(page) == PLAIN[-1]
    until_next(page, "a")
    until_next(page, "s")
    until_next(page, "m")
    page.keyboard.press("Control+a")  # it needs wording, so the cursor is in its statement
    page.keyboard.type("Exports are written as Parquet.")
    until_next(page, "Control+Enter")
    until_next(page, "r", "1", "Enter")
    page.keyboard.press("e")
    page.keyboard.type(" Returns go there too.")
    until_next(page, "Control+Enter")
    until_next(page, "z")
    page.keyboard.press("r")
    page.keyboard.type("Checks are required.")
    until_next(page, "Enter")

    assert page.get_by_role("heading", name="All clear").is_visible()
    assert loads == []
    assert set(live(project)) == {
        *PLAIN,
        "Never use pnpm to install packages.",
        "Tests need Redis running.",
        "Exports are written as Parquet.",
        "Orders ship from Leeds. Returns go there too.",
    }
    rejected = Candidate.objects.filter(status="rejected").order_by("id")
    assert [card.status_reason for card in rejected] == [
        "Only about that task",
        "Checks are required.",
    ]


def test_keys_help_focus_and_the_back_button(live_server, page_of, lead, propose):
    first, second = propose(PLAIN[0]), propose(PLAIN[1])
    page = page_of(lead)
    page.goto(live_server.url + first.get_absolute_url())

    page.keyboard.press("?")
    assert "Supersede" in page.locator("#keys").inner_text()
    page.keyboard.press("a")  # nothing is decided behind the dialog
    page.keyboard.press("Escape")
    until_next(page, "j")

    assert page.url == live_server.url + second.get_absolute_url()
    assert page.evaluate("document.activeElement.matches('article')")
    page.go_back()
    page.get_by_role("heading", name=PLAIN[0]).wait_for()
    assert not Decision.objects.exists()


def test_a_lost_connection_or_sign_in_is_shown_and_loses_nothing(
    live_server, page_of, lead, propose
):
    card, page = propose(PLAIN[0]), page_of(lead)
    page.goto(live_server.url + card.get_absolute_url())
    page.keyboard.press("e")
    page.keyboard.type(" Always.")

    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    page.get_by_text("The server did not answer").wait_for()
    page.context.set_offline(False)

    page.context.clear_cookies(name="sessionid")
    page.keyboard.press("Control+Enter")
    page.get_by_text("Your sign-in has expired").wait_for()

    page_of(lead)
    until_next(page, "Control+Enter")
    assert fresh(card).note.revision.statement == f"{PLAIN[0]} Always."


def test_every_decision_works_without_script(
    live_server, browser, page_of, project, lead, propose, write
):
    note = write("Use pnpm to install packages.")
    for text in (
        PLAIN[0],
        PLAIN[1],
        "use pnpm to install packages",
        f"Never u{note.revision.statement[1:]}",
        PLAIN[2],
    ):
        propose(text)
    signed_in = page_of(lead).context.storage_state()
    page = browser.new_context(java_script_enabled=False, storage_state=signed_in).new_page()
    page.goto(f"{live_server.url}/p/shop/queue/")

    def click(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).first.click()

    click("Approve")
    page.locator("summary", has_text="Reject").click()
    click("Too vague")
    click("Merge into this note")
    click("Supersede this note")
    click("Snooze a day")
    click("Undo")
    page.goto(live_server.url + fresh(note).successor.get_absolute_url())
    for name in ("Confirm as still true", "Pin", "Promote to rule", "Archive", "Restore"):
        click(name)

    made = list(project.decisions.order_by("id").values_list("action", flat=True))
    assert made == [
        *["write", "approve", "reject", "merge", "supersede", "snooze", "undo"],
        *["confirm", "pin", "promote", "archive", "restore"],
    ]
