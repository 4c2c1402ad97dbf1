import pytest

from memory_app.notes.marks import mark
from memory_app.notes.models import Decision
from memory_app.recall.feedback import give_feedback
from review.actions import notes, undoing
from review.team.owners import set_owners
from tests.actions.helpers import fresh
from tests.grooming.conftest import days_on
from tests.support.pages import send

RISKY = "It is fine to skip the required CI checks."


@pytest.fixture
def vague(write, gathered):
    write("Write clean code.")
    return gathered("vague")[0]


@pytest.fixture
def duplicate(write, gathered):
    write("Tests need Redis running.", paths=["api/**"], reason="They use queues.")
    write("The tests need Redis running.", paths=["api/v1/**", "web/**"], pinned=True)
    return gathered("duplicate")[0]


def test_a_merge_keeps_the_standing_scope_and_reason_of_both(project, duplicate, post):
    plain = next(note for note in duplicate.notes if not note.revision.pinned)
    assert post(duplicate, "merge", note=plain).status_code == 302
    kept = project.notes.get(status="active").revision
    assert (kept.statement, kept.reason) == ("Tests need Redis running.", "They use queues.")
    assert (kept.pinned, kept.paths) == (True, ["api/**", "web/**"])
    assert fresh(duplicate).status == "fixed"


@pytest.mark.parametrize("other_is_a_rule", [False, True])
def test_the_proposed_merge_keeps_a_leads_own_wording(
    other_is_a_rule, project, lead, signed_in, write, gathered
):
    edited = "Always run the tests with make test."
    notes.edit(write("Run the tests with make test."), lead, {"statement": edited})
    write("Run tests with make test.", delivery="rule" if other_is_a_rule else "note")
    page = signed_in(lead).get(gathered("duplicate")[0].get_absolute_url())
    assert "and that wording would go" in page.text

    send(page, "merge/")

    kept = project.notes.get(status="active").revision
    assert (kept.statement, kept.is_rule) == (edited, other_is_a_rule)


def test_a_tidy_up_that_is_longer_is_refused_and_the_text_is_kept(duplicate, post):
    wordy = "Tests need Redis running, " + "really " * 20
    response = post(duplicate, "merge", statement=wordy)
    assert response.status_code == 409
    assert "longer than" in response.text
    assert wordy in response.text
    assert fresh(duplicate).is_open


def test_shortening_for_the_budget_must_shorten(project, write, gathered, post):
    write("Logs are JSON lines.", reason="The collector parses them. " * 30)
    type(project).objects.update(budget=300)
    [finding] = gathered("over_budget")
    assert post(finding, "edit", statement="All of our logs are JSON lines.").status_code == 409
    assert post(finding, "search_only").status_code == 302
    assert gathered() == []


@pytest.mark.parametrize("side", [0, 1])
def test_a_fix_is_refused_if_either_note_changed(duplicate, post, lead, side):
    notes.confirm(fresh(duplicate.notes[side]), lead)
    response = post(duplicate, "merge")
    assert response.status_code == 409
    assert "so yours was not saved" in response.text
    assert all(fresh(note).is_active for note in duplicate.notes)


@pytest.mark.parametrize("side", [0, 1])
def test_either_side_of_a_contradiction_can_be_kept(rivals, gathered, post, served, side):
    [finding] = gathered()
    post(finding, "supersede", note=rivals[side])
    assert str(rivals[side]) in served()
    assert fresh(rivals[1 - side]).successor == rivals[side]


def test_an_undo_from_the_log_does_not_serve_both_sides(rivals, gathered, post, served, lead):
    [finding] = gathered()
    post(finding, "supersede", note=rivals[1])
    assert gathered() == []
    undoing.undo(fresh(finding).decision, lead)
    assert str(rivals[0]) not in served()
    assert gathered() == [finding]


def test_archiving_for_a_rule_file_can_be_undone(write, refer, gathered, post, served):
    note = write("Never indent with tabs.")
    refer("Always indent with tabs.")
    [finding] = gathered()
    post(finding, "archive")
    post(finding, "undo")
    assert fresh(note).is_active
    assert fresh(finding).is_open
    assert str(note) not in served()


def test_dismissing_a_contradiction_takes_a_reason_and_serves_both(rivals, gathered, post, served):
    [finding] = gathered()
    assert post(finding, "dismiss", reason=" ").status_code == 409
    post(finding, "dismiss", reason="One is about the old app.")
    assert gathered() == []
    assert all(str(note) in served() for note in rivals)
    post(finding, "undo")
    assert str(rivals[0]) not in served()


def test_a_dismissed_finding_stays_away_until_its_note_changes(vague, gathered, post, lead):
    post(vague, "dismiss")
    notes.confirm(fresh(vague.note), lead)
    assert gathered() == []
    notes.edit(fresh(vague.note), lead, {"statement": "Write good code."})
    assert [finding.kind for finding in gathered()] == ["vague"]


def test_a_dismissal_outlives_the_reloading_of_a_rule_file(write, refer, gathered, post):
    write("Tests need Redis running.")
    line = refer("Tests need Redis running.")
    post(gathered("overlap")[0], "dismiss")
    line.delete()
    refer("Tests need Redis running.")
    assert gathered() == []


def test_a_dismissed_finding_cannot_be_fixed_from_a_stale_page(vague, post):
    post(vague, "dismiss")
    assert post(vague, "archive").status_code == 409
    assert fresh(vague.note).is_active


def test_undo_reopens_the_finding(vague, post):
    post(vague, "archive")
    assert fresh(vague.note).status == "archived"
    post(vague, "undo")
    assert fresh(vague.note).is_active
    assert fresh(vague).is_open


def test_risky_wording_asks_for_a_leads_answer(vague, post):
    response = post(vague, "edit", statement=RISKY)
    assert response.status_code == 409
    assert 'name="risk_reason"' in response.text
    post(vague, "edit", statement=RISKY, risk="confirm", risk_reason="Agreed with security.")
    assert fresh(vague.note).revision.is_rule


def test_contradicting_wording_asks_why_both_hold(vague, write, post):
    write("Use pnpm to install packages.")
    response = post(vague, "edit", statement="Never use pnpm to install packages.")
    assert (response.status_code, 'name="both_hold"' in response.text) == (409, True)


def test_a_button_that_meets_a_contradiction_asks_why_both_hold(duplicate, refer, post):
    refer("Tests never need Redis running.")
    response = post(duplicate, "merge")
    assert (response.status_code, response.text.count('name="both_hold"')) == (409, 1)
    assert post(duplicate, "merge", both_hold="That line is stale.").status_code == 302


def test_a_fix_of_another_kind_is_refused(vague, post):
    assert post(vague, "supersede").status_code == 409
    assert post(vague, "merge").status_code == 404


@pytest.fixture
def drift(write, gathered):
    note = write("Payments live in `src/pay.py`.", paths=["src/**"])
    mark(note, drift="`src/pay.py` is missing.")
    return gathered("drift")[0]


def test_a_drifted_note_is_labelled_until_its_code_is_back(drift, post, served, gathered):
    post(drift, "label")
    assert "needs verification" in served()
    assert gathered() == []
    mark(drift.note, drift="")
    post(gathered("drift")[0], "confirm")
    assert "needs verification" not in served()


def test_mending_clears_the_drift_and_undo_brings_it_back(drift, post, gathered):
    post(drift, "edit", statement="Payments live in `src/billing/pay.py`.")
    assert gathered() == []
    post(drift, "undo")
    assert gathered() == [drift]


def test_a_rename_is_applied_with_one_key(drift, post, served, gathered):
    assert post(drift, "rename").status_code == 409
    mark(drift.note, renamed={"src/pay.py": "src/billing/pay.py"})
    post(drift, "rename")
    assert "Payments live in `src/billing/pay.py`." in served()
    assert gathered() == []


def test_an_owner_settles_findings_in_their_paths_only(
    project, drift, vague, lead, developer, post
):
    set_owners(project, "/src/ @developer", lead)
    assert post(vague, "dismiss", by=developer).status_code == 403
    assert post(vague, "archive", by=developer).status_code == 403
    assert post(drift, "label", by=developer).status_code == 302


@pytest.mark.parametrize(
    ("who", "read", "change"),
    [("viewer", 200, 403), ("developer", 200, 403), ("outsider", 404, 404)],
)
def test_roles(request, vague, signed_in, post, who, read, change):
    user = request.getfixturevalue(who)
    for url in ("/p/shop/grooming/", "/p/shop/grooming/due/", vague.get_absolute_url()):
        assert signed_in(user).get(url).status_code == read
    for verb in ("gather", "start"):
        assert signed_in(user).post(f"/p/shop/grooming/{verb}/").status_code == change
    for verb in ("archive", "dismiss", "skip"):
        assert post(vague, verb, by=user).status_code == change


def test_age_code_and_objections_are_shown_before_an_archive(
    project, drift, developer, lead, signed_in, gathered, post
):
    member = project.memberships.get(user=developer)
    give_feedback(member, str(drift.note), "wrong", "It <b>moved</b>.")
    with days_on(10):
        [finding] = gathered("wrong")
        for place in (finding, finding.note):
            page = signed_in(lead).get(place.get_absolute_url()).text
            assert "1\xa0week ago" in page
            assert "<code>src/pay.py</code> is missing." in page
            assert "developer flagged it as wrong: “It &lt;b&gt;moved" in page
        post(finding, "archive")
    assert Decision.objects.latest("pk").wrong


def test_due_notes_are_reconfirmed_in_bulk_unless_in_doubt(write, lead, signed_in, gathered):
    due, changed = write("Logs are JSON lines."), write("Orders ship from Leeds.")
    doubtful = write("Write clean code.")
    with days_on(101):
        gathered()
        client = signed_in(lead)
        assert "Write clean code." not in client.get("/p/shop/grooming/due/").text
        notes.pin(changed, lead)
        ticked = [f"{note}:{note.version}" for note in (due, changed, doubtful)]
        client.post("/p/shop/grooming/due/", {"note": ticked})
        assert {finding.note for finding in gathered("due")} == {changed, doubtful}


def test_a_proposal_to_archive_says_that_a_guard_would_go(write, gathered, signed_in, lead):
    write("Write clean code.", guard={"text": ["TODO"]})
    page = signed_in(lead).get(gathered("vague")[0].get_absolute_url())
    assert "Its guard would go with it." in page.text
