from django.template.loader import render_to_string

from memory_app.recall.effects import effect_of
from memory_app.recall.pulls import PullOptions, preview
from memory_app.recall.receipts import Caller
from review.actions.drafting import draft_revision
from tests.recall.helpers import CENTS, PNPM, many


def draft(statement, **fields):
    return draft_revision(None, {"statement": statement, "kind": "fact", "topic": "a/b", **fields})


def fill(project, write):
    """Notes until the budget is used up. Gives the weakest of those that are served."""
    many(write, 20)
    project.budget = 280
    project.save(update_fields=["budget"])
    return preview(project.memberships.first(), Caller(), PullOptions()).items[-1]


def test_the_effect_foretells_the_file(project, write, pull):
    weakest = fill(project, write)
    effect = effect_of(project, draft(PNPM, topic="area0/b", confidence=2))
    write(PNPM, topic="area0/b")
    after = pull()
    assert effect.served
    assert [weakest.id in line for line in effect.displaced] == [True]
    assert weakest.id not in after["ids"]
    assert effect.tokens == -(-len(after["text"].encode()) // 4)


def test_a_weak_or_search_only_draft_is_not_served(project, write):
    assert not effect_of(project, draft(PNPM, delivery="search")).served
    fill(project, write)
    effect = effect_of(project, draft(PNPM, confidence=1))
    assert (effect.served, effect.displaced) == (False, [])


def test_a_replaced_note_is_removed_not_displaced(project, write):
    old = write(CENTS, paths=["api/**"])
    effect = effect_of(project, draft(PNPM, paths=["api/**"]), replacing=[old])
    assert (effect.removed, effect.displaced) == ([f"- [{old}] {CENTS} (scope: `api/**`)"], [])
    assert PNPM in effect.added[0]


def test_an_earlier_handoff_is_replaced_not_displaced(project, write):
    old = write("Half of the refunds are moved.", kind="handoff")
    effect = effect_of(project, draft("All refunds are moved.", kind="handoff"))
    assert ([str(old) in line for line in effect.removed], effect.displaced) == ([True], [])


def test_a_card_says_who_still_gets_a_note_outside_the_file(project, write):
    def words(**fields):
        effect = effect_of(project, draft(PNPM, topic="area0/b", **fields))
        return render_to_string("desk/effect.html", {"preview": {"effect": effect}})

    fill(project, write)
    assert "hooks still get that note when it fits" in words(confidence=2)
    assert "hooks still get it when it fits" in words(confidence=1)
    assert "no session is sent it" in words(delivery="search")
    assert "still get" not in words(delivery="search")
