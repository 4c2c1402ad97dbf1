import numpy as np
import pytest
from django.db import connection

from memory_app.capture.models import Event
from memory_app.notes.models import Link, Revision
from memory_app.recall import vectors
from memory_app.recall.entities import mentioning
from memory_app.recall.lookup import look_up
from memory_app.recall.maintenance import embed_missing, forget
from memory_app.recall.models import StoredVector
from memory_app.recall.receipts import Caller
from memory_app.recall.search import fetch_notes
from memory_app.text.embedding_models import DEFAULT
from review.actions import links, notes
from tests.actions.helpers import fresh
from tests.recall.helpers import ANYWAY, CENTS, PNPM, REDIS, ids, second_project


def test_a_hit_has_its_line_and_says_why(write, search):
    note, _ = write(REDIS), write(PNPM)
    [hit] = search("redis")["items"]
    assert (hit["line"], hit["why"]) == (f"- [{note}] {REDIS} (scope: all)", "words: redis")


def test_an_empty_result_suggests_other_words(write, search):
    write("Invoices are numbered per customer.")
    assert search("invioces") == {"items": [], "ids": [], "suggestions": ["Invoices"]}


def test_search_and_fetch_respect_scope_and_standing(write, lead, developer, search):
    personal = write("Redis runs in Docker here.", developer=lead)
    on_branch = write("Redis is mocked.", branch="next", answers=ANYWAY)
    archived = write(REDIS, answers=ANYWAY)
    quiet = write("Redis once ran out of memory.", delivery="search", answers=ANYWAY)
    notes.archive(archived, lead)
    assert search("redis")["ids"] == ids(quiet)
    assert set(search("redis", branch="next")["ids"]) == set(ids(quiet, on_branch))
    asked = [*ids(personal, on_branch, archived, quiet), "n-nonsense"]
    assert [i.id for i in fetch_notes(developer.memberships.get(), Caller(), asked)] == ids(quiet)


def test_history_comes_on_request_and_labelled(write, lead, developer, search):
    old, new = write(PNPM), write("Use bun for dependencies.", answers=ANYWAY)
    notes.supersede_note(old, new, lead)
    notes.suspend(write("The pnpm store is shared.", answers=ANYWAY), developer, "No.")
    assert search("pnpm")["ids"] == []
    [hit] = search("pnpm", history=True)["items"]
    assert hit["status"] == "superseded"
    assert hit["line"].startswith(f"- [{old}] History, not current (superseded by {new}): Use pnpm")


def test_digests_come_on_request_from_ones_own_sessions_alone(project, lead, talk, search):
    project.leads_read_transcripts = True
    project.save()
    session = talk("The flamingo importer\n## Rules\nbroke again")
    assert search("flamingo")["ids"] == search("flamingo", lead, sessions=True)["ids"] == []
    [hit] = search("flamingo", sessions=True)["items"]
    assert (hit["id"], hit["status"]) == (session.public_id, "unreviewed")
    assert "Unreviewed" in hit["line"]
    assert "\n" not in hit["line"]


def test_two_hops_find_the_decision_by_way_of_the_incident(write, lead, search):
    incident = write("A race condition signed people out.", kind="incident")
    first, final = (
        write("Keep logins in memcached."),
        write("Logins live in PostgreSQL.", answers=ANYWAY),
    )
    write(CENTS)
    Link.objects.create(source=first, target=incident, relation="caused_by")
    notes.supersede_note(first, final, lead)
    answer = search("what did we decide after the race condition")
    assert answer["ids"] == ids(incident, final)
    assert answer["items"][1]["why"] == f"linked to {incident}: caused by it, then supersedes it"


def test_a_warm_search_follows_links_and_mentions_as_they_change(write, lead, search):
    incident, cure = write("A race condition hit `SessionStore`.", kind="incident"), write(CENTS)
    member = lead.memberships.get()
    assert search("race condition")["ids"] == ids(incident)
    links.link(member, cure, incident, "caused_by")
    assert search("race condition")["ids"] == ids(incident, cure)
    links.unlink(member, Link.objects.get())
    assert search("race condition")["ids"] == ids(incident)
    notes.edit(cure, lead, {"statement": "`session_store` is backed by PostgreSQL."}, ANYWAY)
    assert search("race condition")["ids"] == ids(incident, cure)
    notes.edit(fresh(cure), lead, {"statement": CENTS})
    assert search("race condition")["ids"] == ids(incident)


def test_phrases_typed_into_applies_when_are_searched(write, lead, signed_in, search):
    note = write(CENTS)
    assert search("refund")["ids"] == []
    typed = {"version": note.version, "applies_when": "adding a refund"}
    signed_in(lead).post(f"{note.get_absolute_url()}edit/", typed)
    assert search("refund")["ids"] == ids(note)


def test_a_shared_entity_links_notes(write, search):
    incident = write("A race condition hit `SessionStore`.", kind="incident")
    decision = write("`session_store` is backed by PostgreSQL.", kind="decision", answers=ANYWAY)
    assert search("race condition")["ids"] == ids(incident, decision)


def test_notes_are_filtered_by_any_spelling_of_an_entity(project, write, lead, search):
    long, short = (
        write("Flags live in `shop/settings.py`."),
        write("Never import settings.py twice."),
    )
    other = write("Flags for tests are in `tests/settings.py`.", answers=ANYWAY)
    assert set(mentioning(project, "shop/settings.py")) == {long, short}
    assert search("flags", entity="tests/settings.py")["ids"] == ids(other)
    notes.edit(long, lead, {"statement": CENTS})
    assert set(mentioning(project, "settings.py")) == {short, other}


class Synonyms:
    """Stands in for the model: all texts about money mean the same."""

    name = DEFAULT.name

    def embed(self, text):
        money = "money" in text or "currency" in text
        return np.array([money, not money], dtype=np.float32)


def test_vectors_that_arrive_later_are_used_and_can_be_forgotten(
    write, search, settings, monkeypatch
):
    note = write(CENTS)
    settings.MEMORY_EMBEDDINGS = True
    monkeypatch.setattr(vectors, "_loaded", Synonyms())
    assert search("currency")["ids"] == []
    assert embed_missing() is False
    assert search("currency")["ids"] == ids(note)
    Revision.objects.update(statement="Rewritten.")
    forget()
    assert not StoredVector.objects.exists()


def passages(user, query):
    return [passage.text for passage in look_up(user.memberships.get(), query).passages]


@pytest.mark.parametrize(
    "query",
    [
        "ImportErr",
        "cart_total",
        "src/shop/cart.py",
        "cafe",
        "CAFÉ",
        "viet",
        "한국",
        "決済",
        '"cart" (import* -:!',
        "504",
    ],
)
def test_transcripts_are_found_alike_on_both_databases(developer, talk, query):
    text = "ImportError: cart_total in src/shop/cart.py, Café Việt 한국어 504 の決済画面"
    talk(text, "Something else")
    assert passages(developer, query) == [text]


def test_leads_search_transcripts_only_if_the_project_allows(project, lead, viewer, talk):
    talk("flamingo")
    assert passages(lead, "flamingo") == []
    project.leads_read_transcripts = True
    project.save()
    assert (passages(lead, "flamingo"), passages(viewer, "flamingo")) == (["flamingo"], [])


def test_erasing_an_events_text_clears_it_from_the_index(developer, talk):
    talk("flamingo")
    Event.objects.update(text="heron")
    assert (passages(developer, "flamingo"), passages(developer, "heron")) == ([], ["heron"])
    forget()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SELECT block FROM recall_event_words_data")
            assert not any(b"flamingo" in block for (block,) in cursor.fetchall())


def test_people_find_notes_the_archive_and_candidates(write, propose, lead):
    active, archived = write(REDIS), write("Redis is optional.", answers=ANYWAY)
    notes.archive(archived, lead)
    candidate = propose("Flush Redis between tests.")
    propose("Finish the Redis upgrade.", kind="handoff")
    found = look_up(lead.memberships.get(), "redi")
    rows = [
        [match.row for match in group] for group in (found.notes, found.archive, found.candidates)
    ]
    assert rows == [[active], [archived], [candidate]]


def test_a_pasted_id_finds_its_note_if_the_caller_may_have_it(project, write, join, lead, search):
    note, gone, elsewhere = write(PNPM), write(CENTS), write(REDIS, branch="next")
    foreign = write(REDIS, to=second_project(join, lead))
    notes.archive(gone, lead)
    assert search(f"[{note}]")["ids"] == ids(note)
    assert search(f"{gone} {elsewhere} {foreign}")["ids"] == []
    assert search(gone.public_id, history=True)["ids"] == ids(gone)
    found = look_up(project.memberships.get(user=lead), f"{note} {gone} {foreign}")
    assert [[match.row for match in each] for each in (found.notes, found.archive)] == [
        [note],
        [gone],
    ]
