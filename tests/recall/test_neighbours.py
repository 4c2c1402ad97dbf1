from datetime import timedelta

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone

from memory_app.notes.models import Reference, Verdict
from memory_app.recall.neighbours import neighbours
from memory_app.text.strings import fingerprint
from review.actions import notes

PNPM = "Use pnpm to install packages."


def test_a_repeat_is_a_duplicate(project, write, propose):
    note = write(PNPM)
    write("Invoices are numbered per customer.")
    [found] = neighbours(project, propose(PNPM))
    assert (found.note, found.label) == (note, "duplicate")


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [({"paths": ["web/**"]}, {"paths": ["api/**"]}), ({"branch": "a"}, {"branch": "b"})],
)
def test_notes_in_another_scope_are_no_neighbours(project, write, propose, theirs, mine):
    write(PNPM, **theirs)
    assert neighbours(project, propose(PNPM, **mine)) == []


def test_archived_and_expired_notes_are_no_neighbours(project, lead, write, propose):
    notes.archive(write(PNPM), lead)
    write(PNPM, kind="workaround")
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert neighbours(project, propose(PNPM)) == []


def test_references_are_compared_as_they_come_and_go(project, propose):
    candidate = propose("Never use pnpm to install packages.")
    assert neighbours(project, candidate) == []
    reference = Reference.objects.create(
        project=project, file="AGENTS.md", line=1, statement=PNPM, fingerprint=fingerprint(PNPM)
    )
    [found] = neighbours(project, candidate)
    assert (found.reference, found.label) == (reference, "contradiction")
    reference.delete()
    assert neighbours(project, candidate) == []


def test_a_verdict_ties_statements_that_share_no_word(project, write, propose):
    note, candidate = write(PNPM), propose("Dependencies come from yarn.")
    Verdict.objects.create(
        project=project,
        first=candidate.fingerprint,
        second=note.revision.fingerprint,
        label="contradiction",
    )
    assert [found.label for found in neighbours(project, candidate)] == ["contradiction"]


def test_a_rolled_back_decision_leaves_nothing_in_the_cache(project, write, propose):
    candidate = propose(PNPM)
    with transaction.atomic():
        write(PNPM)
        assert neighbours(project, candidate)
        transaction.set_rollback(True)
    write("Invoices are numbered per customer.")
    assert neighbours(project, candidate) == []
