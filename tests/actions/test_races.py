"""Real threads, connections and commits."""

from functools import partial

import pytest
from django.db import IntegrityError

from memory_app.notes.models import Decision, Note
from review.actions import candidates, notes
from review.actions.refusals import Contradicts, Refused, Stale, TopicTaken
from tests.actions.helpers import fresh, live
from tests.support.races import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def race(*actions):
    """The type of each action's result or refusal."""
    return [type(result) for result in at_once(*actions, refusals=Refused)]


def test_two_notes_on_one_topic_and_scope_cannot_both_be_active(project, lead, propose):
    statements = ["Tests need Redis.", "Money is in cents.", "Logs are JSON.", "Dates are in UTC."]
    cards = [propose(statement, topic="one/topic") for statement in statements]

    results = race(*(partial(candidates.approve, card, lead) for card in cards))

    assert (results.count(Decision), results.count(TopicTaken)) == (1, 3)
    assert len(live(project)) == 1


def test_the_database_holds_that_line_by_itself(lead, write):
    first = write("Tests need Redis.", topic="one/topic")
    notes.archive(first, lead)
    write("Money is in cents.", topic="one/topic")
    with pytest.raises(IntegrityError):
        Note.objects.filter(pk=first.pk).update(status="active")


def test_of_two_leads_on_one_card_one_wins(lead, join, propose):
    card, second = propose("Tests need Redis."), join("second", "lead")

    results = race(
        partial(candidates.approve, card, lead),
        partial(candidates.reject, fresh(card), second, "No"),
    )

    assert set(results) == {Decision, Stale}
    assert Decision.objects.count() == 1


def test_both_sides_of_a_contradiction_cannot_slip_in_together(project, lead, propose):
    cards = [propose(f"{start} pnpm to install packages.") for start in ("Use", "Never use")]
    results = race(*(partial(candidates.approve, card, lead) for card in cards))
    assert set(results) == {Decision, Contradicts}
