"""An old version of the memory file reads the same whatever happens later."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.notes.marks import mark
from memory_app.recall.catalogue import reset_caches
from memory_app.recall.models import Conflict
from memory_app.teams.models import Project
from review.actions import notes
from tests.actions.helpers import fresh

RULES = ["Prices are in cents.", "Logs are JSON lines.", "Dates are in UTC.", "Ids are opaque."]


@pytest.fixture
def browser(signed_in, lead):
    return signed_in(lead)


@pytest.fixture
def file(browser):
    def file(**query):
        reset_caches()  # as another process would read it
        return browser.get("/p/shop/memory/", query).context["memory"].text

    return file


@pytest.fixture
def four(write):
    reason = "Otherwise the nightly reports and the invoices disagree. " * 3
    return [write(rule, topic=f"data/{n}", reason=reason) for n, rule in enumerate(RULES)]


def test_later_decisions_and_marks_do_not_reorder_it(file, four, lead):
    mark(four[1], helped=30)
    notes.edit(four[2], lead, {"applies_when": ["dates"]})
    served = file()
    assert served.index(RULES[1]) < served.index(RULES[3])

    notes.confirm(four[0], lead)
    mark(four[1], flagged=9)
    notes.confirm(four[3], lead)

    assert file(version=5) == served != file()


def test_later_settings_do_not_cut_it(file, four, browser, write, with_token, lead):
    write("Refunds are async.", branch="main")
    served, then = file(), timezone.now()
    changes = browser.get("/p/shop/memory/diff/", {"to": 4}).context["lines"]

    Project.objects.update(budget=300, default_branch="trunk")

    assert file(version=5) == served != file()
    write("Queues are durable.")
    assert file(version=5) == served
    assert browser.get("/p/shop/memory/diff/", {"to": 4}).context["lines"] == changes
    query = {"as_of": then.isoformat(), "branch": "main"}
    assert with_token(lead).get("/api/v1/projects/shop/memory", query).text == served


def test_it_keeps_the_conflicts_and_unexpired_notes_of_its_day(file, four, project, write):
    Conflict.objects.create(project=project, revision=four[0].revision, other=four[1].revision)
    write("Staging is down.", kind="workaround")
    served = file()
    assert RULES[0] not in served

    Conflict.objects.all().delete()
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert file(version=5) == served != file()


def test_a_pin_shows_among_a_versions_changes(browser, write, lead):
    notes.pin(write(RULES[0]), lead)
    page = browser.get("/p/shop/memory/diff/", {"to": 2}).text
    assert "<ins>pinned</ins>" in page


def test_saving_an_untouched_note_makes_no_version(browser, write, project):
    note = write(RULES[0])
    form = {"version": note.version, "statement": RULES[0]}
    page = browser.post(f"{note.get_absolute_url()}edit/", form, follow=True).text
    assert "Nothing changed" in page
    assert (fresh(project).version, project.decisions.count()) == (1, 1)


@pytest.mark.parametrize(
    ("verb", "form", "said"),
    [
        ("restore", {"expires_at": "2099-01-02T03:04"}, "now ends on 2099-01-02 03:04."),
        ("restore", {}, "now has no expiry."),
        ("confirm", {}, "now has no expiry."),
    ],
)
def test_an_expired_note_is_restored_with_a_new_end(browser, file, write, verb, form, said):
    note = write(RULES[0], expires_at=timezone.now() + timedelta(hours=1))
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        page = browser.get(note.get_absolute_url()).text
        assert "Its new end" in page
        assert "Confirm as still true" not in page
        address = f"{note.get_absolute_url()}{verb}/"
        assert said in browser.post(address, form | {"version": note.version}, follow=True).text
        assert RULES[0] in file()
