from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.recall.relevance import CLEAR_FIT
from memory_app.search.index import Document, Index, Neighbour, Quota

BEST = [Quota(10)]

NOTES = {
    "redis": Document("Integration tests need Redis running on port 6380."),
    "lock": Document("After changing dependencies, regenerate the lockfile."),
    "freeze": Document("The Überweisung export is frozen until 2026-06-01."),
    "money": Document("Store amounts as integer cents.", applies_when=("adding a refund",)),
    "pool": Document(
        "Close connections in forked workers.",
        reason="They died with 'remaining connection slots are reserved'.",
    ),
    "chinese": Document("数据库迁移必须可以回滚"),
    "japanese": Document("テストデータは毎回削除する"),
    "migrate": Document("Every migration must be reversible.", paths=("backend/**",)),
    "locale": Document("Update every locale together."),
}


def build(notes, vectors=None):
    index = Index()
    for key, document in notes.items():
        index.add(key, document, (vectors or {}).get(key))
    return index


def keys(found):
    return [item.key for item in found]


def unit(*numbers):
    return np.array(numbers, dtype=np.float32) / np.float32(np.linalg.norm(numbers))


@pytest.fixture
def index():
    return build(NOTES)


@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("Ueberweisung", "freeze"),
        ("1.6.2026", "freeze"),
        ("2026", "freeze"),
        ("迁移", "chinese"),
        ("データ", "japanese"),
        ("lockf", "lock"),
        ("migrati", "migrate"),
        ("which port does redis use?", "redis"),
    ],
)
def test_search_finds_the_one_note(index, query, key):
    assert keys(index.search(query, None)) == [key]


@pytest.mark.parametrize(
    ("note", "task"),
    [
        (
            "Jede Migration braucht einen Rückweg.",
            "Schreib Datenbankmigrationen für den Rückwegtest",
        ),
        ("Las facturas se numeran por cliente.", "cambia la numeración en la facturación"),
        ("图片上传前必须压缩。", "给头像加一个上传图片的接口"),
        ("セーブデータは必ず暗号化する。", "装備もセーブデータに入れてください"),
    ],
)
def test_a_task_finds_the_note_in_its_own_language_by_words_alone(note, task):
    hits = build(NOTES | {"own": Document(note)}).for_task(task, None, BEST, clear_fits=CLEAR_FIT)
    assert keys(hits)[0] == "own"


def test_a_hit_says_why_it_matched(index):
    [hit] = index.search("refunds", None)
    assert hit.why == "words: refunds; applies when: adding a refund"


def test_an_error_at_the_end_of_a_long_log_finds_the_incident(index):
    log = "".join(f'File "/srv/mod{n}.py", line {n}, in step{n}\n' for n in range(5000))
    log += "psycopg.OperationalError: FATAL: remaining connection slots are reserved for superusers"
    [hit] = index.search(log, None)
    assert hit.key == "pool"
    assert "same wording" in hit.why


def test_a_note_that_is_like_the_best_fit_passes_one_that_fits_as_well_but_is_not():
    vectors = {
        "best": unit(0.8, 0.6, 0),
        "like the best": unit(0.5, 0.87, 0),
        "apart": unit(0.51, 0, 0.86),
        "like that": unit(0.4, 0, 0.92),
        "unrelated": unit(-0.5, 0, 0.87),
    }
    index = build(dict.fromkeys(vectors, Document("Some note.")), vectors)
    hits = index.for_task("a task", unit(1, 0, 0), [Quota(3)])
    assert keys(hits) == ["best", "like the best", "apart"]


DOCKER = Document(
    "With Colima, point DOCKER_HOST at its socket.",
    applies_when=(
        "run the store integration tests",
        "add a test for the shipment store",
        "fix a failing test in the internal package",
        "set up a new laptop",
        "upgrade testcontainers",
        "panic: rootless Docker not found",
    ),
)


@pytest.mark.parametrize(
    ("error", "found"),
    [
        ("go test ./internal/store\npanic: rootless Docker not found [recovered]", ["docker"]),
        ("go test ./internal/eta\n--- FAIL: expected 3, got 5", []),
    ],
)
def test_an_error_that_only_shares_the_setting_of_a_notes_phrases_finds_nothing(error, found):
    index = build(NOTES | {"docker": DOCKER})
    assert keys(index.for_error(error, None, ["docker", "pool"], limit=3)) == found


def test_a_path_that_a_log_repeats_is_no_quotation_of_its_error():
    private = Document("Set GOPRIVATE to git.example.test before fetching modules.")
    index = build(NOTES | {"private": private, "hooks": Document("Never skip the git hooks.")})
    log = "".join(f"ok git.example.test/shop/package{n} (cached)\n" for n in range(40))
    assert index.for_error(log, None, ["private"], limit=3) == []


@pytest.mark.parametrize("query", ["", "the", "?!", "banana bread", "638", "\x00\ud800"])
def test_nothing_is_found_when_nothing_is_relevant(index, query):
    assert index.search(query, None) == []
    assert index.for_task(query, None, BEST) == []


def test_an_empty_index_answers_everything_with_nothing():
    index, vector = Index(), unit(1, 0)
    assert index.search("redis", vector) == index.for_task("redis", vector, BEST) == []
    assert index.neighbours("redis", vector) == index.close_pairs() == []
    assert index.suggestions("redis") == []


def test_meaning_finds_a_note_that_shares_no_word():
    index = build(NOTES, {"money": unit(1, 0, 0), "redis": unit(0, 1, 0)})
    [hit] = index.search("currency", unit(1, 0.1, 0.5))
    assert (hit.key, hit.why) == ("money", "similar meaning")


def test_a_note_awaiting_its_vector_still_beats_a_vague_match():
    index = build(NOTES, {"money": unit(1, 0)})
    assert keys(index.search("redis", unit(1, 1.5))) == ["redis", "money"]


def test_vectors_of_a_script_that_the_model_cannot_read_are_ignored():
    index = build(NOTES, {"chinese": unit(1, 0), "japanese": unit(1, 0), "money": unit(0, 1)})
    assert index.search("今天天气", unit(1, 1)) == []
    assert index.close_pairs() == []


def test_a_vector_from_another_model_is_refused_and_the_note_kept():
    index = build(NOTES, {"money": unit(1, 0)})
    with pytest.raises(ValueError, match="another model"):
        index.add("money", Document("Other words."), unit(1, 0, 0))
    assert keys(index.search("cents", None)) == ["money"]


def test_suggestions_mend_a_spelling_and_otherwise_offer_words_that_find_something(index):
    assert index.suggestions("migartion") == ["migration"]
    offered = index.suggestions("banana")
    assert offered
    assert all(index.search(word, None) for word in offered)


def test_suggestions_reveal_nothing_of_hidden_notes(index):
    offered = index.suggestions("migartion", only={"redis"})
    assert offered
    assert all(word in NOTES["redis"].statement for word in offered)


def test_the_allowed_set_applies_before_the_limit():
    index = build({n: Document("Use Redis.") for n in range(100)})
    assert keys(index.search("redis", None, limit=2, only={98, 99, 500})) == [98, 99]
    assert keys(index.search("redis", None, limit=2, without={0})) == [1, 2]
    assert index.search("redis", None, only=set()) == []


def test_each_quota_brings_its_best_above_its_floor():
    vectors = {"money": unit(1, 0), "pool": unit(1, 1), "lock": unit(1, 3), "redis": unit(0, 1)}
    quotas = [Quota(1, 0.1), Quota(5, 0.05, among={"lock", "redis"})]
    hits = build(NOTES, vectors).for_task("round the invoice total correctly", unit(1, 0), quotas)
    assert keys(hits) == ["money", "lock"]


@pytest.mark.parametrize(
    ("others", "found"),
    [
        ({"pool": unit(1, 4)}, ["money"]),
        ({"pool": unit(1, 4), "lock": unit(1, 1)}, ["money", "lock", "pool"]),
    ],
)
def test_looser_fits_come_only_once_two_notes_fit_clearly(others, found):
    index = build(NOTES, {"money": unit(1, 0), "redis": unit(-1, 0), **others})
    assert keys(index.for_task("zzz", unit(1, 0), [Quota(5, 0.05)], clear_fits=CLEAR_FIT)) == found
    assert index.for_task("zzz", unit(1, -9), [Quota(5, -1)], clear_fits=CLEAR_FIT) == []


@pytest.mark.parametrize(
    ("note", "chatter", "task"),
    [
        ("Die Frist ist ab Zustellung.", "Hallo, wie ist die Lage?", "Ändere mir die Frist"),
        ("Los envíos se declaran.", "Gracias, se ve muy bien", "Cambia el precio de los envíos"),
    ],
)
def test_being_in_the_same_language_is_no_fit(note, chatter, task):
    vectors = dict.fromkeys(NOTES, unit(0, 1)) | {"own": unit(1, 0)}
    index = build(NOTES | {"own": Document(note)}, vectors)
    assert index.for_task(chatter, unit(1, 0), BEST, clear_fits=CLEAR_FIT) == []
    assert keys(index.for_task(task, unit(1, 0), BEST, clear_fits=CLEAR_FIT)) == ["own"]


def test_a_scoped_note_gives_way_to_one_that_fits_about_as_well():
    notes = {"scoped": Document("One.", paths=["web/**"]), "plain": Document("Two.")}
    index = build(notes, {"scoped": unit(1, 0), "plain": unit(4, 1)})
    for less, first in (0, "scoped"), (0.08, "plain"):
        assert keys(index.for_task("zzz", unit(1, 0), [Quota(1, scoped_less=less)])) == [first]


def test_the_words_of_a_path_find_its_note_when_the_task_does_not():
    index = build(NOTES, dict.fromkeys(NOTES, unit(1, 0)))
    quota = Quota(5, 0, among=NOTES, paths=["tests/redis.py"], leeway=0.2)
    assert keys(index.for_task("zzz", unit(0, 1), [quota], clear_fits=CLEAR_FIT)) == ["redis"]


def test_the_vector_of_its_phrases_finds_a_note_but_makes_no_neighbour():
    index = build(NOTES, {"redis": unit(0, 0, 1)})
    index.add("lock", NOTES["lock"], unit(1, 0, 0), unit(0, 1, 0))
    assert keys(index.search("bump sharp", unit(0, 1, 0))) == ["lock"]
    assert index.neighbours("bump sharp", unit(0, 1, 0)) == []


def test_neighbours_come_by_meaning_or_by_words():
    index = build(NOTES, {"money": unit(1, 0), "lock": unit(0, 1)})
    assert index.neighbours("No floats for prices.", unit(1, 0)) == [Neighbour("money", 1.0)]
    assert index.neighbours("Tests need no Redis.", unit(-1, -1)) == [Neighbour("redis", None)]


def test_close_pairs_are_listed_once_closest_first():
    notes = NOTES | {"redis2": Document("Integration tests need Redis on port 6379.")}
    index = build(notes, {"money": unit(1, 0), "pool": unit(1, 0.1), "lock": unit(0, 1)})
    pairs = [(pair.a, pair.b, pair.similarity) for pair in index.close_pairs()]
    assert pairs == [("money", "pool", 0.995), ("redis", "redis2", None)]
    assert len(index.close_pairs(only={"money", "pool", "redis"})) == 1


def test_many_copies_make_few_pairs_that_leave_none_out():
    copies = range(200)
    index = build(dict.fromkeys(copies, NOTES["redis"]), dict.fromkeys(copies, unit(1, 0)))
    pairs = index.close_pairs()
    assert len(pairs) <= 6 * len(copies)
    assert {key for pair in pairs for key in (pair.a, pair.b)} == set(copies)


texts = st.lists(st.sampled_from(["redis", "test", "cache", "port", "deploy"]), max_size=5)
vectors = st.sampled_from([None, unit(1, 0), unit(0, 1), unit(1, 1)])
changes = st.lists(st.tuples(st.integers(0, 25), st.none() | texts, vectors), max_size=50)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(changes, st.sets(st.integers(0, 25)), texts, vectors)
def test_history_and_hidden_notes_leave_no_trace(changes, hidden, words, vector):
    used, fresh, final, query = Index(), Index(), {}, " ".join(words)
    for key, text, its_vector in changes:
        if text is None:
            used.remove(key)
            final.pop(key, None)
        else:
            final[key] = Document(" ".join(text)), its_vector
            used.add(key, *final[key])
    for key in sorted(final.keys() - hidden):
        fresh.add(key, *final[key])
    assert len(used) == len(final)
    for ask in (Index.search, partial(Index.for_task, quotas=BEST), Index.neighbours):
        assert ask(used, query, vector, without=hidden) == ask(fresh, query, vector)
    assert used.suggestions(query, without=hidden) == fresh.suggestions(query)
