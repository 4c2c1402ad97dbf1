"""Links end when they should, and a person can always erase their own sessions."""

import pytest

from memory_app.capture.models import Session
from memory_app.teams import invitations
from memory_app.teams.members import admit
from memory_app.teams.models import User
from review.team.members import change_role, remove_member
from tests.teams.conftest import shown_once


@pytest.fixture
def session(developer, with_token):
    events = [{"id": "1", "role": "human", "text": "Deploy to Zanzibar."}]
    upload = {"agent": "codex", "id": "one", "events": events}
    with_token(developer).post("/api/v1/projects/shop/sessions", upload, "application/json")
    return Session.objects.get()


@pytest.mark.parametrize("how", ["removed", "demoted"])
def test_a_former_leads_invitation_ends_for_good(project, lead, join, client, signed_in, how):
    other = join("other", "lead")
    link = invitations.invite(other, "A friend", "lead", [project])
    if how == "removed":
        remove_member(other.memberships.get(), lead)
    else:
        change_role(other.memberships.get(), "developer", lead)
    assert "A friend" not in signed_in(lead).get("/p/shop/settings/").text

    admit(project, other, "lead", lead)

    assert client.get(link).status_code == 404


def test_a_member_does_not_spend_a_link_that_gives_them_nothing(project, lead, viewer, signed_in):
    link = invitations.invite(lead, "Ada", "developer", [project])
    assert "You are already a member" in signed_in(lead).get(link).text
    assert "You are already a member" in signed_in(lead).post(link).text

    assert signed_in(viewer).post(link).status_code == 302
    assert viewer.memberships.get().role == "developer"


def test_a_second_password_link_voids_the_first(developer, signed_in, client):
    admin = signed_in(User.objects.create(username="root", is_superuser=True))
    first, second = (
        shown_once(admin.post(f"/admin/people/{developer.pk}/password-link/")) for _ in range(2)
    )
    assert "new_password1" not in client.get(first, follow=True).text
    assert "new_password1" in client.get(second, follow=True).text


def test_a_viewer_finds_and_erases_their_sessions(session, developer, lead, signed_in):
    change_role(developer.memberships.get(), "viewer", lead)
    browser, address = signed_in(developer), f"/p/shop/sessions/{session.public_id}/"
    assert 'href="/p/shop/sessions/"' in browser.get("/p/shop/notes/").text
    assert address in browser.get("/p/shop/sessions/").text
    assert "The session is erased" in browser.post(f"{address}delete/", follow=True).text


@pytest.mark.parametrize("at_once", [True, False])
def test_a_removed_member_still_erases_their_sessions(session, developer, lead, signed_in, at_once):
    member = developer.memberships.get()
    assert (
        "can still erase it" in signed_in(lead).get(f"/p/shop/settings/members/{member.pk}/").text
    )
    remove_member(member, lead)
    browser, address = signed_in(developer), f"/p/shop/sessions/{session.public_id}/"
    for page in (browser.get(address).text, browser.get("/accounts/sessions/").text):
        assert f"{address}delete/" in page
        assert "Zanzibar" not in page

    browser.post("/accounts/sessions/" if at_once else f"{address}delete/")

    assert session.events.get().text == ""
    assert browser.get(address).status_code == 404


def test_erasing_what_is_left_behind_spares_current_projects(session, developer, signed_in):
    signed_in(developer).post("/accounts/sessions/")
    assert session.events.get().text


def test_no_browser_keeps_a_copy_of_a_transcript(session, developer, signed_in):
    for address in ("/p/shop/sessions/", f"/p/shop/sessions/{session.public_id}/"):
        page = signed_in(developer).get(address)
        assert "Zanzibar" in page.text
        assert "no-store" in page["Cache-Control"]
