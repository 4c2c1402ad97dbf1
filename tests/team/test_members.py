import pytest

from memory_app.notes.models import Decision, Note
from memory_app.teams.models import Membership
from review.team.members import change_role, remove_member
from tests.teams.conftest import at_once


def page(user):
    return f"/p/shop/settings/members/{user.memberships.get().pk}/"


def test_a_lead_changes_a_role_and_members_see_it(lead, developer, viewer, signed_in):
    signed_in(lead).post(page(developer), {"role": "lead"})
    assert developer.memberships.get().is_lead
    assert "developer became a lead" in signed_in(viewer).get("/p/shop/settings/").text


def test_others_change_nothing(lead, developer, viewer, outsider, signed_in):
    answers = [
        signed_in(developer).post(page(developer), {"role": "lead"}),
        signed_in(developer).post(page(viewer) + "remove/"),
        signed_in(outsider).post(page(viewer) + "remove/"),
        signed_in(lead).post(page(outsider) + "remove/"),
    ]
    assert [answer.status_code for answer in answers] == [403, 403, 404, 404]
    assert Membership.objects.count() == 4
    assert not developer.memberships.get().is_lead


def test_removal_cuts_access_at_once(project, lead, developer, signed_in, with_token):
    browser, agent = signed_in(developer), with_token(developer)
    bound = with_token(developer, project=project)
    assert agent.get("/api/v1/projects/shop/memory").status_code == 200
    signed_in(lead).post(page(developer) + "remove/")
    assert browser.get("/p/shop/settings/").status_code == 404
    assert agent.get("/api/v1/projects/shop/memory").status_code == 404
    assert bound.get("/api/v1/me").status_code == 401


@pytest.mark.parametrize("chosen", [True, False])
def test_removal_hands_notes_over_and_keeps_attribution(
    lead, developer, join, write, signed_in, chosen
):
    leaver = join("leaver", "lead")
    write("Use pnpm, not npm.", actor=leaver)
    assert "1 note will get a new owner" in signed_in(lead).get(page(leaver)).text
    form = {"heir": developer.memberships.get().pk} if chosen else {}
    signed_in(lead).post(page(leaver) + "remove/", form)
    assert Note.objects.get().owner == (developer if chosen else lead)
    assert Decision.objects.get().actor == leaver


def test_a_viewer_owns_no_notes(lead, viewer, join, write, signed_in):
    other = join("other", "lead")
    write("Use pnpm, not npm.", actor=other)
    refused = signed_in(lead).post(page(other) + "remove/", {"heir": viewer.memberships.get().pk})
    assert refused.status_code == 422
    change_role(other.memberships.get(), "viewer", lead)
    assert Note.objects.get().owner == lead


def test_anyone_may_leave_except_the_last_lead(lead, viewer, signed_in):
    assert signed_in(viewer).post(page(viewer) + "remove/").url == "/"
    assert "is the last lead" in signed_in(lead).post(page(lead) + "remove/").text
    assert "is the last lead" in signed_in(lead).post(page(lead), {"role": "viewer"}).text
    assert Membership.objects.get().is_lead


@pytest.mark.parametrize("each_other", [True, False])
def test_two_leads_at_once_leave_one(transactional_db, project, lead, join, each_other):
    other = join("other", "lead")
    first, second = lead.memberships.get(), other.memberships.get()
    at_once(
        lambda: remove_member(first, other if each_other else lead),
        lambda: change_role(second, "viewer", lead if each_other else other),
    )
    assert project.memberships.filter(role="lead").count() == 1
