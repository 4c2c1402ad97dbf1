from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.utils import timezone

from memory_app.notes.models import Candidate, Reference
from memory_app.pipeline.queue.folding import Placement
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.queue.ranking import why_here
from memory_app.text.strings import fingerprint
from memory_app.transcripts.events import Event
from review.actions import candidates as decide
from review.actions import notes

PNPM = "Use pnpm to install packages."
YARN = "Use yarn to install packages."
NO_PNPM = "Never use pnpm to install packages."
REDIS = "The integration tests need Redis running."


@pytest.fixture
def offer(project, developer):
    def offer(statement, *, by=developer, edits=None, source="proposed", **options):
        return submit(
            project, by, {"statement": statement} | (edits or {}), source=source, **options
        )

    return offer


@pytest.fixture
def reference(project):
    return Reference.objects.create(
        project=project, file="AGENTS.md", line=3, statement=PNPM, fingerprint=fingerprint(PNPM)
    )


def statuses():
    return dict(Candidate.objects.values_list("statement", "status"))


def test_a_sure_repeat_adds_evidence_and_no_card(say, lead):
    say(PNPM)
    say("Please use pnpm to install packages", by=lead, agent="gemini")
    card = Candidate.objects.get()
    assert card.evidence.count() == 2
    assert why_here(card) == "2 developers, 2 agents, in the last day"


def test_the_same_proposal_twice_is_one_card_with_one_piece_of_evidence(offer):
    first, second = offer(PNPM), offer(PNPM)
    assert (first.outcome, second.outcome) == (Placement.CREATED, Placement.REPEATS_CARD)
    assert second.candidate == first.candidate
    assert first.candidate.evidence.get().quote == PNPM


def test_an_invalid_proposal_stores_nothing(offer):
    with pytest.raises(ValidationError, match="kind"):
        offer(PNPM, edits={"kind": "gossip"})
    assert not Candidate.objects.exists()


def test_a_person_restating_a_note_adds_evidence_to_it(say, write):
    note = write(PNPM)
    say(PNPM)
    note.refresh_from_db()
    assert (note.people, note.evidence.get().quote) == (1, PNPM)
    assert not Candidate.objects.exists()


@pytest.mark.parametrize("role", ["assistant", "tool"])
def test_an_echo_of_a_note_is_no_evidence(say, write, role):
    note = write(REDIS)
    say(Event("1", role, REDIS))
    assert not note.evidence.exists()
    assert not Candidate.objects.exists()


def test_a_proposal_that_repeats_a_note_is_answered_with_one_settled_card(offer, write, lead):
    note = write(PNPM)
    echo, restated = offer(PNPM, agent="codex"), offer(PNPM, by=lead)
    assert (echo.outcome, echo.note, echo.candidate.status) == (
        Placement.REPEATS_NOTE,
        note,
        "merged",
    )
    assert restated.candidate == echo.candidate
    assert note.evidence.get().speaker == lead


def test_words_that_a_reviewer_reworded_go_to_the_note_until_it_says_something_else(say, lead):
    say(REDIS)
    edits = {"statement": "Start the cache container first."}
    note = decide.approve(Candidate.objects.get(), lead, edits).note
    say(REDIS)
    assert (Candidate.objects.count(), note.evidence.count()) == (1, 2)
    note.refresh_from_db()
    notes.edit(note, lead, {"statement": "Logs are kept for a fortnight."})
    say(REDIS)
    assert Candidate.objects.filter(status="pending").count() == 1


def test_a_rejected_statement_stays_out_until_someone_else_says_it(say, offer, lead, join):
    say(PNPM)
    decide.reject(Candidate.objects.get(), lead, "Not agreed.")
    say(PNPM)
    assert offer(PNPM).outcome == Placement.HELD_BACK
    say(PNPM, by=join("second"))
    card = Candidate.objects.get()
    assert card.is_pending
    assert "It was rejected before. Not agreed" in why_here(card)


def test_an_archived_note_comes_back_only_if_it_is_said_afterwards(say, write, lead):
    note = write(PNPM)
    notes.archive(note, lead, "We moved on.")
    say(PNPM, days_ago=10)
    assert (Candidate.objects.count(), note.evidence.count()) == (0, 1)
    say(PNPM)
    assert "It repeats an archived note" in why_here(Candidate.objects.get())


def test_an_expired_workaround_can_be_proposed_again(offer, write):
    write(REDIS, kind="workaround")
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert offer(REDIS, edits={"kind": "workaround"}).outcome == Placement.CREATED


def test_what_the_rule_file_says_stays_out_of_the_queue_while_it_says_so(say, lead, reference):
    say(PNPM)
    say(PNPM, by=lead)
    card = Candidate.objects.get()
    assert (card.status, card.status_reason) == ("routed", "Already in AGENTS.md:3.")
    reference.delete()
    say(PNPM)
    assert statuses() == {PNPM: "pending"}


def test_an_adopted_rule_is_not_held_back_by_its_own_line(offer, reference):
    card = offer(PNPM, source="imported", quote=f"- {PNPM}", place="AGENTS.md:3").candidate
    assert (card.status, card.hint, card.evidence.get().place) == ("pending", "", "AGENTS.md:3")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"paths": ["web/**"]}, {"paths": ["api/**"]}),
        ({"paths": ["web/**"]}, {}),
        ({"branch": "spike"}, {}),
        ({"kind": "workaround"}, {"kind": "invariant"}),
    ],
)
def test_folding_loses_neither_scope_nor_permanence(offer, old, new):
    offer(PNPM, edits=old)
    assert offer(PNPM, edits=new).outcome == Placement.CREATED


def test_another_project_is_not_compared(say, outsider):
    say(PNPM)
    say(PNPM, by=outsider, to=outsider.memberships.get().project)
    assert Candidate.objects.filter(status="pending").count() == 2


def test_a_contradiction_of_a_note_is_flagged_and_never_folded(say, write):
    note = write(PNPM)
    say(NO_PNPM)
    assert Candidate.objects.get().hint == "contradiction"
    assert not note.evidence.exists()


def test_a_swapped_tool_is_pointed_out_and_neither_blocks_nor_replaces(say, write, lead):
    write("Use npm to install packages.")
    say(PNPM, days_ago=1)
    say(YARN)
    assert statuses() == {PNPM: "pending", YARN: "pending"}
    for card in Candidate.objects.all():
        assert card.hint == "differs"
        assert decide.approve(card, lead).note.is_active


def test_a_backfilled_contradiction_is_known_to_be_older(say, write):
    write(PNPM)
    say(NO_PNPM, days_ago=90)
    assert "older than the note" in why_here(Candidate.objects.get())


@pytest.mark.parametrize("order", [1, -1])
def test_the_statement_said_later_wins_whichever_arrives_first(say, order):
    for statement, days_ago in [(NO_PNPM, 9), (PNPM, 2)][::order]:
        say(statement, days_ago=days_ago)
    assert statuses() == {NO_PNPM: "replaced", PNPM: "pending"}


def test_going_back_to_the_first_choice_brings_its_card_back(say):
    for days_ago, statement in [(3, NO_PNPM), (2, PNPM), (1, NO_PNPM)]:
        say(statement, days_ago=days_ago)
    assert statuses() == {NO_PNPM: "pending", PNPM: "replaced"}


def test_one_voice_does_not_replace_what_two_others_said(say, join):
    say(NO_PNPM, by=join("a"), days_ago=2)
    say(NO_PNPM, by=join("b"), days_ago=2)
    say(PNPM)
    assert statuses() == {NO_PNPM: "pending", PNPM: "pending"}
    assert "Another pending card disagrees" in why_here(Candidate.objects.get(statement=NO_PNPM))


@pytest.mark.parametrize("exception", [{"kind": "workaround"}, {"branch_only": True}])
def test_an_exception_does_not_replace_the_rule(say, literal, exception):
    say(PNPM, days_ago=1)
    literal[NO_PNPM] = exception
    say(NO_PNPM, branch="spike")
    assert statuses() == {NO_PNPM: "pending", PNPM: "pending"}


def test_a_proposal_replaces_nobodys_card(say, offer):
    say(PNPM, days_ago=1)
    offer(NO_PNPM)
    assert statuses() == {NO_PNPM: "pending", PNPM: "pending"}


def test_two_requests_to_retire_a_note_share_a_card(project, write, developer, lead):
    target = write(PNPM).revision
    for user in (developer, lead):
        edits = {"reason": f"{user} finds it outdated."}
        submit(project, user, edits, source="proposed", operation="retire", target=target)
    assert Candidate.objects.get().evidence.count() == 2


def test_compatible_statements_get_topics_of_their_own(say):
    say(PNPM, REDIS)
    assert {card.topic for card in Candidate.objects.all()} == {"general/rule", "general/rule-2"}


def test_a_card_that_comes_back_finds_its_topic_free(say, lead):
    say(PNPM)
    decide.reject(Candidate.objects.get(), lead, "Not yet.")
    say(REDIS)
    decide.approve(Candidate.objects.get(statement=REDIS), lead)
    decide.reopen(Candidate.objects.get(statement=PNPM), lead)
    assert decide.approve(Candidate.objects.get(statement=PNPM), lead).note.is_active
