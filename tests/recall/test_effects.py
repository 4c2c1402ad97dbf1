from memory_app.recall.effects import effect_of
from review.actions.drafting import draft_revision
from tests.recall.helpers import CENTS, PNPM, many


def draft(statement, **fields):
    return draft_revision(None, {"statement": statement, "kind": "fact", "topic": "a/b", **fields})


def test_the_effect_foretells_the_file(project, write, pull):
    weakest, *_ = many(write, 20)
    effect = effect_of(project, draft(PNPM, confidence=2))
    write(PNPM, topic="a/b")
    after = pull()
    assert effect.served
    assert [weakest.public_id in line for line in effect.displaced] == [True]
    assert weakest.public_id not in after["ids"]
    assert effect.tokens == -(-len(after["text"].encode()) // 4)


def test_a_weak_or_search_only_draft_is_not_served(project, write):
    assert not effect_of(project, draft(PNPM, delivery="search")).served
    many(write, 20)
    effect = effect_of(project, draft(PNPM, confidence=1))
    assert (effect.served, effect.displaced) == (False, [])


def test_a_replaced_note_is_removed_not_displaced(project, write):
    old = write(CENTS, paths=["api/**"])
    effect = effect_of(project, draft(PNPM, paths=["api/**"]), replacing=[old])
    assert (effect.removed, effect.displaced) == ([f"- [{old}] {CENTS} (scope: `api/**`)"], [])
    assert PNPM in effect.added[0]
