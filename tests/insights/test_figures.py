from datetime import timedelta
from decimal import Decimal

import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.pipeline.models import ModelCall
from review.actions import candidates, notes
from review.grooming.size import memory_size
from review.insights.figures import Figures
from tests.grooming.conftest import days_on

PAGE = "/p/shop/insights/"


def test_an_empty_project_says_so(signed_in, viewer, outsider):
    assert "Nobody has had to repeat themselves." in signed_in(viewer).get(PAGE).text
    assert signed_in(outsider).get(PAGE).status_code == 404


def test_acceptance_counts_decided_cards_by_kind_and_distiller(project, propose, lead):
    candidates.approve(propose("Logs are JSON lines.", kind="fact"), lead)
    candidates.reject(propose("Tabs are better.", kind="fact"), lead, "Acceptance.")
    candidates.approve(propose("Money is held in cents.", kind="invariant"), lead)
    propose("Orders ship from Leeds.", kind="fact")
    Candidate.objects.filter(kind="invariant").update(source="distilled", distiller="local")
    figures = Figures(project)
    parts = figures.acceptance_by_kind + figures.acceptance_by_distiller
    rates = {part.label: part.percent for part in parts}
    assert rates == {"Fact": 50, "Invariant": 100, "Proposed": 50, "Local distiller": 100}


def test_queue_age(project, propose):
    for days in (0, 2, 2.5, 40):
        with days_on(-days):
            propose(f"Batch {days} is nightly.")
    assert [part.count for part in Figures(project).queue_ages] == [1, 2, 0, 0, 1]


def test_time_per_decision_leaves_out_breaks_bulk_and_other_people(project, propose, lead, join):
    other = join("other", "lead")
    with time_machine.travel(timezone.now() - timedelta(days=1), tick=False) as clock:
        for seconds, actor in [
            (0, lead),
            (2, other),
            (8, lead),
            (0, lead),
            (20, lead),
            (900, lead),
        ]:
            clock.shift(seconds)
            candidates.reject(propose("Tabs are better."), actor, "Acceptance.")
    assert Figures(project).seconds_per_decision == 15


def test_memory_size_follows_the_publications(project, write, lead):
    with days_on(-17):
        write("Logs are JSON lines.")
        small = memory_size(project)
    with days_on(-10):
        note = write("Orders ship from Leeds.")
        large = memory_size(project)
    notes.archive(note, lead)
    assert large > small
    assert Figures(project).sizes[-4:] == [0, small, large, small]


def test_model_cost_is_in_money_only_with_prices(project, propose, lead, settings, signed_in):
    for statement in ("Logs are JSON lines.", "Orders ship from Leeds."):
        candidates.approve(propose(statement), lead)
    Candidate.objects.update(source="distilled", distiller="llm")
    ModelCall.objects.create(project=project, input_tokens=90_000, output_tokens=10_000)
    ModelCall.objects.create(project=None, input_tokens=5, output_tokens=5)
    assert (Figures(project).cost.tokens_each, Figures(project).cost.money) == (50_000, None)
    settings.MEMORY_LLM_INPUT_PRICE, settings.MEMORY_LLM_OUTPUT_PRICE = Decimal(3), Decimal(15)
    assert "<b>0.210</b> at your prices" in signed_in(lead).get(PAGE).text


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

    assert cost(["alpha"]) == cost(["beta", "gamma", "delta"])
