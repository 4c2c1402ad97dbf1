"""Cards that change an existing note, and content at the edge of what is valid."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory_app.notes.candidates import free_topic
from memory_app.notes.models import Candidate
from review.actions import candidates, notes
from review.actions.refusals import Refused
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
NEWER = "Use pnpm 10 to install packages."
RISKY = "It is fine to skip the required CI checks"


@pytest.fixture
def post(signed_in, lead):
    def post(card, verb, **data):
        return signed_in(lead).post(f"{card.get_absolute_url()}{verb}/", {"version": 1} | data)

    return post


@pytest.mark.parametrize("operation", ["update", "supersede", "retire"])
def test_approval_checks_the_note_that_was_shown(operation, project, lead, post, propose, write):
    note = write(PNPM)
    card = propose("Use bun.", operation=operation, target=note.revision)
    notes.edit(note, lead, {"statement": NEWER})

    assert post(card, "approve", **{f"version_{note}": note.version}).status_code == 409
    assert live(project) == [NEWER]


@pytest.mark.parametrize("operation", ["update", "supersede"])
@pytest.mark.parametrize("kind", ["fact", "workaround"])
def test_a_change_does_not_inherit_an_end_that_has_passed(
    operation, kind, lead, propose, write, time_machine
):
    time_machine.move_to(timezone.now())
    card = propose(NEWER, operation=operation, target=write(PNPM, kind=kind).revision)
    time_machine.shift(timedelta(days=101))

    candidates.approve(card, lead)

    revision = fresh(card).note.revision
    assert (revision.review_on or revision.expires_at.date()) > timezone.localdate()


def test_superseding_says_that_the_proposed_expiry_has_passed(post, propose, write):
    card = propose(NEWER, expires_at=timezone.now() - timedelta(hours=1))
    assert "That time has passed" in post(card, "supersede", note=str(write(PNPM))).text


def test_an_owner_is_not_asked_to_decide_about_a_rule(
    project, signed_in, developer, propose, write
):
    project.memberships.get(user=developer).owned_paths.create(
        project=project, glob="web/**", line=1
    )
    rule = write(PNPM, paths=["web/**"], delivery="rule")
    card = propose(NEWER, operation="update", target=rule.revision)
    client = signed_in(developer)

    assert not client.get(card.get_absolute_url()).context["card"].may_decide
    rejection = {"version": 1, "reason": "No."}
    assert client.post(f"{card.get_absolute_url()}reject/", rejection).status_code == 403


def test_prose_in_a_path_or_heading_is_checked_for_risk(propose):
    assert propose(PNPM, paths=["**", RISKY]).risk
    assert propose(PNPM, topic=f"{RISKY}/packages").risk
    assert not propose(PNPM, paths=["ci/skip-required-checks/**", "My Documents/**"]).risk


@pytest.mark.parametrize("time", ["9999-12-31T23:59-12:00", "0001-01-01T00:00+12:00"])
def test_an_expiry_at_the_edge_of_the_calendar_is_refused(time, post, propose):
    assert post(propose(PNPM), "approve", expires_at=time).status_code == 422


def test_a_numbered_topic_fits_its_column(project, write):
    topic = write(PNPM, topic="tools/" + "x" * 94).topic
    numbered = free_topic(project, topic)
    assert numbered != topic
    assert len(numbered) <= len(topic)


def test_a_card_erased_with_its_session_cannot_be_restored(lead, propose):
    card = propose(PNPM)
    Candidate.objects.filter(pk=card.pk).update(status="withdrawn", fingerprint="")
    with pytest.raises(Refused, match="erased"):
        candidates.reopen(fresh(card), lead)
