import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from memory_app.teams import invitations
from memory_app.teams.invitations import first_admin_link
from memory_app.teams.models import Invitation, Project, User
from memory_app.teams.users import create_user
from tests.teams.conftest import PASSWORD, at_once, path_in, shown_once, sign_in, who


def use(link, username, password=PASSWORD, client=None):
    form = {"username": username, "password1": password, "password2": password}
    return (client or Client()).post(link, form)


def roles(username):
    return dict(
        User.objects.get(username=username).memberships.values_list("project__slug", "role")
    )


@pytest.fixture
def link(project, lead):
    return invitations.invite(lead, "Ann", "developer", [project])


def test_the_first_admin_leads_every_project_and_ends_all_such_links(project, outsider, client):
    earlier, link = first_admin_link(), first_admin_link()
    use(link, "ann", client=client)
    assert User.objects.get(pk=who(client)).is_superuser
    assert roles("ann") == {"shop": "lead", "elsewhere": "lead"}
    assert first_admin_link() is None
    assert [use(each, "bo").status_code for each in (earlier, link)] == [404, 404]


def test_a_first_admin_without_projects_is_asked_for_one(db):
    assert use(first_admin_link(), "ann").url == "/distiller/model/"


def test_the_first_admin_may_be_a_member_who_never_signed_in(join):
    ann = create_user("ann")
    join("ann", "viewer")
    use(first_admin_link(), "ann")
    assert (User.objects.get(is_superuser=True), roles("ann")) == (ann, {"shop": "lead"})


def test_an_invitation_never_claims_an_existing_name(link):
    create_user("ann")
    assert "already exists" in use(link, "Ann").text
    assert not User.objects.get(username="ann").has_password


def test_one_link_invites_to_several_projects(lead, join, signed_in):
    join("lead", "lead", Project.objects.create(slug="web"))
    form = {"invitee": "Ann", "role": "viewer", "projects": ["shop", "web"]}
    link = path_in(shown_once(signed_in(lead).post("/invite/", form)))
    assert link.split("/")[-2] not in str(Invitation.objects.values())
    assert "Join shop, web" in Client().get(link).text
    assert use(link, "ann", "1234").status_code == 422
    assert use(link, "ann").status_code == 302
    assert roles("ann") == {"shop": "viewer", "web": "viewer"}
    assert use(link, "bo").status_code == 404


def test_an_address_gets_the_link_by_email(lead, signed_in, settings, mailoutbox):
    settings.MEMORY_SENDS_EMAIL = True
    for invitee in ("Bo", "ann@example.com"):
        page = signed_in(lead).post(
            "/invite/", {"invitee": invitee, "role": "lead", "projects": "shop"}
        )
    (mail,) = mailoutbox
    assert shown_once(page) in mail.body


def test_only_leads_invite_and_only_to_their_projects(developer, outsider, signed_in):
    form = {"invitee": "Ann", "role": "lead", "projects": "shop"}
    assert signed_in(developer).post("/invite/", form).status_code == 403
    assert signed_in(outsider).post("/invite/", form).status_code == 422
    assert not Invitation.objects.exists()


def test_an_existing_user_joins_only_by_accepting(link, outsider, signed_in):
    client = signed_in(outsider)
    assert "Accept as outsider" in client.get(link).text
    assert "shop" not in roles("outsider")
    client.post(link)
    assert roles("outsider")["shop"] == "developer"


def test_an_invitation_never_lowers_a_role(link, lead, signed_in):
    signed_in(lead).post(link)
    assert roles("lead") == {"shop": "lead"}


def test_an_invitation_expires(link, time_machine):
    time_machine.move_to(timezone.now() + invitations.LIFETIME)
    assert use(link, "ann").status_code == 404


def test_an_invitation_ends_when_its_sender_stops_leading(link, lead):
    lead.memberships.update(role="developer")
    assert use(link, "ann").status_code == 404


def test_a_lead_withdraws_an_invitation(link, lead, developer, signed_in):
    url = f"/p/shop/settings/invitations/{Invitation.objects.get().public_id}/withdraw/"
    assert url in signed_in(lead).get("/p/shop/settings/").text
    assert signed_in(developer).post(url).status_code == 403
    signed_in(lead).post(url)
    assert use(link, "ann").status_code == 404


def test_of_two_people_with_one_link_one_gets_in(transactional_db, project, link):
    invitation, people = Invitation.objects.get(), [create_user("ann"), create_user("bo")]
    results = at_once(*[lambda user=user: invitations.accept(invitation, user) for user in people])
    assert sum(isinstance(result, ValidationError) for result in results) == 1
    assert project.memberships.filter(user__in=people).count() == 1


def test_two_first_admin_links_make_one_admin(transactional_db):
    links = {name: first_admin_link() for name in ("ann", "bo")}
    at_once(*[lambda name=name: use(links[name], name) for name in links])
    assert User.objects.get().is_superuser


def test_an_admin_joins_a_later_project_in_sight_of_its_members(admin, viewer, signed_in):
    client = signed_in(admin)
    assert "/admin/projects/shop/join/" in client.get("/admin/").text
    assert client.get("/p/shop/settings/").status_code == 404
    client.post("/admin/projects/shop/join/")
    assert roles("admin") == {"shop": "lead"}
    assert "admin joined as a lead" in signed_in(viewer).get("/p/shop/settings/").text


def test_an_admins_password_link_works_and_is_seen(admin, viewer, signed_in, client):
    link = path_in(shown_once(signed_in(admin).post(f"/admin/people/{viewer.pk}/password-link/")))
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert "Made a password link for viewer" in client.get("/p/shop/settings/").text
    assert sign_in(Client(), "viewer").status_code == 302


def test_a_lead_is_no_admin(lead, outsider, signed_in):
    client = signed_in(lead)
    answers = [
        client.get("/admin/"),
        client.post("/admin/projects/elsewhere/join/"),
        client.post(f"/admin/people/{outsider.pk}/password-link/"),
    ]
    assert {answer.status_code for answer in answers} == {403}
