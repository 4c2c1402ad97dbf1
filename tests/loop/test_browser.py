"""From the link that `serve` prints to a pulled note, with nothing but a browser."""

import re

import pytest

from benchmarks.services import wait_for
from tests.loop.story import PASSWORD, write_transcripts

pytestmark = pytest.mark.browser


def become_admin(page, serve):
    printed = wait_for(lambda: re.search(r"^  (http\S+)$", serve.output(), re.MULTILINE), "a link")
    page.goto(printed[1])
    page.get_by_label("Username").fill("ada")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    page.get_by_role("link", name="Not now").click()  # the offer to set up a model
    return printed[1]


def test_the_first_admin_goes_through_the_whole_loop(product, page, tmp_path):
    product.environment["MEMORY_IDLE_SECONDS"] = "2"
    link = become_admin(page, product.serve())
    assert page.request.get(link).status == 404

    page.get_by_label("Name").fill("shop")
    page.get_by_role("button", name="Create project").click()
    page.locator("summary", has_text="Account").click()
    page.get_by_role("link", name="Tokens", exact=True).click()
    page.get_by_label("Name").fill("Laptop")
    page.get_by_role("button", name="Create token").click()
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}

    def api(route):
        return page.request.get(f"{product.url}/api/v1/projects/shop/{route}", headers=headers)

    page.get_by_role("link", name="Sessions", exact=True).click()
    files = sorted(write_transcripts(tmp_path / "transcripts").iterdir())
    page.get_by_label("Transcript files").set_input_files(files)
    page.get_by_role("button", name="Upload").click()
    wait_for(lambda: len(api("candidates").json()["items"]) == 3, "the worker")

    page.goto(f"{product.url}/p/shop/queue/")
    statement = page.locator("#statement").inner_text()
    assert statement not in api("memory").text()
    page.keyboard.press("a")
    page.locator("#statement").filter(has_not_text=statement).wait_for()
    assert statement in api("memory").text()

    page.get_by_role("link", name="Memory", exact=True).click()
    page.get_by_role("link", name=statement).click()
    page.get_by_role("button", name="Archive", exact=True).click()
    page.get_by_role("button", name="Restore").wait_for()
    assert statement not in api("memory").text()


def test_the_demo_gives_the_first_admin_a_card_to_decide(product, page):
    become_admin(page, product.serve("--demo"))
    assert page.locator("#statement").inner_text()
    assert page.get_by_role("button", name="Approve").is_visible()
