import pytest

from memory_app.recall.pulls import Ask, pull
from memory_app.recall.receipts import Caller
from review.actions import candidates
from review.insights.figures import Figures
from tests.actions.helpers import fresh

RULE = "Always use pnpm to install packages."


@pytest.fixture
def begin(project, developer):
    """begin(**ask) is session "work" asking for memory, on the main branch."""
    member = project.memberships.get(user=developer)
    return lambda **ask: pull(member, Caller("codex", "work", "main"), Ask(**ask))


@pytest.fixture
def correct(project, say):
    """correct("words") says them in that session, and returns the one diagnosis."""

    def correct(words=RULE, **options):
        say(words, id="work", backfill=False, **options)
        [repeat] = Figures(project).repeats
        return repeat.diagnosis

    return correct


def test_a_note_that_the_agent_had_was_ignored(write, begin, correct, signed_in, lead):
    note = write(RULE)
    begin()
    diagnosis = correct()
    assert diagnosis.case == "ignored"
    assert diagnosis.url.startswith(note.get_absolute_url())
    assert signed_in(lead).get(diagnosis.url).status_code == 200


def test_a_pull_after_the_correction_does_not_count(project, write, begin, correct):
    write(RULE)
    correct()
    begin()
    assert Figures(project).repeats[0].diagnosis.remedy == "Connect the agent"


@pytest.mark.parametrize(
    ("fields", "why"), [({"paths": ["web/**"]}, "scope"), ({"delivery": "search"}, "search-only")]
)
def test_a_note_out_of_reach_was_not_served(write, begin, correct, signed_in, lead, fields, why):
    write(RULE, **fields)
    begin(paths=["api/app.py"])
    diagnosis = correct()
    assert (diagnosis.case, why in diagnosis.why) == ("not_served", True)
    assert "open data-enter" in signed_in(lead).get(diagnosis.url).text


def test_a_note_cut_by_the_budget_is_pinned_in_one_click(write, begin, correct, signed_in, lead):
    note = write(RULE, reason="The lock file is its own. " * 35)
    begin(budget=300)
    diagnosis = correct()
    assert (diagnosis.case, "budget" in diagnosis.why) == ("not_served", True)
    client = signed_in(lead)
    assert f'action="{diagnosis.url}"' in client.get("/p/shop/insights/").text
    client.post(diagnosis.url, {"version": note.version})
    assert fresh(note).revision.pinned


def test_saying_the_opposite_leads_to_the_card(project, write, begin, correct):
    write(RULE)
    begin()
    diagnosis = correct("Never use pnpm to install packages.")
    assert diagnosis.case == "contradicted"
    assert diagnosis.url == project.candidates.get().get_absolute_url()


def test_a_note_in_a_known_contradiction_leads_to_the_finding(rivals, gathered, begin, correct):
    [finding] = gathered()
    begin()
    diagnosis = correct(rivals[0].revision.statement)
    assert (diagnosis.case, diagnosis.url) == ("contradicted", finding.get_absolute_url())


@pytest.mark.parametrize(("file", "case"), [("AGENTS.md", "ignored"), ("CLAUDE.md", "not_served")])
def test_a_rule_file_was_ignored_only_by_an_agent_that_loads_it(
    project, refer, correct, signed_in, lead, file, case
):
    refer(RULE, file)
    diagnosis = correct(agent="codex")
    assert diagnosis.case == case
    seen = {"version": diagnosis.about.version, "next": diagnosis.then}
    response = signed_in(lead).post(diagnosis.url, seen, follow=True)
    assert response.redirect_chain == [(diagnosis.then, 302)]
    assert [repeat.diagnosis.url for repeat in Figures(project).repeats] == [diagnosis.then]


def test_words_said_before_the_note_existed_are_no_repeat(project, say, lead):
    say(RULE)
    candidates.approve(project.candidates.get(), lead)
    say(RULE, days_ago=3)
    say("Never use pnpm to install packages.", days_ago=2)
    assert project.notes.get().evidence.count() == 2
    assert Figures(project).repeats == []
