from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.sessions import leases
from memory_app.pipeline.sessions.distilling import distill_due
from review.actions.candidates import approve, reject
from tests.agents.mock_model import Reply
from tests.distill.llm.helpers import RULE, answer, proposal, related

RELATIONS = {"update": "refines", "supersede": "contradicts", "retire": "withdraws"}
FOUND = answer(proposal(event=1))


@pytest.fixture
def admin(signed_in, lead):
    lead.is_superuser = True
    lead.save()
    return signed_in(lead)


def test_each_call_is_on_the_ledger(model, upload, project):
    model.script(FOUND)
    upload(RULE)
    distill_due()
    assert Candidate.objects.get().distiller == "llm"
    call = ModelCall.objects.get()
    assert (call.project, call.purpose, call.input_tokens) == (project, "distill", 120)


def test_at_the_cap_sessions_wait_for_the_next_day(model, upload, settings):
    settings.MEMORY_LLM_DAILY_TOKENS = 100
    upload("Fix the button.")
    upload(RULE)
    distill_due()
    assert leases.progress(leases.unfinished().get()) == "Waiting for the token cap"
    assert (len(model.requests), leases.failing().count()) == (1, 0)
    model.script(FOUND)
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        distill_due()
    assert Candidate.objects.count() == 1


@pytest.mark.parametrize("status", [401, 429, 503])
def test_an_outage_of_any_length_loses_no_session(model, upload, status):
    upload(RULE)
    with time_machine.travel(timezone.now()) as clock:
        for _ in range(leases.MOST_ATTEMPTS + 2):
            model.script(Reply("No.", status=status))
            distill_due()
            assert str(status) in leases.failing().get().error
            clock.shift(leases.LONGEST_WAIT)
        model.script(FOUND)
        distill_due()
    assert Candidate.objects.count() == 1


def test_the_wait_that_the_provider_asks_for_is_kept(model, upload):
    upload(RULE)
    model.script(Reply("Slow down.", status=429, headers={"Retry-After": "900"}))
    distill_due()
    assert leases.failing().get().not_before > timezone.now() + timedelta(seconds=800)


def test_wrong_settings_are_named_on_the_session(upload, monkeypatch):
    monkeypatch.setenv("MEMORY_LLM_BACKEND", "oracle")
    upload(RULE)
    distill_due()
    assert "MEMORY_LLM_BACKEND" in leases.failing().get().error


def test_a_chunk_that_the_model_refuses_goes_to_the_local_distiller(model, upload):
    model.script(Reply("", stop="content_filter"))
    upload("Always use pnpm in this repo, never npm.")
    distill_due()
    assert Candidate.objects.get().distiller == "local"


def test_the_model_is_shown_near_notes_and_rejections_but_nobodys_private_note(
    model, upload, write, propose, lead
):
    write("Use npm here.")
    write("Use npm with my own registry.", developer=lead)
    reject(propose("Use pnpm here on Fridays."), lead, "A joke.")
    upload(RULE)
    distill_due()
    shown = model.requests[0].text
    assert ("Use npm here." in shown, "A joke." in shown, "my own" in shown) == (True, True, False)


@pytest.mark.parametrize(
    ("operation", "becomes"),
    [("update", "active"), ("supersede", "superseded"), ("retire", "archived")],
)
def test_the_model_can_propose_a_change_to_a_note(model, upload, write, lead, operation, becomes):
    note = write("Use npm here.")
    model.script(answer(proposal(event=1, related=related(RELATIONS[operation]))))
    upload(RULE)
    distill_due()
    card = Candidate.objects.get()
    assert (card.operation, card.target_note, card.hint) == (operation, note, "")
    approve(card, lead)
    note.refresh_from_db()
    assert note.status == becomes


def test_an_admin_tests_the_model_and_sees_the_call(model, admin):
    model.script(answer(proposal(event=3, quote="Never use npm in this repo")))
    page = admin.post("/distiller/test/", follow=True).text
    assert "The model found the test rule" in page
    assert "<b>150</b>" in admin.get("/distiller/").text


def test_the_test_says_why_it_cannot_run(admin):
    assert "No model is configured" in admin.post("/distiller/test/", follow=True).text


def test_the_distiller_page_is_for_admins(signed_in, lead):
    client = signed_in(lead)
    assert client.get("/distiller/").status_code == 403
    assert client.post("/distiller/test/").status_code == 403
