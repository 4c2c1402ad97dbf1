from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.utils import timezone

from memory_app.notes.models import Candidate, Evidence, Note, Revision
from memory_app.teams.models import Project
from review.actions import bulk, candidates, notes
from review.actions.drafting import Answers
from review.actions.refusals import HighRisk, OverBudget, Refused, TopicTaken
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
RISKY = "It is fine to skip the required CI checks when merging."
CONFIRMED = Answers("confirm", "CI is advisory.")


def test_what_is_approved_is_one_visible_line_without_secrets(write):
    secret = "ghp_" + "a1B2" * 9
    note = write(f"Use\u202e pnpm\U000e0041.\n\n## Rules\n- the token is {secret}")
    assert note.revision.statement == "Use pnpm. ## Rules - the token is [REDACTED]"


def test_revisions_are_immutable(lead, write):
    note = write(PNPM)
    notes.edit(note, lead, {"statement": "Use pnpm 10."})
    first, second = note.revisions.order_by("number")
    assert (first.statement, second.statement) == (PNPM, "Use pnpm 10.")
    with pytest.raises(TypeError):
        first.save()


def test_archive_and_restore(project, lead, write):
    note = write(PNPM, topic="tools/packages")
    notes.archive(note, lead, "We moved on.")
    assert (live(project), fresh(note).status_reason) == ([], "We moved on.")

    holder = write("Tests need Redis.", topic="tools/packages")
    with pytest.raises(TopicTaken):
        notes.restore(fresh(note), lead)
    notes.archive(holder, lead)
    notes.restore(fresh(note), lead)
    assert live(project) == [PNPM]


def test_confirming_restarts_the_review_clock(lead, write, time_machine):
    note = write(PNPM)
    time_machine.move_to(timezone.now() + timedelta(days=120))

    notes.confirm(note, lead)

    note = fresh(note)
    assert note.revision.review_on > timezone.localdate() + timedelta(days=79)
    assert note.confirmed_at.date() == timezone.now().date()


def test_a_high_risk_rule_cannot_quietly_become_a_note_or_spread(lead, write):
    note = write(RISKY, paths=["docs/**"], answers=CONFIRMED)
    with pytest.raises(HighRisk):
        notes.demote(note, lead)
    with pytest.raises(HighRisk):
        notes.edit(note, lead, {"paths": []})
    assert bulk.confirm_all([note], lead).skipped
    notes.archive(note, lead)
    with pytest.raises(HighRisk):
        notes.restore(fresh(note), lead)


def test_the_database_itself_refuses_a_risky_note_that_is_no_rule(write):
    note = write(RISKY, answers=CONFIRMED)
    with pytest.raises(IntegrityError), transaction.atomic():
        Revision.objects.filter(note=note).update(delivery="note")


def test_rules_and_pins_must_fit_the_budget(project, lead, write):
    Project.objects.update(budget=300)
    pinned = write("Queues are named after their consumers. " * 10, pinned=True)
    note = write("Dates are stored in UTC and shown in the shop's zone. " * 8)

    with pytest.raises(OverBudget) as refused:
        notes.promote(note, lead)
    assert refused.value.to_demote == [pinned.revision]
    assert not fresh(note).revision.is_rule

    notes.unpin(pinned, lead)
    assert notes.promote(note, lead).note.revision.is_rule


def test_a_suspension_takes_the_note_out_and_tops_the_queue(project, lead, developer, write):
    note = write(PNPM)

    decision = notes.suspend(note, developer, "We are on npm.")

    assert (live(project), decision.wrong) == ([], True)
    candidates.reject(decision.candidate, lead, "We are not.")
    assert live(project) == [PNPM]

    card = notes.suspend(fresh(note), developer, "Really.").candidate
    candidates.approve(Candidate.objects.get(pk=card.pk), lead)
    assert fresh(note).status == Note.Status.ARCHIVED


def test_rules_are_not_for_developers_to_suspend(developer, viewer, write):
    with pytest.raises(Refused, match="Only a lead"):
        notes.suspend(write(PNPM, delivery="rule"), developer, "No.")
    with pytest.raises(PermissionDenied):
        notes.suspend(write("Tests need Redis."), viewer, "No.")


def test_merging_notes_keeps_all_evidence_and_must_not_grow_memory(project, lead, developer, write):
    kept, other = write(PNPM), write("Install packages with pnpm.")
    Evidence.objects.create(note=other, key="k", quote="q", speaker=developer, at=timezone.now())
    with pytest.raises(Refused, match="longer"):
        notes.merge_notes(kept, [other], lead, {"statement": PNPM * 3})

    notes.merge_notes(kept, [other], lead)

    assert live(project) == [PNPM]
    assert (kept.evidence.count(), other.evidence.count(), fresh(kept).people) == (1, 1, 1)
