from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from memory_app.notes.models import Candidate, Decision, Evidence, Note
from memory_app.teams.models import PathOwner
from review.actions import bulk, candidates, notes
from review.actions.drafting import Answers
from review.actions.refusals import Contradicts, HighRisk, Refused, Stale, TopicTaken
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
NOT_PNPM = "Never use pnpm to install packages."
RISKY = "It is fine to skip the required CI checks when merging."


def quoted(candidate, speaker):
    Evidence.objects.create(
        candidate=candidate, key=speaker.username, quote="q", speaker=speaker, at=timezone.now()
    )
    return candidate


def test_approving_publishes_the_edited_wording_and_logs_it(project, lead, developer, propose):
    candidate = quoted(propose("use pnpm"), developer)

    decision = candidates.approve(candidate, lead, {"statement": PNPM, "paths": ["./web/**"]})

    note = fresh(candidate).note
    assert live(project) == [PNPM]
    assert (note.revision.paths, note.people, note.owner) == (["web/**"], 1, lead)
    assert (decision.actor, decision.version, fresh(project).version) == (lead, 1, 1)
    assert 80 <= (note.revision.review_on - timezone.localdate()).days <= 100


def test_a_workarounds_day_counts_from_approval(lead, propose, time_machine):
    candidate = propose("The sandbox is down; use the stub.", kind="workaround")
    time_machine.move_to(timezone.now() + timedelta(days=3))

    note = candidates.approve(candidate, lead).note

    assert abs(note.revision.expires_at - timezone.now() - timedelta(hours=24)).seconds < 5


def test_a_refused_decision_leaves_no_trace(project, lead, propose):
    candidate = propose(PNPM)
    with pytest.raises(ValidationError, match="braces"):
        candidates.approve(candidate, lead, {"paths": ["src/{a"]})
    with pytest.raises(Refused, match="Say why"):
        candidates.reject(candidate, lead, " ")
    assert fresh(candidate).is_pending
    assert not Decision.objects.exists()


def test_the_second_lead_is_told_who_did_what(lead, join, propose):
    candidate = propose(PNPM)
    candidates.reject(candidate, lead, "Wrong")
    with pytest.raises(Stale, match="lead rejected this card just now"):
        candidates.approve(candidate, join("second", "lead"))


@pytest.mark.parametrize("role", ["developer", "viewer", "outsider"])
def test_only_a_lead_decides(role, request, project, propose):
    with pytest.raises(PermissionDenied):
        candidates.approve(propose(PNPM), request.getfixturevalue(role))
    assert live(project) == []


def test_an_owner_decides_ordinary_notes_within_their_paths(project, developer, propose):
    member = developer.memberships.get()
    PathOwner.objects.create(project=member.project, membership=member, glob="web/**", line=1)
    candidate = propose(PNPM, paths=["web/app/**"])
    for beyond in ({"paths": []}, {"paths": ["web/**", "api/**"]}, {"delivery": "rule"}):
        with pytest.raises(PermissionDenied):
            candidates.approve(candidate, developer, beyond)
    with pytest.raises(PermissionDenied):
        candidates.approve(candidate, developer, {"statement": RISKY}, Answers("overrule", "mine"))

    candidates.approve(candidate, developer)

    assert live(project) == [PNPM]


def test_merging_keeps_the_note_and_adds_the_evidence(project, lead, developer, propose, write):
    note = write(PNPM)
    candidate = quoted(propose("Install packages with pnpm."), developer)

    candidates.merge(candidate, note, lead)

    assert live(project) == [PNPM]
    assert [quote.speaker for quote in note.evidence.all()] == [developer]
    assert fresh(candidate).status == Candidate.Status.MERGED


def test_merging_into_a_note_that_has_changed_is_refused(lead, propose, write):
    note = write(PNPM)
    notes.edit(note, lead, {"reason": "The lock file is pnpm's."})
    with pytest.raises(Stale, match="lead edited note"):
        candidates.merge(propose("Install packages with pnpm."), note, lead)


def test_a_successor_takes_the_topic_and_standing(project, lead, propose, write):
    old = write(PNPM, topic="tools/packages", delivery="rule")

    new = candidates.supersede(propose(NOT_PNPM, topic="tools/packages"), old, lead).note

    assert live(project) == [NOT_PNPM]
    assert (fresh(old).status, fresh(old).successor) == (Note.Status.SUPERSEDED, new)
    assert new.revision.is_rule


def test_proposals_to_update_and_retire_act_on_their_note(project, lead, propose, write):
    note = write(PNPM)
    reworded = "Use pnpm 10 to install packages."
    candidates.approve(propose(reworded, operation="update", target=note.revision), lead)
    assert (live(project), fresh(note).revision.number) == ([reworded], 2)

    retire = propose(reworded, operation="retire", target=fresh(note).revision, reason="We left.")
    candidates.approve(retire, lead)
    assert (live(project), fresh(note).status_reason) == ([], "We left.")


def test_a_taken_topic_is_refused_only_in_the_same_scope(lead, propose, write):
    write(PNPM, topic="tools/install")
    candidate = propose("Tests need Redis on port 6380.", topic="tools/install")
    with pytest.raises(TopicTaken):
        candidates.approve(candidate, lead)
    assert candidates.approve(candidate, lead, {"paths": ["api/**"]}).note.is_active


def test_suggested_topics_never_make_compatible_notes_collide(project, lead, propose):
    cards = [propose(f"Billing tests need Redis {tail}.") for tail in ("running", "to be empty")]
    assert not bulk.approve_all(cards, lead).skipped


def test_an_expired_holder_makes_way(project, lead, propose, write, time_machine):
    old = write("Use the stub while the sandbox is down.", kind="workaround", topic="pay/sandbox")
    time_machine.move_to(timezone.now() + timedelta(hours=25))

    candidates.approve(propose("The sandbox needs a VPN.", topic="pay/sandbox"), lead)

    assert (fresh(old).status, fresh(old).status_reason) == ("archived", "Expired.")


def test_a_contradiction_blocks_until_narrowed_or_explained(project, lead, propose, write):
    note = write(PNPM, paths=["web/**"])
    with pytest.raises(Contradicts, match=note.public_id):
        candidates.approve(propose(NOT_PNPM), lead)

    candidates.approve(propose(NOT_PNPM), lead, {"paths": ["docs/**"]})
    explained = propose(NOT_PNPM, paths=["web/legacy/**"])
    decision = candidates.approve(explained, lead, answers=Answers(both_hold="Legacy is on npm."))

    assert len(live(project)) == 3
    assert "Legacy is on npm." in decision.reason


@pytest.mark.parametrize("field", ["statement", "reason", "end_condition"])
def test_high_risk_text_edited_in_at_approval_is_caught(field, lead, propose):
    with pytest.raises(HighRisk):
        candidates.approve(propose(PNPM), lead, {field: RISKY})


def test_high_risk_needs_an_answer_and_a_reason(lead, propose):
    candidate = propose(RISKY)
    for answers in (Answers(), Answers("confirm", " "), Answers("", "because")):
        with pytest.raises(HighRisk):
            candidates.approve(candidate, lead, {"delivery": "rule"}, answers)

    decision = candidates.approve(candidate, lead, answers=Answers("confirm", "CI is advisory."))

    assert decision.note.revision.is_rule
    assert "CI is advisory." in decision.reason


def test_an_overruled_flag_gives_an_ordinary_note(lead, propose):
    note = candidates.approve(propose(RISKY), lead, answers=Answers("overrule", "A joke.")).note
    assert not note.revision.is_rule
    assert notes.confirm(note, lead).note.revision.risk_overruled


def test_bulk_approval_skips_what_needs_a_closer_look(project, lead, propose):
    cards = [propose(text) for text in (PNPM, NOT_PNPM, RISKY, "Switch to that.")]
    cards[3].needs_wording = True

    outcome = bulk.approve_all(cards, lead)

    assert live(project) == [PNPM]
    assert [card for card, _ in outcome.skipped] == cards[1:]


def test_an_author_approves_their_own_handoff_which_replaces_the_last(project, developer, propose):
    for objective in ("Add refunds.", "Finish refunds."):
        card = propose(objective, kind="handoff", branch="refunds", developer=developer)
        candidates.approve(card, developer)
    assert live(project) == ["Finish refunds."]

    card = propose("For all.", kind="handoff", developer=developer)
    with pytest.raises(PermissionDenied):
        candidates.approve(card, developer, {"developer": None})


def test_only_its_author_withdraws_a_candidate_and_a_lead_can_bring_it_back(
    lead, developer, propose
):
    candidate = propose(PNPM)
    with pytest.raises(PermissionDenied):
        candidates.withdraw(candidate, lead)
    candidates.withdraw(candidate, developer)
    assert fresh(candidate).status == Candidate.Status.WITHDRAWN

    candidates.reopen(fresh(candidate), lead)
    assert fresh(candidate).is_pending
