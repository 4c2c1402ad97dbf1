"""Undo and roll back say what they cannot restore, and what other projects will notice."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.teams.models import Project
from review.actions import notes, sharing
from review.actions.drafting import Answers
from tests.actions.helpers import fresh, live

CENTS, MINOR = "Money is held in cents.", "Money is held in minor units."
FROM_A_PAGE = {"form_id": "drawn"}


@pytest.fixture
def browser(signed_in, lead):
    return signed_in(lead)


@pytest.fixture
def web(join, lead):
    project = Project.objects.create(slug="web")
    join("lead", "lead", project)
    return project


@pytest.fixture
def shared(write, web, lead):
    note = write(CENTS)
    sharing.share(note, [web], lead)
    return note


def preview(browser, project, version):
    return browser.get(f"/p/{project}/log/roll-back/{version}/").text


def roll_back(browser, project, version, **fields):
    form = {"version": fresh(project).version, "reason": "A bad week.", **fields}
    return browser.post(f"/p/{project}/log/roll-back/{version}/", form, follow=True)


def undo(browser, decision, **fields):
    address = f"/p/{decision.project}/log/{decision.public_id}/undo/"
    return browser.post(address, FROM_A_PAGE | fields, follow=True)


def test_a_project_rolls_back_to_the_shared_wording_that_it_had(
    browser, shared, project, web, lead
):
    notes.edit(shared, lead, {"statement": MINOR})
    assert "Rolled back to version 1." in roll_back(browser, web, 1).text
    assert (live(web), live(project)) == ([CENTS], [MINOR])


def test_a_shared_note_that_is_archived_at_home_is_named(browser, shared, web, lead):
    notes.archive(shared, lead)
    why = "It belongs to shop, where it is archived."
    before = preview(browser, web, 1)
    assert why in before
    assert "would come back" not in before
    after = roll_back(browser, web, 1)
    assert (after.status_code, why in after.text, "Rolled back" in after.text) == (409, True, False)


def test_an_expired_note_is_named_before_and_after(browser, project, lead, write):
    brief, lasting = write("Staging is down.", kind="workaround"), write(CENTS)
    archivings = [notes.archive(note, lead) for note in (brief, lasting)]
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        before = preview(browser, project, 2)
        assert "It expired on" in before
        assert "and 1 would come back" in before
        after = roll_back(browser, project, 2).text
        assert "Rolled back to version 2, except for 1 note." in after
        assert f"{brief} (“Staging is down.”) is not restored. It expired on" in after
        assert live(project) == [CENTS]

        assert "It expired on" in undo(browser, archivings[0]).text
        assert "Undone, except for 1 note." in undo(browser, archivings[0], confirmed="yes").text


def test_rolling_back_shows_first_that_another_project_loses_a_note(browser, shared, project, web):
    assert "It leaves web too." in preview(browser, project, 0)
    assert "It leaves web too." in roll_back(browser, project, 0).text
    assert live(web) == []


def test_an_undo_that_reaches_another_project_asks_first(browser, shared, web):
    writing = shared.decisions.get(action="write")
    assert "It leaves web too." in undo(browser, writing).text
    assert live(web) == [CENTS]
    undo(browser, writing, confirmed="yes")
    assert live(web) == []


def test_an_ordinary_undo_asks_nothing(browser, project, write):
    assert "Undone." in undo(browser, write(CENTS).decisions.get()).text
    assert live(project) == []


def test_a_note_that_was_archived_as_wrong_is_left_out_by_default(browser, project, lead, write):
    wrong, right = write("Money is held in floats."), write("Logs are JSON lines.")
    notes.archive(wrong, lead, "It lost us cents.", wrong=True)
    notes.archive(right, lead)

    before = preview(browser, project, 2)

    assert "lead took it out as wrong. It lost us cents." in before
    assert f'name="leave_out" value="{wrong}" checked' in before
    assert f'name="leave_out" value="{right}">' in before
    roll_back(browser, project, 2, leave_out=str(wrong))
    assert live(project) == ["Logs are JSON lines."]


def test_undo_asks_for_the_reason_that_a_high_risk_rule_takes(browser, project, lead, write):
    rule = write("It is fine to skip the required CI checks.", answers=Answers("confirm", "Meant."))
    archiving = notes.archive(rule, lead)
    assert "This brings back a high-risk rule" in undo(browser, archiving).text
    assert undo(browser, archiving, confirmed="yes").status_code == 409
    undo(browser, archiving, confirmed="yes", risk="confirm", risk_reason="A slip.")
    assert len(live(project)) == 1


def test_the_undo_key_passes_over_a_decision_that_a_colleague_has_built_on(browser, write, join):
    earlier, later = write(CENTS), write("Logs are JSON lines.")
    notes.pin(later, join("colleague", "lead"))
    page = browser.get("/p/shop/queue/").text
    assert f"/log/{earlier.decisions.get().public_id}/undo/" in page


def test_the_log_offers_no_undo_for_another_projects_decision(browser, shared):
    assert "/undo/" in browser.get("/p/shop/log/").text
    assert "/undo/" not in browser.get("/p/web/log/").text
