"""Two writers that want the same rows in opposite orders. Each of these would be a deadlock."""

from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory_app.capture.intake import store
from memory_app.capture.models import Event
from memory_app.capture.sources import Source, store_sources
from memory_app.distill.llm.judging import Judgement
from memory_app.notes import verdicts
from memory_app.notes.models import Firing, Link, Verdict
from memory_app.pipeline.queue import judging
from memory_app.recall.maintenance import prune_receipts
from memory_app.recall.models import ServedOnce
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project
from memory_app.text.strings import fingerprint
from memory_app.transcripts import events as transcript
from review.actions import links, notes, sharing, undoing
from tests.actions.helpers import fresh, live
from tests.support.races import open_transaction

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time."),
]
STATEMENTS = ["Tests need Redis.", "Money is in cents."]
EITHER_ORDER = pytest.mark.parametrize("step", [1, -1])


@pytest.fixture
def member(developer):
    return developer.memberships.get()


def upload(member, session, *origins):
    events = [transcript.Event(origin, "human", origin, origin=origin) for origin in origins]
    return store(member, transcript.Session("codex", session, events=events)).stored


def test_forks_that_hold_the_same_events(member):
    with open_transaction() as meanwhile:
        upload(member, "parent", "first")
        fork = meanwhile(lambda: upload(member, "fork", "second", "first", "its own"))
        upload(member, "parent", "second")

    assert fork.result() == 1
    stored = Event.objects.order_by("pk").values_list("text", "position")
    assert list(stored) == [("first", 1), ("second", 2), ("its own", 1)]


def test_two_people_who_send_the_same_commits(member, lead):
    def learn(member, *ids):
        return store_sources(member, "history", [Source(id, id, "", [], [], []) for id in ids])

    with open_transaction() as meanwhile:
        learn(member, "first")
        theirs = meanwhile(lambda: learn(lead.memberships.get(), "second", "first"))
        learn(member, "second")

    assert (theirs.result(), Event.objects.count()) == (0, 2)


def test_an_upload_does_not_wait_for_a_decision(member, write):
    with open_transaction() as meanwhile:
        write(STATEMENTS[0])
        assert meanwhile(lambda: upload(member, "s1", "first")).done()


@EITHER_ORDER
def test_firings_and_a_decision_about_their_notes(write, lead, developer, with_token, step):
    guarded = [write(statement, guard={"commands": ["npm *"]}) for statement in STATEMENTS]
    same = {"revision": 1, "pattern": "npm *", "overridden": True, "at": 1.7e9}
    firings = [same | {"key": f"{note.pk:032x}", "note": note.public_id} for note in guarded]
    client, body = with_token(developer), {"agent": "codex", "firings": firings}
    first, second = guarded[::step]

    with open_transaction() as meanwhile:
        notes.edit(first, lead, {"reason": "It is so."})
        meanwhile(
            lambda: client.post("/api/v1/projects/shop/guards/firings", body, "application/json")
        )
        notes.edit(second, lead, {"reason": "It is so."})

    assert Firing.objects.count() == 2


@EITHER_ORDER
def test_pruning_receipts_and_a_decision_about_their_notes(project, write, lead, step):
    first, second = [write(statement) for statement in STATEMENTS][::step]
    served, long_ago = f"{first.public_id}.1 {second.public_id}.1", timedelta(days=1000)
    project.receipts.create(user=lead, version=2, served=served, at=timezone.now() - long_ago)

    with open_transaction() as meanwhile:
        notes.edit(first, lead, {"reason": "It is so."})
        meanwhile(prune_receipts)
        notes.edit(second, lead, {"reason": "It is so."})

    assert (ServedOnce.objects.count(), project.receipts.count()) == (2, 0)


@EITHER_ORDER
def test_a_link_and_a_decision_about_both_its_notes(write, lead, step):
    linked = [write(statement) for statement in STATEMENTS]
    first, second = linked[::step]

    with open_transaction() as meanwhile:
        notes.edit(first, lead, {"reason": "It is so."})
        meanwhile(lambda: links.link(lead.memberships.get(), *linked, Link.Relation.values[0]))
        notes.edit(second, lead, {"reason": "It is so."})

    assert Link.objects.count() == 1


def test_two_workers_that_judge_the_same_pairs(project, propose, monkeypatch):
    monkeypatch.setattr(judging, "has_model", lambda: True)
    monkeypatch.setattr(judging, "model_for", lambda *_: object())
    monkeypatch.setattr(judging, "judge", lambda *_: Judgement(["compatible"] * 2))
    card = propose("Logs are JSON.")
    first, second = ((fingerprint(statement), "compatible") for statement in STATEMENTS)

    with open_transaction() as meanwhile:
        lock_projects([project.pk])  # as distilling does
        verdicts.record(project, card.fingerprint, [second])
        judged = meanwhile(lambda: judging.judge_against(project, card, STATEMENTS))
        verdicts.record(project, card.fingerprint, [first])

    assert (judged.result(), Verdict.objects.count()) == (True, 2)


def test_a_decision_about_a_note_that_is_shared_while_it_waits(project, lead, join, write):
    later = Project.objects.create(slug="till")
    join("lead", "lead", later)
    note = write(STATEMENTS[0], to=later)

    @transaction.atomic
    def decide_in_the_other():
        lock_projects([project.pk, later.pk])

    with open_transaction() as meanwhile:
        sharing.share(note, [project], lead)
        meanwhile(lambda: notes.edit(fresh(note), lead, {"statement": STATEMENTS[1]}))
        meanwhile(decide_in_the_other)

    assert live(project) == [STATEMENTS[1]]


def test_an_undo_that_brings_back_a_share(project, lead, join, write):
    later = Project.objects.create(slug="till")
    join("lead", "lead", later)
    sharing.share(write(STATEMENTS[0], to=later), [project], lead)
    unshared = undoing.undo(later.decisions.latest("pk"), lead).decision

    with open_transaction() as meanwhile:
        write(STATEMENTS[1])
        meanwhile(lambda: undoing.undo(unshared, lead))
        lock_projects([later.pk])

    assert sorted(live(project)) == sorted(STATEMENTS)
    assert fresh(project).version == 4
