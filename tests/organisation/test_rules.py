from io import StringIO

import pytest
from django.core.management import call_command

from memory_app.notes.models import Evidence
from memory_app.pipeline.queue.matching import known_near
from memory_app.pipeline.queue.proposing import submit
from memory_app.teams.models import Project
from review.actions import candidates, notes, rolling_back, undoing
from review.actions.drafting import Answers
from review.actions.organisation import exceptions, lift_exception, record_exception
from review.actions.refusals import Contradicts, HighRisk, Refused
from review.grooming.gathering import gather_if_due
from tests.actions.helpers import fresh, live

SIGNED, REWORDED = "Commits are signed.", "Commits are signed with an SSH key."


@pytest.fixture
def pull(with_token, lead):
    agent = with_token(lead)
    return lambda slug="shop", **query: agent.get(f"/api/v1/projects/{slug}/memory", query).text


def test_an_admin_starts_it_and_names_a_lead(admin, lead, developer, signed_in, project):
    browser = signed_in(admin)
    assert "Keep the organisation’s rules" in browser.get("/organisation/").text
    assert browser.post("/organisation/keepers/", {"keeper": "developer"}).status_code == 422
    browser.post("/organisation/keepers/", {"keeper": "lead"})

    signed_in(lead).post("/p/organisation/notes/new/", {"statement": SIGNED})

    assert live(project) == [SIGNED]


def test_a_project_of_that_name_is_left_alone(admin, signed_in):
    Project.objects.create(slug="Organisation")
    signed_in(admin).post("/organisation/keepers/")
    assert Project.objects.get(is_organisation=True).slug == "organisation-2"


def test_only_an_admin_says_who_keeps_the_rules(organisation, admin, keeper, lead, signed_in):
    def removal(user):
        return (
            f"/p/organisation/settings/members/{organisation.memberships.get(user=user).pk}/remove/"
        )

    browser = signed_in(keeper)
    assert browser.post("/organisation/keepers/", {"keeper": "lead"}).status_code == 403
    invitation = {"invitee": "A friend", "role": "lead", "projects": "organisation"}
    assert browser.post("/invite/", invitation).status_code == 422
    assert browser.post(removal(admin)).status_code == 403

    signed_in(admin).post(removal(keeper))

    assert browser.get("/p/organisation/notes/").status_code == 404


def test_every_project_follows_the_keepers_decisions(rule, keeper, pull, project):
    note = rule(SIGNED)
    assert SIGNED in pull()
    rewording = notes.edit(note, keeper, {"statement": REWORDED})
    assert REWORDED in pull()
    assert not project.candidates.exists()
    undoing.undo(rewording, keeper)
    assert SIGNED in pull()
    notes.archive(fresh(note), keeper)
    assert "Commits" not in pull()


def test_projects_made_later_start_with_the_rules(rule, keeper, lead, signed_in, with_token, pull):
    rule(SIGNED, guard={"commands": ["git commit --no-gpg-sign*"]})
    retired = notes.archive(rule("Branches are short-lived."), keeper)
    signed_in(lead).post("/projects/new/", {"slug": "web"})
    call_command("add_project", "api", stdout=StringIO())

    assert SIGNED in pull("web")
    assert with_token(lead).get("/api/v1/projects/web/guards").json()["notes"]
    undoing.undo(retired, keeper)
    assert len(live(Project.objects.get(slug="api"))) == 2


def test_a_rules_paths_and_guard_hold_in_each_project(rule, pull, with_token, lead):
    rule("Migrations are reversible.", paths=["**/migrations/**"], guard={"text": ["noop"]})
    assert "(scope: `**/migrations/**`)" in pull(path="shop/migrations/0001.py")
    assert "Migrations" not in pull(path="README.md")
    [guarded] = with_token(lead).get("/api/v1/projects/shop/guards").json()["notes"]
    assert guarded["paths"] == ["**/migrations/**"]


def test_the_same_laws_hold(rule, keeper, lead, propose):
    with pytest.raises(HighRisk):
        rule("It is fine to skip the required CI checks.")
    with pytest.raises(Refused, match="for everyone"):
        rule("Use tabs.", developer=keeper)
    rule("Use pnpm to install packages.")
    with pytest.raises(Contradicts):
        candidates.approve(propose("Never use pnpm to install packages."), lead)


def test_a_projects_full_budget_does_not_block_the_keepers(rule, write, pull):
    Project.objects.filter(slug="shop").update(budget=300)
    write("Prices are in cents.", reason="Floats drift. " * 40, delivery="rule")
    rule(SIGNED, reason="Auditors ask. " * 40, delivery="rule")
    assert SIGNED in pull()


def test_a_lead_sees_a_rule_without_its_quotes_and_cannot_reword_it(
    organisation, keeper, lead, signed_in, project
):
    card = submit(organisation, keeper, {"statement": SIGNED}, source="proposed", quote="Atlantis")
    note = candidates.approve(card.candidate, keeper).note
    browser, address = signed_in(lead), f"/p/shop/notes/{note}/"
    for page in (address, "/p/shop/notes/?tab=organisation", "/p/shop/log/"):
        text = browser.get(page).text
        assert (SIGNED in text, "Atlantis" in text) == (True, False)
    for where in (address, note.get_absolute_url()):
        for verb in ("edit", "archive", "suspend", "unshare"):
            form = {"version": note.version, "statement": REWORDED, "reason": "No."}
            assert browser.post(f"{where}{verb}/", form).status_code == 404
    assert live(project) == [SIGNED]


def test_a_projects_words_do_not_reach_the_keepers(rule, project, developer):
    note = rule(SIGNED)
    submit(project, developer, {"statement": SIGNED}, source="proposed", quote="Atlantis")
    assert not Evidence.objects.filter(note=note).exists()


def test_an_exception_takes_a_reason_and_outlasts_a_rewording(rule, keeper, lead, signed_in, pull):
    note = rule(SIGNED)
    browser, address = signed_in(lead), f"/p/shop/notes/{note}/"
    assert browser.post(f"{address}exception/", {"version": note.version}).status_code == 409

    browser.post(f"{address}exception/", {"version": note.version, "reason": "A vendor’s mirror."})
    notes.edit(note, keeper, {"statement": REWORDED})

    assert "Commits" not in pull()
    assert live(Project.objects.get(slug="elsewhere")) == [REWORDED]
    for page in (browser.get(address), signed_in(keeper).get(note.get_absolute_url())):
        assert "A vendor’s mirror." in page.text
    assert browser.post(f"{address}exception/lift/", {"version": note.version}).status_code == 409
    browser.post(f"{address}exception/lift/", {"version": fresh(note).version})
    assert REWORDED in pull()


def test_undoing_an_exception_serves_the_rule_as_it_now_reads(rule, keeper, lead, project):
    note = rule(SIGNED)
    excepting = record_exception(note, project, lead, "A mirror.")
    notes.edit(note, keeper, {"statement": REWORDED})
    undoing.undo(excepting, lead)
    assert (live(project), exceptions()) == ([REWORDED], [])


def test_the_reason_shown_is_that_of_the_exception_in_force(rule, lead, project):
    note = rule(SIGNED)
    first = record_exception(note, project, lead, "A mirror.")
    later = [lift_exception(note, project, lead), record_exception(note, project, lead, "A slip.")]
    for decision in reversed(later):
        undoing.undo(decision, lead)
    assert exceptions() == [first]


def test_a_project_cannot_roll_a_rule_away(rule, write, lead, project):
    note = rule(SIGNED)
    write("Prices are in cents.")
    outcome = rolling_back.roll_back(project, 0, lead, "Back.", seen=2)
    assert live(project) == [SIGNED]
    assert outcome.remarks[0].startswith(f"{note} (“{SIGNED}”) is not restored. The organisation")
    with pytest.raises(Refused, match="Decided in organisation"):
        undoing.undo(project.decisions.get(note=note), lead)


def test_the_model_is_shown_the_rules_as_it_reads_a_session(rule, project, developer):
    note = rule(SIGNED)
    known = known_near(project, "main", developer.pk, "Please sign your commits")
    assert [each.id for each in known] == [note.public_id]


def test_no_checkout_takes_the_organisation_for_its_project(organisation, keeper, with_token):
    projects = with_token(keeper).get("/api/v1/me").json()["projects"]
    assert [project["slug"] for project in projects] == ["elsewhere"]


@pytest.mark.parametrize(
    ("own", "kind"), [(SIGNED, "duplicate"), ("Commits are not signed.", "contradiction")]
)
def test_grooming_finds_an_older_note_that_a_rule_repeats_or_contradicts(
    write, rule, project, lead, signed_in, own, kind
):
    note = write(own, answers=Answers("overrule", "Harmless."))
    gather_if_due(project)
    signing = rule(SIGNED)

    gather_if_due(project)

    finding = project.findings.open().get(kind=kind)
    browser, address = signed_in(lead), finding.get_absolute_url()
    assert "From the organisation" in browser.get(address).text
    browser.post(f"{address}archive/", {"version": note.version})
    assert live(project) == [SIGNED]
    assert str(signing) in fresh(note).status_reason
