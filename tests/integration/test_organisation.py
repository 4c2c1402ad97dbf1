import pytest

from benchmarks.services import wait_for
from tests.integration.browser import lead_of

pytestmark = pytest.mark.services
LESSON = "Store every timestamp in UTC."


def test_the_worker_proposes_a_common_lesson_and_a_later_project_gets_it(product):
    product.environment["MEMORY_IDLE_SECONDS"] = "2"
    ada = lead_of(product, "shop")
    product.sql("UPDATE teams_user SET is_superuser = TRUE")
    product.worker()
    product.beat()
    ada.submit("/organisation/", to="/organisation/keepers/")
    for slug in ("api", "web"):
        ada.submit("/projects/new/", slug=slug)
    for slug in ("api", "web", "shop"):
        ada.submit(f"/p/{slug}/notes/new/", statement=LESSON)

    [[card]] = wait_for(lambda: product.sql("SELECT public_id FROM notes_candidate"), "the card")
    page = f"/p/organisation/candidates/{card}/"
    ada.submit(page, to=f"{page}approve/")

    ada.submit("/projects/new/", slug="later")
    assert LESSON in ada.open("/p/later/memory/").text
