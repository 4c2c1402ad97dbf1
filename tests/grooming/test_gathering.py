from datetime import timedelta

import pytest
from django.utils import timezone

from memory_app.notes.marks import mark
from memory_app.notes.models import Decision, Link
from memory_app.recall.feedback import give_feedback
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from review.actions import notes
from review.actions.drafting import Answers
from review.grooming import gathering, tasks
from review.grooming.findings import catch_up
from review.grooming.models import Gathering
from tests.actions.helpers import fresh
from tests.grooming.conftest import days_on

GATHER = "review.grooming.tasks.gather"


def test_sound_memory_has_no_findings(write, gathered, served):
    write("Money is held in integer cents.")
    write("Logs are JSON lines.")
    served()
    assert gathered() == []


def test_gathering_decides_nothing_and_repeats_nothing(write, gathered):
    write("Write clean code.")
    before = Decision.objects.count()
    assert [finding.kind for finding in gathered()] == ["vague"]
    assert gathered() == gathered()
    assert Decision.objects.count() == before


def test_duplicates_are_found_only_in_overlapping_scope(write, gathered):
    pair = {write("Tests need Redis running."), write("tests need redis running", paths=["a/**"])}
    write("Logs are JSON lines.", paths=["a/**"])
    write("Logs are JSON lines.", paths=["b/**"])
    [finding] = gathered("duplicate")
    assert set(finding.notes) == pair


def test_only_one_side_of_a_known_contradiction_is_served(rivals, gathered, served):
    old, new = rivals
    assert str(old) in served()
    assert len(gathered("contradiction")) == 1
    assert str(new) in served()
    assert str(old) not in served()


def test_a_series_of_notes_from_one_template_is_no_contradiction(write, gathered):
    def add(*numbers):
        for number in numbers:
            statement = f"Give refund handler {number} a timeout of {number + 4} seconds."
            write(statement, answers=Answers(both_hold="Another handler."))
        Link.objects.all().delete()

    add(1, 2)
    assert gathered("contradiction")
    add(3, 4)
    assert gathered("contradiction") == []


def test_a_reviewers_word_that_both_hold_is_honoured(write, refer, gathered):
    both = Answers(both_hold="Different services.")
    write("Use pnpm to install packages.")
    write("Never use pnpm to install packages.", answers=both)
    refer("Always indent with tabs.")
    write("Never indent with tabs.", answers=both)
    assert gathered() == []


def test_notes_are_compared_with_rule_files(write, refer, gathered, served):
    same, opposed = write("Tests need Redis running."), write("Never indent with tabs.")
    write("Logs are JSON lines.")
    refer("Tests need Redis running.")
    refer("Always indent with tabs.")
    refer("Logs are JSON lines.", paths=["api/**"])  # the note says more than this
    found = {finding.kind: finding.note for finding in gathered()}
    assert found == {"overlap": same, "contradiction": opposed}
    assert str(opposed) not in served()


def test_age_raises_due_and_long_lived_findings(write, gathered):
    plain, trusted = write("Logs are JSON lines."), write("Orders ship from Leeds.", confidence=3)
    write("The staging index is down.", kind="workaround")
    with days_on(101):
        assert {(each.kind, each.note) for each in gathered()} == {("due", plain), ("due", trusted)}
    with days_on(181):
        assert [finding.note for finding in gathered("long_lived")] == [trusted]


def test_disuse_counts_against_a_note_but_never_against_a_rule(write, gathered, served):
    write("Logs are JSON lines.")
    unused = write("The fax gateway wants TIFF files.", paths=["fax/**"])
    write("Refunds are never issued twice.", paths=["refunds/**"], delivery="rule")
    write("Ledger rows are immutable.", paths=["ledger/**"], pinned=True)
    with days_on(31):
        assert gathered() == []  # no agent is connected yet
        served("src/app.py")
        assert [(each.kind, each.note) for each in gathered()] == [("never_served", unused)]


def test_memory_over_budget_names_the_note_that_earns_least(project, write, gathered):
    write("Money is held in integer cents.", delivery="rule", reason="Rounding. " * 20)
    long = write("Logs are JSON lines.", reason="The collector parses them. " * 25)
    write("Orders ship from Leeds.")
    assert gathered() == []
    type(project).objects.update(budget=300)
    assert [(each.kind, each.note) for each in gathered()] == [("over_budget", long)]


LONG = {"statement": "Logs are JSON lines.", "reason": "The collector parses them. " * 30}


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "incident"},
        {"kind": "environment"},
        {"kind": "rejected"},
        {"guard": {"text": ["print("]}},
    ],
)
def test_a_note_that_waits_for_trouble_is_never_switched_off(
    project, write, gathered, served, fields
):
    write(**LONG, paths=["logs/**"], **fields)
    plain = write("Orders ship from Leeds.")
    served("src/app.py")
    type(project).objects.update(budget=300)
    with days_on(31):
        assert [(each.kind, each.note) for each in gathered()] == [("over_budget", plain)]


def test_a_note_that_helped_is_not_over_budget(project, write, gathered, developer):
    give_feedback(project.memberships.get(user=developer), str(write(**LONG)), "helped")
    type(project).objects.update(budget=300)
    assert gathered() == []


@pytest.mark.parametrize(
    "ask",
    [
        PullOptions(moment="touch", paths=["logs/app.py"], budget=2000),
        PullOptions(moment="prompt", task="Make the collector parse JSON logs", budget=2000),
    ],
)
def test_a_note_that_the_work_lately_called_for_is_not_over_budget(
    project, write, gathered, served, post, lead, ask
):
    note = write(**LONG, paths=["logs/**"])
    assert str(note) in served()  # being in the full file is no sign of use
    type(project).objects.update(budget=300)
    [finding] = gathered("over_budget")
    member = project.memberships.get(user=lead)
    member.project.budget = 2000
    member.project.save(update_fields=["budget"])
    assert str(note) in pull(member, Caller("codex", "s1"), ask).text
    type(project).objects.update(budget=300)

    assert post(finding, "search_only").status_code == 409
    assert gathered("over_budget") == []
    with days_on(31):
        assert [each.note for each in gathered("over_budget")] == [note]


def test_the_finding_says_what_search_only_costs(project, write, gathered, signed_in, lead):
    write(**LONG)
    type(project).objects.update(budget=300)
    page = signed_in(lead).get(gathered("over_budget")[0].get_absolute_url())
    assert "No session would be sent it any more" in page.text


def test_marks_raise_findings_without_a_gathering(project, write, developer):
    drifted, doubted = write("Payments live in `src/pay.py`."), write("Orders ship from Leeds.")
    mark(drifted, drift="`src/pay.py` is missing.")
    give_feedback(project.memberships.get(user=developer), str(doubted), "wrong")
    tasks.catch_up(project.pk)
    assert set(project.findings.open().values_list("kind", "note")) == {
        ("drift", drifted.pk),
        ("wrong", doubted.pk),
    }
    mark(drifted, drift="")
    notes.confirm(fresh(doubted), doubted.owner)
    catch_up(project)
    assert not project.findings.open().exists()


def test_a_note_archived_during_a_gathering_leaves_no_finding(write, lead, gathered, monkeypatch):
    note, everything = write("Write clean code."), gathering._everything

    def slowly(project):
        yield from everything(project)
        notes.archive(note, lead)

    monkeypatch.setattr(gathering, "_everything", slowly)
    assert gathered() == []


@pytest.fixture
def swept(woken, django_capture_on_commit_callbacks):
    def swept():
        with django_capture_on_commit_callbacks(execute=True):
            tasks.sweep()
        return [task for task, _ in woken()]

    return swept


def test_the_sweep_gathers_weekly_and_when_rule_files_change(project, write, refer, swept):
    write("Logs are JSON lines.")
    assert swept() == [GATHER]
    tasks.gather(project.pk)
    assert swept() == []
    with days_on(7):
        assert swept() == [GATHER]
    refer("Always indent with tabs.")
    assert swept() == [GATHER]


def test_a_request_survives_a_lost_message_and_a_dead_worker(
    project, lead, write, signed_in, gathered, swept
):
    gathered()
    write("Tests need Redis running.")
    write("tests need redis running")
    signed_in(lead).post("/p/shop/grooming/gather/")  # its message is never delivered
    assert swept() == [GATHER]
    Gathering.objects.update(leased_until=timezone.now() + timedelta(minutes=5))
    tasks.gather(project.pk)
    assert not project.findings.exists()
    with days_on(0.01):
        tasks.gather(project.pk)
        assert project.findings.get().kind == "duplicate"
        assert swept() == []
