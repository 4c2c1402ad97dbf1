import pytest
from django.db import connection

from memory_app import disk
from memory_app.capture.models import Event
from tests.api.calls import Api, said

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="It fills SQLite's disk")


@pytest.fixture
def browser(signed_in, lead):
    browser = signed_in(lead)
    browser.raise_request_exception = False
    return browser


def test_with_no_room_reads_go_on_and_uploads_are_told_why(browser, lead, with_token, monkeypatch):
    machine = with_token(lead)
    machine.raise_request_exception = False
    monkeypatch.setattr(disk, "LEAST_FREE_BYTES", float("inf"))
    refused = Api(machine).upload(said("Add a cart."))
    assert (refused.status_code, Event.objects.count()) == (507, 0)
    assert "disk is full" in refused.json()["detail"]
    assert Api(machine).get("memory").status_code == 200
    assert "disk is full" in browser.get("/health/").text
    assert browser.get("/healthz").status_code == 503


@pytest.mark.django_db(transaction=True)
def test_a_write_that_sqlite_has_no_room_for_names_the_cause(browser, project):
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")  # as many as it has now
    try:
        form = {"text": "".join(f"folder-{number}/ @lead\n" for number in range(900))}
        response = browser.post("/p/shop/settings/owners/", form)
    finally:
        connection.close()
    assert response.status_code == 507
    assert "The disk is full" in response.text
