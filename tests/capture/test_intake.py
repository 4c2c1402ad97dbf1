import pytest

from memory_app.capture import intake
from memory_app.capture.models import Event, Session
from memory_app.transcripts import events as transcript
from tests.support.races import at_once


@pytest.fixture
def store(developer):
    def store(events, *, id="s1", by=developer, **fields):
        member = by.memberships.select_related("project", "user").get()
        return intake.store(member, transcript.Session("codex", id, events=events, **fields))

    return store


def turns(count, prefix="e"):
    return [
        transcript.Event(f"{prefix}{n}", "human", f"Turn {n}", origin=f"o{n}") for n in range(count)
    ]


def texts():
    return list(Event.objects.order_by("session", "position").values_list("text", flat=True))


def test_uploading_twice_stores_once(store):
    store(turns(3))
    again = store(turns(3))
    assert (again.stored, again.repeated, len(texts())) == (0, 3, 3)


def test_a_grown_session_gains_its_new_events_and_is_no_longer_ended(store, monkeypatch):
    monkeypatch.setattr("memory_app.batches.BATCH", 2)
    store(turns(3), ended=True)
    assert store(turns(7)).stored == 4
    session = Session.objects.get()
    assert (session.event_count, session.ended) == (7, False)
    assert texts() == [f"Turn {n}" for n in range(7)]


def test_a_repeat_does_not_restart_the_idle_clock(store):
    store(turns(1))
    arrived = Session.objects.get().arrived_at
    store(turns(1))
    assert Session.objects.get().arrived_at == arrived


def test_a_fork_adds_only_its_own_events_even_for_another_person(store, lead):
    store(turns(3))
    assert store(turns(4, prefix="f"), id="fork", by=lead).stored == 1


def test_another_project_keeps_its_own_copy(store, outsider):
    store(turns(2))
    assert store(turns(2), by=outsider).stored == 2


def test_events_without_an_origin_are_told_apart_by_id(store):
    events = [transcript.Event(id, "human", "Yes") for id in ("1", "2", "2")]
    assert (store(events).stored, store(events, id="s2").stored) == (2, 2)


def test_secrets_and_unstorable_characters_never_reach_the_database(store):
    token = "ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p"
    store([transcript.Event("1", "tool", f"a\0b\ud800 {token}", command=f"gh auth {token}")])
    assert token not in str(Event.objects.values().get())


def test_racing_uploads_of_one_session_store_each_event_once(transactional_db, store):
    results = at_once(*(lambda n=n: store(turns(n)) for n in (40, 60, 60, 50)))
    assert sum(result.stored for result in results) == 60
    assert texts() == [f"Turn {n}" for n in range(60)]
    assert Session.objects.get().event_count == 60


def test_racing_forks_store_each_origin_once(transactional_db, store):
    events = {"a": turns(200, "a"), "b": turns(200, "b"), "c": turns(200, "c")[::-1]}
    results = at_once(*(lambda id=id: store(events[id], id=id) for id in events))
    assert sum(result.stored for result in results) == len(set(texts())) == len(texts()) == 200
