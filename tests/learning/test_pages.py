"""What `memory learn` sent is other people's writing, and no session of whoever sent it."""

import pytest

from memory_app.capture.sources import Source, SourcePost, store_sources
from memory_app.notes.models import Candidate, Revision
from memory_app.pipeline.sessions.distilling import distill_due
from review.desk.checklist import checklist
from review.pages.guards import back_test
from tests.distill.llm.helpers import answer, proposal

CENTS = "We keep money in cents here."


@pytest.fixture
def member(project, lead):
    return project.memberships.get(user=lead)


@pytest.fixture
def reviewed(member, model):
    """reviewed(link) -> the card from a thread in which ben asks and ana answers."""

    def reviewed(link="https://forge.example/1"):
        posts = [
            SourcePost("1", "ben", "Why not floats?", None, ""),
            SourcePost("2", "ana", CENTS, None, link),
        ]
        store_sources(member, "reviews", [Source("0", "Totals", "", ["gen/api.ts"], posts, [])])
        model.script(answer(proposal(event=3, quote=CENTS, statement="Use cents.")))
        distill_due()
        return Candidate.objects.get()

    return reviewed


def test_each_post_is_shown_under_its_authors_name(reviewed, signed_in, with_token, lead):
    card = reviewed()
    for shown in (card, card.session):
        page = signed_in(lead).get(shown.get_absolute_url()).text
        assert f'"eyebrow">{lead}' not in page
        assert all(f'"eyebrow">{name}<' in page for name in ("ana", "ben"))
    [item] = with_token(lead).get("/api/v1/projects/shop/candidates").json()["items"]
    assert item["evidence"][0]["author"] == "ana"


@pytest.mark.parametrize(
    ("link", "is_link"),
    [("https://forge.example/1", True), ("http://forge/1", True), ("javascript://x/", False)],
)
def test_only_a_web_address_is_a_link(reviewed, signed_in, lead, link, is_link):
    page = signed_in(lead).get(reviewed(link).get_absolute_url()).text
    assert link in page
    assert (f'href="{link}"' in page) == is_link


def test_a_thread_about_a_file_is_no_edit_of_it(reviewed, member):
    reviewed()
    tried = back_test(Revision(guard={"paths": ["gen/**"]}), member)
    assert (tried.fired, tried.sessions) == (0, 0)


def test_it_is_neither_a_connected_agent_nor_a_backfill(reviewed, member):
    reviewed()
    assert [step.label for step in checklist(member) if step.done] == ["Set up a model"]
