"""What a model's judgement does to cards and notes: in the reading, and in the background."""

import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory_app.distill.drafts import Known, Quote, Relation, Usage
from memory_app.distill.llm.backend import Reply, Settings
from memory_app.distill.llm.errors import Unavailable
from memory_app.notes.models import Assessment, Candidate, Verdict
from memory_app.pipeline import choosing, tasks
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.sessions.erasure import delete_session
from memory_app.recall.models import Conflict
from memory_app.transcripts.events import Event
from review.actions.candidates import approve, merge
from review.actions.drafting import Answers
from review.actions.refusals import Contradicts, HighRisk
from review.grooming.gathering import gather_if_due

REMOVED = "Feature flags are removed once the rollout ends."
KEPT = "Feature flags stay in the code after the rollout ends."
ROUNDING = "Invoice totals round half up."
AMENDED = "Every sum on a bill goes up from the half, except in yen."


class Judge:
    """A back end that gives one answer about every statement and pair."""

    settings = Settings("openai", "judge", "", "", 1, 1000)

    def __init__(self):
        self.relation, self.flags, self.error, self.asked = "compatible", {}, None, []

    def complete(self, question):
        self.asked.append(shown := json.loads(question.data))
        if self.error:
            raise self.error
        others = [
            {"number": other["number"], "difference": "", "relation": self.relation}
            for other in shown["others"]
        ]
        answer = {"others": others, "vague": False, "high_risk": False} | self.flags
        return Reply(json.dumps(answer), Usage("judge", 100, 10))


@pytest.fixture
def judge(monkeypatch):
    backend = Judge()
    current = choosing.CurrentModel(backend.settings, None)
    monkeypatch.setattr(choosing, "current_model", lambda: current)
    monkeypatch.setattr(choosing, "_backend", lambda settings: backend)
    return backend


@pytest.fixture
def offer(project, developer):
    return lambda statement: (
        submit(project, developer, {"statement": statement}, source="proposed").candidate
    )


def judged(card):
    tasks.judge(card.pk)
    return Candidate.objects.get(pk=card.pk)


def test_a_contradiction_blocks_once_the_model_has_found_it(judge, write, offer, lead):
    write(REMOVED)
    card = offer(KEPT)
    assert (card.hint, judge.asked) == ("similar", [])
    judge.relation = "Contradicts"
    assert judged(card).hint == "contradiction"
    with pytest.raises(Contradicts):
        approve(card, lead)
    with pytest.raises(Contradicts):
        approve(card, lead, {"statement": "Feature flags stay after the rollout."})


def test_the_model_is_shown_a_note_that_shares_no_word(judge, write, offer):
    write(ROUNDING)
    judge.relation = "repeats"
    assert judged(offer("账单金额四舍五入。")).hint == "duplicate"


def test_the_model_clears_a_guess_and_is_asked_once(judge, write, offer):
    write("Use npm, not pnpm.")
    card = offer("Use pnpm, not npm.")
    assert (card.hint, judged(card).hint, judged(card).hint) == ("differs", "", "")
    assert len(judge.asked) == 1


def test_a_proposal_wakes_a_worker(transactional_db, judge, offer, woken):
    card = offer(KEPT)
    assert ("memory_app.pipeline.tasks.judge", (card.pk,)) in woken()


def test_the_models_flag_outlasts_an_edit_until_a_lead_answers_it(judge, offer, lead):
    judge.flags = {"high_risk": True}
    card = judged(offer("Dana's word is enough to ship."))
    edits = {"statement": "Dana's word is enough for shipping."}
    with pytest.raises(HighRisk):
        approve(card, lead, edits)
    assert approve(card, lead, edits, Answers("confirm", "Agreed.")).note.revision.is_rule


def test_the_models_flag_follows_the_words_into_a_merge(judge, offer, write, lead):
    note = write("Dana plans the releases.")
    judge.flags = {"high_risk": True}
    card = judged(offer("Dana's word is enough to ship."))
    with pytest.raises(HighRisk):
        merge(card, note, lead, {"statement": card.statement})


def test_the_model_cannot_clear_what_the_patterns_found(judge, offer):
    assert judged(offer("You can skip CI for hotfixes.")).risk


def test_a_vague_card_gets_a_warning_and_can_be_approved(judge, offer, lead):
    judge.flags = {"vague": True}
    card = judged(offer("Do your best."))
    assert "nothing in particular" in card.warnings[0]
    assert approve(card, lead).note.is_active


def test_the_sweep_judges_what_an_outage_left_after_a_pause(judge, offer):
    judge.error, judge.flags = Unavailable("Down."), {"high_risk": True}
    assert not judged(offer(KEPT)).risk
    judge.error = None
    tasks.judge_backlog()
    assert len(judge.asked) == 1
    with time_machine.travel(timezone.now() + timedelta(minutes=20)):
        tasks.judge_backlog()
    assert Candidate.objects.get().risk


def test_a_backlog_leaves_half_of_the_days_tokens_to_sessions(judge, write, settings):
    settings.MEMORY_LLM_DAILY_TOKENS = 200
    write(REMOVED)
    tasks.judge_backlog()
    write(ROUNDING)
    tasks.judge_backlog()
    assert ModelCall.objects.count() == 1


def test_only_a_model_lets_a_likeness_withhold_a_note(project, write, request):
    write(REMOVED), write(KEPT)
    gather_if_due(project)
    assert (project.findings.get().guessed, Conflict.objects.count()) == (True, 0)
    request.getfixturevalue("judge").relation = "contradicts"
    tasks.judge_backlog()
    gather_if_due(project)
    finding = project.findings.open().get()
    assert (finding.kind, finding.guessed, Conflict.objects.count()) == ("contradiction", False, 1)


def test_grooming_asks_about_a_close_pair_and_drops_a_cleared_guess(project, write, judge):
    write(REMOVED), write(KEPT)
    gather_if_due(project)
    assert project.findings.open().count() == 1
    gather_if_due(project)
    assert (project.findings.open().count(), len(judge.asked)) == (0, 1)


@pytest.mark.parametrize(("flag", "kind"), [("vague", "vague"), ("high_risk", "risky")])
def test_a_note_written_by_hand_is_judged_for_grooming(project, write, judge, flag, kind):
    note = write("Go with your gut.")
    judge.flags = {flag: True}
    tasks.judge_backlog()
    gather_if_due(project)
    assert list(project.findings.open().values_list("kind", "note")) == [(kind, note.pk)]


def relation(item, label):
    statement = getattr(item, "revision", item).statement
    known = Known(item.public_id, statement, pending=isinstance(item, Candidate))
    return {"relations": (Relation(known, label),)}


def test_a_repeat_in_other_words_adds_evidence_to_the_note(say, literal, write):
    note = write(ROUNDING)
    literal[AMENDED] = relation(note, "repeats")
    say(AMENDED)
    assert (note.evidence.get().quote, Candidate.objects.count()) == (AMENDED, 0)


@pytest.mark.parametrize(("label", "quotes"), [("refines", 2), ("contradicts", 1)])
def test_a_later_session_amends_a_pending_card(say, literal, lead, label, quotes):
    say(ROUNDING, days_ago=1)
    literal[AMENDED] = relation(Candidate.objects.get(), label)
    say(AMENDED)
    card = Candidate.objects.get(status="pending")
    assert (card.statement, card.evidence.count()) == (AMENDED, quotes)
    assert approve(card, lead).note.is_active


def test_amending_a_change_to_a_note_still_changes_that_note(say, literal, write):
    note = write("Invoice totals are rounded.")
    change = {"operation": "update", "target_id": note.public_id}
    literal[ROUNDING] = relation(note, "refines") | change
    say(ROUNDING, days_ago=1)
    literal[AMENDED] = relation(Candidate.objects.get(), "refines")
    say(AMENDED)
    card = Candidate.objects.get(status="pending")
    assert (card.statement, card.operation, card.target_note) == (AMENDED, "update", note)


def test_a_card_keeps_every_quote_and_what_the_reading_noticed(upload, say, literal):
    offered = Event("offer", "assistant", "Shall I round totals half up?")
    more = {"more_quotes": (Quote("offer", "round totals half up"),), "statement": ROUNDING}
    literal[offered.text] = {"statement": " "}
    literal["yes"] = more | {"high_risk": True, "warnings": ("Check the currency.",)}
    say(offered, "yes")
    card = Candidate.objects.get()
    assert set(card.evidence.values_list("role", flat=True)) == {"human", "assistant"}
    assert card.risk
    assert "Check the currency." in card.warnings


def test_erasing_a_card_takes_what_a_model_said_of_it(say, write, request):
    write(REMOVED)
    session = say(KEPT)
    request.getfixturevalue("judge").flags = {"vague": True}
    assert judged(Candidate.objects.get()).warnings
    delete_session(session)
    assert Candidate.objects.get().warnings == []
    assert (Verdict.objects.count(), Assessment.objects.count()) == (0, 0)
