import json

import pytest

from memory_app.pipeline.phrases import phrase_backlog, unphrased
from memory_app.recall.maintenance import forget
from memory_app.recall.models import Phrases
from review.actions import notes
from tests.agents.mock_model import Reply
from tests.recall.helpers import CENTS, REDIS, fresh

LOCK = "Regenerate the lockfile with make."


def answer(request):
    """Knows one phrase, and refuses to speak of money."""
    if CENTS in request.text:
        return Reply(stop="content_filter")
    shown = json.loads(request.body["messages"][-1]["content"])["notes"]
    phrased = {"applies_when": ["bump sharp"], "any_task": False}
    answers = [{"number": n["number"], **phrased} for n in shown if n["statement"] == LOCK]
    return Reply(json.dumps({"notes": answers}))


@pytest.fixture
def backend(model):
    model.respond = answer


@pytest.fixture
def found(with_token, lead):
    def found(query):
        answer = with_token(lead).get("/api/v1/projects/shop/search", {"q": query}).json()
        return [item["statement"] for item in answer["items"]]

    return found


def test_phrases_are_searched_without_a_decision_and_never_served(
    project, write, backend, found, with_token, lead
):
    for statement in (REDIS, CENTS, LOCK):
        write(statement)
    assert found("sharp") == []
    assert (phrase_backlog(), phrase_backlog()) == (True, False)
    assert found("sharp") == [LOCK]
    assert project.decisions.count() == 3
    assert "sharp" not in with_token(lead).get("/api/v1/projects/shop/memory").text


def test_rewording_a_note_ends_its_phrases(write, lead, backend, found):
    note = write(LOCK)
    phrase_backlog()
    notes.edit(fresh(note), lead, {"statement": REDIS})
    assert found("sharp") == []
    forget()
    assert not Phrases.objects.exists()
    assert phrase_backlog()


def test_notes_wait_for_a_model_that_is_down(write, model):
    write(LOCK)
    model.script(Reply("Down.", status=503))
    assert not phrase_backlog()
    assert unphrased().count() == 1
