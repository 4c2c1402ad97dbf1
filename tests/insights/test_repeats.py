from importlib import import_module

import pytest
from django.apps import apps

from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from review.actions import candidates, notes
from tests.actions.helpers import fresh
from tests.distill.llm.helpers import answer, proposal, related
from tests.support.pages import send

RULE = "Always use pnpm to install packages."
PAGE = "/p/shop/insights/"


@pytest.fixture
def begin(project, developer):
    """begin(**ask) is a session asking for memory, on the main branch."""
    member = project.memberships.get(user=developer)
    return lambda id="work", **ask: pull(member, Caller("codex", id, "main"), PullOptions(**ask))


@pytest.fixture
def page(signed_in, lead):
    return lambda: signed_in(lead).get(PAGE)


@pytest.fixture
def correct(say, page):
    """correct("words") says them in that session, and returns the one row of broken notes."""

    def correct(words=RULE, id="work", **options):
        say(words, id=id, backfill=False, **options)
        [row] = page().context["broken"]
        return row

    return correct


@pytest.mark.parametrize(("judged", "counted"), [(True, 1), (False, 0)])
def test_the_model_says_what_is_a_repeat(project, model, upload, write, judged, counted):
    write(RULE)
    words = "why is there a package-lock.json?"
    fields = {"statement": RULE, "related": related("repeats"), "repeated_correction": judged}
    model.script(answer(proposal(quote=words, **fields)))
    upload(words)
    distill_due()
    assert (project.repeated_corrections.count(), project.candidates.count()) == (counted, 0)


def test_a_note_that_the_agent_had_needs_a_guard(write, begin, correct, signed_in, lead):
    write(RULE)
    begin()
    row = correct()
    assert (row.times_served, row.remedy.label) == (1, "Add a guard")
    assert signed_in(lead).get(row.remedy.url).status_code == 200


def test_a_session_that_never_pulled_needs_connecting(write, correct):
    write(RULE)
    assert correct().remedy.label == "Connect the agent"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"paths": ["web/**"]}, "other_paths"), ({"delivery": "search"}, "search_only")],
)
def test_a_note_out_of_reach_needs_editing(write, begin, correct, fields, cause):
    note = write(RULE, **fields)
    begin(paths=["api/app.py"])
    row = correct()
    assert (row.repeats[0].cause, row.remedy.url) == (cause, f"{note.get_absolute_url()}?open=edit")


def test_a_note_cut_by_the_budget_is_pinned_in_one_click(write, begin, correct, page):
    note = write(RULE + " The lock file is its own." * 60)
    begin(budget=300)
    correct(note.revision.statement)
    send(page(), "pin/")
    assert fresh(note).revision.pinned


def test_a_note_in_a_known_contradiction_leads_to_the_finding(rivals, gathered, begin, correct):
    [finding] = gathered()
    begin()
    assert correct(rivals[0].revision.statement).remedy.url == finding.get_absolute_url()


@pytest.mark.parametrize(
    ("file", "label"), [("AGENTS.md", "Add a guard"), ("CLAUDE.md", "Make it a note")]
)
def test_a_rule_file_was_ignored_only_by_an_agent_that_loads_it(refer, correct, page, file, label):
    refer(RULE, file)
    remedy = correct(agent="codex").remedy
    assert remedy.label == label
    assert send(page(), "restore/").redirect_chain == [(remedy.then, 302)]
    assert [row.remedy.url for row in page().context["broken"]] == [remedy.then]


def test_a_rejection_is_not_mistaken_for_a_rule_files_line(project, refer, correct, page, lead):
    refer(RULE)
    correct()
    candidates.reopen(project.candidates.get(), lead)
    candidates.reject(project.candidates.get(), lead, "Already in the wiki.")
    assert [row.remedy.label for row in page().context["broken"]] == ["See what was decided"]


def test_words_said_before_the_note_existed_are_no_repeat(project, say, lead):
    say(RULE)
    candidates.approve(project.candidates.get(), lead)
    say(RULE, days_ago=3)
    assert project.notes.get().evidence.count() == 2
    assert not project.repeated_corrections.exists()


def test_archiving_a_note_changes_no_figure(write, say, page, lead):
    note = write(RULE)
    say(RULE), say(RULE)
    notes.archive(fresh(note), lead)
    assert "2 repeated corrections in 2 sessions" in page().text
    assert page().context["broken"] == []


def test_rescoping_a_note_keeps_the_cause_at_the_time(write, begin, correct, page, lead):
    note = write(RULE, delivery="search")
    begin()
    correct()
    notes.edit(fresh(note), lead, {"branch": "billing"})
    assert "The note was search-only" in page().text


def test_a_note_has_one_remedy(write, begin, correct, lead):
    note = write(RULE)
    begin()
    correct()
    notes.edit(fresh(note), lead, {"delivery": "search"})
    begin(id="next")
    row = correct(id="next")
    assert (len(row.repeats), row.remedy.label) == (2, "Serve it")


def test_an_upgrade_keeps_the_repeats_that_evidence_shows(project, write, refer, begin, say):
    write(RULE)
    refer("Never edit the lock file.")
    begin()
    say(RULE, "Never edit the lock file.", id="work", backfill=False)
    repeats = project.repeated_corrections.order_by("event")
    before = list(repeats.values_list("event", "revision", "card", "rule_file", "at"))
    repeats.delete()
    migration = import_module("memory_app.pipeline.migrations.0005_earlier_repeated_corrections")
    migration.store_repeats(apps, None)
    assert len(before) == 2
    assert list(repeats.values_list("event", "revision", "card", "rule_file", "at")) == before
