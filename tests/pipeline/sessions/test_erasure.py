from datetime import timedelta

import time_machine
from django.apps import apps
from django.utils import timezone

from memory_app.capture.models import Event
from memory_app.notes.models import Candidate, Evidence
from memory_app.pipeline.queue.handoffs import handoff_now
from memory_app.pipeline.queue.ranking import why_here
from memory_app.pipeline.sessions import leases
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.pipeline.sessions.erasure import delete_session, expire_transcripts
from memory_app.transcripts import events
from review.actions.candidates import approve, reject, route

SECRET = "Zanzibar deploys happen on Tuesdays."
PNPM = "Use pnpm to install packages."


def is_stored(word):
    rows = (row for model in apps.get_models() for row in model._base_manager.values_list())
    return any(word in str(row).lower() for row in rows)


def test_deleting_leaves_no_trace_of_what_was_never_approved(say, lead):
    session = say(SECRET, PNPM)
    reject(Candidate.objects.get(statement=SECRET), lead, "Not true.")
    assert is_stored("zanzibar")
    delete_session(session)
    assert not is_stored("zanzibar")
    assert not Candidate.objects.filter(status="pending").exists()


def test_an_approved_note_keeps_its_quote_and_not_the_turns_around_it(say, lead):
    session = say(SECRET, PNPM)
    note = approve(Candidate.objects.get(statement=PNPM), lead).note
    delete_session(session)
    assert note.evidence.get().quote == PNPM
    assert not is_stored("zanzibar")


def test_a_repeat_that_joined_a_note_unreviewed_goes_with_its_session(say, write):
    note = write(PNPM)
    delete_session(say(PNPM))
    note.refresh_from_db()
    assert (note.evidence.count(), note.people) == (0, 0)


def test_a_card_that_others_support_stays_and_loses_rank(say, lead):
    session = say(PNPM)
    alone = Candidate.objects.get().rank
    say(PNPM, by=lead)
    delete_session(session)
    card = Candidate.objects.get()
    assert (card.status, card.rank) == ("pending", alone)
    assert why_here(card).startswith("1 developer")


def test_no_upload_revives_a_deleted_session_or_its_fork(upload):
    event = events.Event("1", "human", SECRET, origin="o1")
    delete_session(upload(event, id="gone"))
    upload(event, "Zanzibar again.", id="gone")
    upload(event, id="fork")
    assert not is_stored("zanzibar")
    assert not leases.unfinished().exists()


def test_asking_for_privacy_later_erases_what_came_before(say, upload):
    say(SECRET, id="shy")
    upload("<private-session>", id="shy")
    assert not is_stored("zanzibar")


def test_retention_counts_from_arrival_and_spares_pending_cards(say, upload, project, lead):
    event = events.Event("1", "human", SECRET, "2020-01-01T00:00:00+00:00")
    say(event, PNPM, id="old")
    approve(Candidate.objects.get(statement=PNPM), lead)
    expire_transcripts()
    assert not Event.objects.filter(erased=True).exists()
    with time_machine.travel(timezone.now() + timedelta(days=project.retention_days + 1)):
        expire_transcripts()
        upload(event, id="old")
    assert set(Event.objects.values_list("text", "erased")) == {("", True)}
    assert {e.quote: bool(e.excerpt) for e in Evidence.objects.all()} == {SECRET: True, PNPM: False}


def test_a_session_erased_before_it_was_distilled_leaves_the_queue(upload, project):
    upload(PNPM, ended=False)
    with time_machine.travel(timezone.now() + timedelta(days=project.retention_days + 1)):
        expire_transcripts()
        distill_due()
    assert not leases.unfinished().exists()


def test_a_handoff_expires_with_its_transcript_unless_it_was_approved(upload, project, developer):
    handoff_now(upload("Please add a map of Zanzibar to the page.", branch="one"))
    approve(handoff_now(upload("Please add a map of Tahiti to the page.", branch="two")), developer)
    expire_transcripts()
    assert Candidate.objects.filter(statement__contains="Zanzibar")
    with time_machine.travel(timezone.now() + timedelta(days=project.retention_days + 1)):
        expire_transcripts()
    assert not is_stored("zanzibar")
    assert Evidence.objects.filter(quote__contains="Tahiti")


def test_a_routed_card_stands_as_an_approved_one_does(say, lead):
    session = say(SECRET, PNPM)
    card = route(Candidate.objects.get(statement=PNPM), lead, "To AGENTS.md.").candidate
    delete_session(session)
    card.refresh_from_db()
    assert (card.status, card.statement, card.evidence.get().quote) == ("routed", PNPM, PNPM)
    assert not is_stored("zanzibar")


def test_a_rewind_withdraws_the_card_and_erases_the_turn_that_were_already_sent(say):
    first = events.Event("u1", "human", PNPM)
    undone = [
        events.Event("u2", "human", SECRET),
        events.Event("a2", "assistant", "Zanzibar it is."),
    ]
    say(first, *undone, id="one")
    assert Candidate.objects.filter(status="pending", statement=SECRET).exists()
    for _ in range(2):  # the hook, and then a backfill
        later = [events.Event("a3", "assistant", "Back."), events.Event("u3", "human", "Go on.")]
        session = say(first, *later, id="one", rewound=["u2"])
    kept = session.events.filter(erased=False).order_by("position")
    assert [event.text for event in kept] == [PNPM, "Back.", "Go on."]
    assert Candidate.objects.filter(status="pending", statement=PNPM).exists()
    assert not Candidate.objects.filter(statement__contains="Zanzibar").exists()


def test_a_late_word_of_a_rewind_spares_the_prompts_that_came_after_it(upload):
    turns = [events.Event(own, "human", own) for own in ("undone", "stands", "undone too", "last")]
    upload(*turns, id="one")
    session = upload(id="one", rewound=["undone", "undone too"])
    assert {event.text for event in session.events.filter(erased=False)} == {"stands", "last"}
