import pytest

from memory_app.teams.models import Project
from review.actions import candidates, notes
from review.organisation.tasks import sweep
from tests.actions.helpers import live
from tests.pipeline.queue.test_judging import judge  # noqa: F401

LESSON = "Store every timestamp in UTC."
REWORDINGS = [LESSON, "In UTC is how every timestamp is stored.", "Timestamps: store them in UTC."]


@pytest.fixture
def teach(project, join, lead, write, organisation):
    """teach(statements...) approves one in each of shop, web, api and docs, in turn."""
    projects = [project]
    for slug in ("web", "api", "docs"):
        projects.append(Project.objects.create(slug=slug))
        join("lead", "lead", projects[-1])
    in_turn = iter(projects)

    def teach(*statements, **edits):
        written = [write(statement, to=next(in_turn), **edits) for statement in statements]
        sweep()
        return written

    return teach


def test_the_third_project_brings_one_card_with_the_statement_alone(
    teach, organisation, keeper, developer, signed_in
):
    private = {"reason": "Atlantis broke.", "paths": ["atlantis/**"], "topic": "atlantis/lint"}
    first, _ = teach(LESSON, LESSON, **private)
    first.evidence.create(key="k", quote="Atlantis!", speaker=developer, at=first.created_at)
    assert not organisation.candidates.exists()

    teach(LESSON, **private)
    teach(LESSON, **private)

    card = organisation.candidates.get()
    page = signed_in(keeper).get("/inbox/").text
    assert (LESSON in page, "three projects" in page, card.warnings) == (True, True, [])
    assert "atlantis" not in page.lower()
    signed_in(keeper).post(f"{card.get_absolute_url()}approve/", {"version": card.version})
    assert live(Project.objects.get(slug="elsewhere")) == [LESSON]


def test_rewordings_make_one_card_that_says_it_is_a_guess(teach, organisation):
    teach(*REWORDINGS)
    assert "No model has judged" in organisation.candidates.get().warnings[0]


@pytest.mark.parametrize(("relation", "cards"), [("repeats", 1), ("compatible", 0)])
def test_a_model_has_the_last_word_on_rewordings(teach, organisation, judge, relation, cards):  # noqa: F811
    judge.relation = relation
    teach(*REWORDINGS)
    assert [card.warnings for card in organisation.candidates.all()] == [[]] * cards


def test_opposites_and_notes_of_one_project_do_not_count(teach, organisation, write):
    write(LESSON, topic="lint/again")
    teach(LESSON, LESSON, "Never store every timestamp in UTC.")
    assert not organisation.candidates.exists()


@pytest.mark.parametrize("edits", [{"branch": "next"}, {"kind": "workaround"}])
def test_passing_notes_do_not_count(teach, organisation, edits):
    teach(LESSON, LESSON, LESSON, **edits)
    assert not organisation.candidates.exists()


def test_what_the_keepers_have_decided_is_not_proposed_again(teach, organisation, keeper, lead):
    *_, third = teach(LESSON, LESSON, LESSON)
    candidates.reject(organisation.candidates.get(), keeper, "Each team’s own business.")
    notes.edit(third, lead, {"statement": REWORDINGS[1]})
    teach(LESSON)
    assert organisation.candidates.get().status == "rejected"


def test_a_rule_that_exists_is_not_proposed(teach, rule, organisation):
    rule(LESSON)
    teach(LESSON, LESSON, LESSON)
    assert not organisation.candidates.exists()
