from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from review.actions import candidates, notes
from review.insights import note_lists, trend
from tests.actions.helpers import fresh
from tests.grooming.conftest import days_on
from tests.support.pages import send

PAGE = "/p/shop/insights/"
RULE = "Always use pnpm to install packages."


@pytest.fixture
def page(signed_in, lead):
    return lambda: signed_in(lead).get(PAGE)


def test_an_empty_project_is_too_early(signed_in, viewer, outsider):
    assert "too early to tell" in signed_in(viewer).get(PAGE).text
    assert signed_in(outsider).get(PAGE).status_code == 404


def test_the_opening_sentence_compares_two_periods(write, say, page, monkeypatch):
    monkeypatch.setattr(trend, "ENOUGH_SESSIONS", 2)
    with days_on(-70):
        write(RULE)
    with days_on(-35):
        say(RULE), say(RULE)
    say(RULE)
    assert "too early to tell: 1 session has been read" in page().text
    say("Logs are JSON lines.")
    text = page().text
    assert "<b>50</b> corrections that memory already covered" in text
    assert "down from 100 in the four weeks before" in text


def test_a_past_week_reads_the_same_on_every_later_day(write, say, page):
    with days_on(-40):
        write(RULE)
    for days in (-30, -27, -24):
        with days_on(days):
            say(RULE)

    def weeks():
        return [week for week in page().context["trend"].weekly if week.sessions]

    today = weeks()
    with days_on(4):
        assert weeks() == today != []


def test_the_page_says_what_cannot_be_known_without_a_model(upload, page, request):
    upload("Fix the button.")
    distill_due()
    assert "No language model read these sessions" in page().text
    request.getfixturevalue("model")
    upload("Fix the link.")
    distill_due()
    assert "No language model read 1 of these sessions" in page().text


def test_a_note_worked_until_somebody_says_it_again(project, say, page, lead, monkeypatch):
    monkeypatch.setattr(note_lists, "QUIET_SESSIONS", 1)
    say(RULE), say(RULE)
    candidates.approve(project.candidates.get(), lead)
    assert page().context["worked"] == []
    say("Logs are JSON lines.")
    assert "Said in 2 sessions before its approval, and in none of the 1 read" in page().text
    say(RULE)
    assert page().context["worked"] == []


def test_a_note_that_never_comes_up_is_archived_in_one_click(project, write, page, lead):
    with days_on(-30):
        write("Logs are JSON lines.")
        unused = write("The fax gateway needs a serial cable.", paths=["fax/**"])
        write("A jammed fax answers E42: reseat the cable.", kind="incident", paths=["modem/**"])
    assert page().context["unused"] == []
    pull(
        project.memberships.get(user=lead),
        Caller("codex", "s", "main"),
        PullOptions(paths=["web/a.ts"]),
    )
    assert [row.note for row in page().context["unused"]] == [unused]
    send(page(), "archive/")
    assert fresh(unused).status == "archived"


def test_guard_firings_are_counted(project, write, page, lead):
    note = write(RULE)
    for key, overridden in (("a", False), ("b", True)):
        project.firings.create(
            note=note,
            revision=note.revision,
            user=lead,
            key=key,
            pattern="npm install*",
            overridden=overridden,
            at=timezone.now(),
        )
    [guard] = page().context["guards"]
    assert (guard["refused"], guard["let_through"]) == (2, 1)


def test_only_proposals_count_as_accepted(project, propose, write, page, lead, developer):
    notes.suspend(write("Orders ship from Leeds."), developer, "They moved.")
    candidates.approve(Candidate.objects.get(), lead)
    assert page().context["costs"].percent_accepted is None
    candidates.approve(propose("Logs are JSON lines."), lead)
    candidates.reject(propose("Tabs are better."), lead, "Taste.")
    assert page().context["costs"].percent_accepted == 50


def test_review_minutes_leave_out_breaks_and_bulk(propose, page, lead):
    with time_machine.travel(timezone.now() - timedelta(days=1), tick=False) as clock:
        for number, seconds in enumerate([0, 60, 0, 60, 900]):
            clock.shift(seconds)
            candidates.reject(propose(f"Batch {number} is nightly."), lead, "No.")
    assert page().context["costs"].minutes == 4  # two gaps, and two sittings


def test_model_cost_is_in_money_only_with_prices(project, settings, page):
    ModelCall.objects.create(project=project, input_tokens=90_000, output_tokens=10_000)
    ModelCall.objects.create(project=None, input_tokens=5, output_tokens=5)
    assert "<b>100,000</b><span>model tokens</span>" in page().text
    settings.MEMORY_LLM_INPUT_PRICE, settings.MEMORY_LLM_OUTPUT_PRICE = Decimal(3), Decimal(15)
    assert "0.42 at your prices" in page().text


def test_the_page_costs_the_same_however_many_repeats(write, refer, say, signed_in, lead):
    def cost(names):
        for name in names:
            write(f"Always run `{name}` first.", paths=[f"{name}/**"])
            refer(f"Never delete `{name}.lock`.")
            say(f"Always run `{name}` first.", f"Never delete `{name}.lock`.", backfill=False)
        client = signed_in(lead)
        with CaptureQueriesContext(connection) as queries:
            assert f"{names[-1]}.lock" in client.get(PAGE).text
        return len(queries)

    assert cost(["alpha"]) == cost(["beta", "gamma"])
