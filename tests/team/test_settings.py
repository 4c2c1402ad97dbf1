import pytest

from memory_app.teams.models import Project
from memory_app.teams.projects import create_project
from review.actions.publishing import room_needed
from review.team.settings import change_settings

EDIT = "/p/shop/settings/edit/"
FORM = {"default_branch": "main", "budget": 2000, "retention_days": 30}


def test_a_lead_creates_a_project_and_leads_it(lead, signed_in):
    form = {"slug": "web", "remotes": "git@example.com:a/web.git\r\n\r\nhttps://example.com/a/web"}
    assert signed_in(lead).post("/projects/new/", form).url == "/p/web/queue/"
    member = lead.memberships.get(project__slug="web")
    assert (member.role, str(member.project.remotes.get())) == ("lead", "example.com/a/web")
    assert "already a project" in signed_in(lead).post("/projects/new/", {"slug": "web"}).text


def test_a_developer_creates_no_project(developer, signed_in):
    assert signed_in(developer).post("/projects/new/", {"slug": "web"}).status_code == 403


def test_every_member_sees_that_leads_read_transcripts(lead, viewer, signed_in):
    assert "Only you can read them" in signed_in(viewer).get("/p/shop/settings/").text
    signed_in(lead).post(EDIT, {**FORM, "leads_read_transcripts": "on"})
    page = signed_in(viewer).get("/p/shop/settings/").text
    assert "Leads of shop can read whole transcripts" in page
    assert "yes (was no)" in page


def test_only_leads_change_settings(developer, outsider, signed_in):
    answers = [signed_in(user).post(EDIT, FORM).status_code for user in (developer, outsider)]
    assert answers == [403, 404]


def test_remotes_are_replaced(project, lead, signed_in):
    project.remotes.create(address="example.com/a/old")
    signed_in(lead).post(EDIT, {**FORM, "remotes": "git@example.com:a/new.git"})
    assert str(project.remotes.get()) == "example.com/a/new"


def test_the_budget_must_hold_the_pins(project, lead, write, signed_in):
    for word in ("ledger", "basket", "parcel"):
        write(f"The {word} is a {word}.", reason=f"{word} " * 50, topic=f"a/{word}", pinned=True)
    needed = room_needed(project)
    refused = signed_in(lead).post(EDIT, {**FORM, "budget": needed - 1})
    assert f"need {needed} tokens" in refused.text
    signed_in(lead).post(EDIT, {**FORM, "budget": needed})
    assert Project.objects.get().budget == needed


def test_settings_never_write_a_stale_version(project, lead, write):
    stale = Project.objects.get()
    write("Use pnpm, not npm.")
    change_settings(stale, lead, {**FORM, "budget": 900, "leads_read_transcripts": False})
    assert Project.objects.values_list("version", "budget").get() == (1, 900)


@pytest.mark.parametrize(
    "bad",
    [
        {"budget": 10**30},
        {"retention_days": 0},
        {"default_branch": "two words"},
        {"remotes": "nonsense"},
        {"remotes": "example.com/\0"},
        {"remotes": "example.com/" + "a" * 600},
        {"remotes": "example.com/a/taken"},
    ],
)
def test_a_refused_form_saves_nothing(lead, signed_in, bad):
    create_project("web", ["example.com/a/taken"])
    assert signed_in(lead).post(EDIT, {**FORM, "budget": 999, **bad}).status_code == 422
    assert Project.objects.get(slug="shop").budget == 2000
