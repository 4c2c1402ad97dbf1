"""Whoever runs `memory learn` relays many people's words, and has said none of them."""

import pytest

from memory_app.capture.sources import Source, SourcePost, store_sources
from memory_app.notes.models import Candidate
from memory_app.pipeline.sessions.distilling import distill_due
from tests.distill.llm.helpers import RULE, answer, proposal, related
from tests.pipeline.conftest import upload

__all__ = ["upload"]

REVERSAL = "We went back to npm, and pnpm is gone."


@pytest.fixture
def review(project, developer):
    def review(words, *authors):
        posts = [SourcePost(author, author, words, None, "") for author in authors]
        thread = Source(words, "Installing", "", [], posts, [])
        store_sources(project.memberships.get(user=developer), "reviews", [thread])
        distill_due()

    return review


def test_a_review_comment_does_not_withdraw_its_uploaders_card(model, upload, review):
    model.script(answer(proposal()), answer(proposal(quote=REVERSAL, related=related("withdraws"))))
    upload(RULE)
    distill_due()
    review(REVERSAL, "ana")
    assert "no longer holds" in Candidate.objects.get(status="pending").warnings[0]


def test_one_reviewer_does_not_outvote_two(model, review):
    twice = proposal(more_quotes=[{"event": 3, "quote": RULE}])
    reversal = proposal(quote=REVERSAL, statement="Use npm.", related=related("contradicts"))
    model.script(answer(twice), answer(reversal))
    review(RULE, "ana", "ben")
    review(REVERSAL, "cem")
    assert Candidate.objects.filter(status="pending").count() == 2
