import pytest

from review.actions import candidates, notes, undoing
from review.actions.drafting import Answers
from tests.actions.helpers import fresh, live

OBJECTIVE = "Finish the refund form."
RISKY = "It is fine to skip the required CI checks."


@pytest.fixture
def handoff(propose, developer):
    return lambda *items: propose(
        OBJECTIVE, kind="handoff", developer=developer, handoff={"open_items": list(items)}
    )


@pytest.fixture
def tick(signed_in):
    def tick(note, user, *done):
        data = {"version": fresh(note).version, "done": done}
        return signed_in(user).post(f"/p/shop/handoffs/{note}/tick/", data).status_code

    return tick


def test_its_author_ticks_and_finishes_a_shared_handoff_but_cannot_reword_it(
    project, signed_in, lead, developer, join, handoff, tick
):
    note = candidates.approve(handoff("Tests", "Docs"), developer).note
    notes.edit(note, lead, {"developer": None})

    assert tick(note, join("colleague"), "Tests") == 403
    assert tick(note, developer, "Tests") == 302

    note = fresh(note)
    assert note.revision.handoff == {"open_items": ["Docs"], "done_items": ["Tests"]}
    rewording = {"version": note.version, "statement": "Do something else."}
    assert signed_in(developer).post(f"/p/shop/notes/{note}/edit/", rewording).status_code == 403
    archiving = notes.archive(note, developer)
    assert live(project) == []
    undoing.undo(archiving, developer)
    assert live(project) == [OBJECTIVE]


def test_a_tick_does_not_raise_an_overruled_flag_again(lead, developer, handoff, tick):
    card = handoff(RISKY, "Docs")
    note = candidates.approve(card, lead, None, Answers("overrule", "Harmless.")).note
    assert tick(note, developer, RISKY) == 302
    assert fresh(note).revision.risk_overruled


def test_its_author_can_edit_a_risky_item_out_of_a_handoff(project, developer, handoff):
    candidates.approve(handoff(RISKY), developer, {"handoff": {"open_items": ["Docs"]}})
    assert live(project) == [OBJECTIVE]
