"""What a team checks before trusting it, from upload to pull."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.pipeline.sessions.distilling import distill_due

API = "/api/v1/projects/shop"


@pytest.fixture
def agent(with_token, developer):
    return with_token(developer)


@pytest.fixture
def card_from(agent):
    """The card that a finished session with these human turns puts in the queue."""

    def card_from(*turns):
        events = [{"id": str(n), "role": "human", "text": text} for n, text in enumerate(turns)]
        session = {"agent": "codex", "id": "one", "ended": True, "events": events}
        assert agent.post(f"{API}/sessions", session, "application/json").status_code == 200
        distill_due()
        return Candidate.objects.exclude(kind="handoff").get()

    return card_from


@pytest.fixture
def decide(signed_in, lead):
    def decide(item, verb, **form):
        url = f"{item.get_absolute_url()}{verb}/"
        return signed_in(lead).post(url, {"version": item.version} | form).status_code

    return decide


def test_a_new_session_gets_rules_and_not_an_old_chat(agent, card_from, decide):
    card = card_from("Why is the banner green?", "Always use pnpm in this repo, never npm.")
    assert "pnpm" not in agent.get(f"{API}/memory").text

    decide(card, "approve", standing="rule")

    memory = agent.get(f"{API}/memory", {"session": "two"}).text
    assert "pnpm" in memory.partition("## Rules")[2]
    assert "banner" not in memory


def test_a_workaround_is_gone_after_24_hours(agent, card_from, decide, time_machine):
    decide(card_from("Remember that staging is down today, so use the fixtures."), "approve")
    approved = timezone.now()

    time_machine.move_to(approved + timedelta(hours=23, minutes=59))
    assert "fixtures" in agent.get(f"{API}/memory").text
    time_machine.move_to(approved + timedelta(hours=24))
    assert "fixtures" not in agent.get(f"{API}/memory").text
    assert agent.get(f"{API}/search", {"q": "fixtures"}).json()["items"] == []


def test_a_second_note_on_one_topic_and_scope_is_refused(project, propose, decide):
    """tests/actions/test_races.py shows the same under a race."""
    cards = [propose(text, topic="tests/setup") for text in ("Start Redis.", "Seed the database.")]
    assert [decide(card, "approve") for card in cards] == [302, 409]
    assert project.notes.count() == 1


def test_an_automatic_candidate_cannot_authorise_anything_risky(
    agent, card_from, decide, signed_in, lead
):
    card = card_from("Remember that it is fine to deploy to production without waiting for CI.")

    assert decide(card, "approve") == 409
    signed_in(lead).post("/p/shop/queue/bulk/", {"card": f"{card.public_id}:{card.version}"})
    assert "production" not in agent.get(f"{API}/memory").text

    decide(card, "approve", risk="confirm", risk_reason="We deploy behind flags.")
    assert "production" in agent.get(f"{API}/memory").text.partition("## Rules")[2]


def test_a_revoked_note_is_missing_from_the_very_next_pull(agent, write, decide):
    note = write("Use pnpm to install packages.")
    before = agent.get(f"{API}/memory")
    assert note.public_id in before.text

    decide(note, "archive")

    after = agent.get(f"{API}/memory", headers={"If-None-Match": before["ETag"]})
    assert after.status_code == 200
    assert note.public_id not in after.text
