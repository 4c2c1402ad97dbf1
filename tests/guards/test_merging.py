"""A merge joins guards, so it says what will be refused, and takes a lead on one card."""

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils.html import strip_tags

from review.actions import candidates
from review.grooming import sessions
from review.team.owners import set_owners
from tests.actions.helpers import fresh
from tests.grooming.conftest import gathered, post
from tests.support.pages import send

__all__ = ["gathered", "post"]

RULE = "Install packages with pnpm."
YARN = {"commands": ["yarn *"]}


def words(page):
    return " ".join(strip_tags(page.text).split())


@pytest.fixture
def page(signed_in, lead):
    return lambda subject: signed_in(lead).get(subject.get_absolute_url())


@pytest.fixture
def owner(project, lead, developer):
    set_owners(project, f"/web/ @{developer.username}", lead)
    return developer


@pytest.fixture
def duplicate(write, gathered):
    write(RULE, paths=["web/**"], guard={"text": ["npm ci"]})
    write("Install the packages with pnpm.", paths=["web/b/**"], guard=YARN | {"strict": True})
    return gathered("duplicate")[0]


def test_a_card_names_the_guard_before_and_after_a_merge(write, propose, page):
    note = write(RULE)
    card = page(propose(RULE, guard=YARN))
    refuses = "refuses to run yarn *, once in a session."
    assert f"Merging publishes a guard. The note then {refuses}" in words(card)
    assert "This card’s guard goes live" in words(card)  # whichever note is chosen without script
    assert "stays as it is" not in words(card)

    assert f"Its guard is live: it {refuses}" in words(send(card, "merge/"))
    assert fresh(note).revision.guard == YARN


def test_the_guard_is_shown_with_the_notes_scope_and_strictness(write, propose, page):
    write(RULE, guard=YARN | {"strict": True})
    card = page(propose(RULE, paths=["web/**"], guard={"text": ["npm ci"]}))
    assert "then refuses to run yarn *, to add npm ci in any file, every time." in words(card)


@pytest.mark.parametrize("guard", [{}, YARN])
def test_a_merge_that_changes_no_guard_announces_none(write, propose, page, guard):
    write(RULE, guard=YARN)
    assert "Merging publishes" not in words(page(propose(RULE, guard=guard)))


def test_an_owner_cannot_publish_a_guard_by_merging(write, propose, owner):
    note = write(RULE, paths=["web/**"])
    plain, guarded = (propose(RULE, paths=["web/**"], guard=guard) for guard in ({}, YARN))
    for card, edits in ((guarded, {}), (plain, {"guard": YARN})):
        with pytest.raises(PermissionDenied):
            candidates.merge(card, note, owner, edits)
    candidates.merge(plain, note, owner)
    assert fresh(note).revision.guard == {}


@pytest.mark.parametrize("verb", ["approve", "merge"])
def test_no_guard_is_merged_in_bulk(project, write, propose, signed_in, lead, verb):
    note, card = write(RULE), propose(RULE, guard=YARN)
    ticked = {"verb": verb, "card": f"{card.public_id}:{card.version}"}
    signed_in(lead).post(reverse("first-review", args=[project.slug]), ticked)
    assert (fresh(card).is_pending, fresh(note).revision.guard) == (True, {})


@pytest.mark.parametrize("in_a_session", [False, True])
def test_grooming_names_the_joined_guard_before_and_after(
    project, lead, duplicate, page, write, gathered, in_a_session
):
    place = duplicate
    if in_a_session:
        write("Write clean code.")
        gathered()
        place = sessions.start(project.memberships.get(user=lead)).steps.get(finding=duplicate)
    refuses = "it refuses to run yarn *, to add npm ci in web/**, every time."
    shown = page(place)
    assert f"The merged note has a guard: {refuses}" in words(shown)
    assert f"Its guard is live: {refuses}" in words(send(shown, "merge/"))


def test_an_owner_cannot_merge_guarded_notes(duplicate, post, owner):
    assert post(duplicate, "merge", by=owner).status_code == 403
    assert all(fresh(note).is_active for note in duplicate.notes)
