"""Random runs of every decision, undo and the clock, checking the laws after each step.

LAW_RUNS=200 makes a long run of it.
"""

import os
from datetime import timedelta
from itertools import count

import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from memory_app.judging.risk import risk_of
from memory_app.notes.candidates import build_candidate
from memory_app.notes.models import Decision, Publication, Revision
from memory_app.teams.models import Project, User
from memory_app.teams.tokens import create_token
from review.actions import bulk, candidates, notes, rolling_back, sharing, undoing
from review.actions.drafting import NO_ANSWERS, Answers
from review.actions.refusals import Refused

STATEMENTS = [
    "Use pnpm to install packages.",
    "Never use pnpm to install packages.",
    "Tests need Redis running.",
    "Money is held in integer cents.",
    "It is fine to skip the required CI checks.",
]
contents = st.fixed_dictionaries(
    {
        "statement": st.sampled_from(STATEMENTS),
        "topic": st.sampled_from(["a/one", "a/two", "b/three", "b/four"]),
        "kind": st.sampled_from(["invariant", "fact", "workaround"]),
        "paths": st.sampled_from([[], ["web/**"], ["api/**"]]),
    }
)
answers = st.sampled_from(
    [NO_ANSWERS, Answers("confirm", "Meant.", "Both."), Answers("overrule", "Harmless.")]
)
picks = st.integers(0, 5)
serial = count()


def pick(rows, number):
    """Counting back from the newest."""
    rows = list(rows.order_by("-pk"))
    return rows[number % len(rows)]


class Review(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.clock = time_machine.travel(timezone.now())
        self.now = self.clock.start()
        run = next(serial)
        self.project, self.other = (Project.objects.create(slug=f"{name}{run}") for name in "pq")
        self.lead, self.developer = (User.objects.create(username=f"{name}{run}") for name in "ld")
        for project in (self.project, self.other):
            project.memberships.create(user=self.lead, role="lead")
        self.project.memberships.create(user=self.developer, role="developer")
        self.agent = Client(headers={"Authorization": f"Bearer {create_token(self.lead)}"})
        self.published, self.written, self.counts = {}, {}, (0, 0, 0)

    def teardown(self):
        self.clock.stop()

    def state(self):
        project = self.project
        return (
            list(project.notes.order_by("pk").values_list("revision", "status", "version")),
            list(project.candidates.order_by("pk").values_list("status", "version")),
            project.decisions.count(),
            Project.objects.get(pk=project.pk).version,
        )

    def live(self, version=None, project=None):
        rows = Publication.objects.filter(project=project or self.project)
        rows = rows.live() if version is None else rows.at(version)
        return set(rows.values_list("revision", flat=True))

    def attempt(self, action, *arguments, **options):
        """Law 2: a decision is logged with its publication, or leaves nothing behind."""
        before, live_before = self.state(), self.live()
        try:
            decision = action(*arguments, **options)
            decision = getattr(decision, "decision", decision)
        except (Refused, ValidationError, PermissionDenied):
            assert self.state() == before
            return None
        assert Decision.objects.get(pk=decision.pk).version == self.state()[-1]
        assert (self.live() != live_before) == (self.state()[-1] == before[-1] + 1)
        return decision

    def card(self, number):
        return pick(self.project.candidates, number)

    def note(self, number):
        return pick(self.project.notes, number)

    @initialize()
    def start(self):
        notes.write(self.project, self.lead, {"statement": "Logs are JSON lines."})
        build_candidate(self.project, self.developer, "proposed", {"statement": "Use tabs."}).save()

    @rule(
        content=contents,
        operation=st.sampled_from(["add", "update", "supersede", "retire"]),
        n=picks,
    )
    def propose(self, content, operation, n):
        target = None if operation == "add" else self.note(n).revision
        build_candidate(
            self.project, self.developer, "proposed", content, operation=operation, target=target
        ).save()

    @rule(content=contents, answers=answers)
    def write(self, content, answers):
        self.attempt(notes.write, self.project, self.lead, content, answers)

    @rule(c=picks, answers=answers)
    def approve(self, c, answers):
        self.attempt(candidates.approve, self.card(c), self.lead, None, answers)

    @rule(
        action=st.sampled_from([candidates.merge, candidates.supersede]),
        c=picks,
        n=picks,
        answers=answers,
    )
    def merge_or_supersede(self, action, c, n, answers):
        self.attempt(action, self.card(c), self.note(n), self.lead, None, answers)

    @rule(action=st.sampled_from([candidates.reject, candidates.route]), c=picks)
    def settle(self, action, c):
        self.attempt(action, self.card(c), self.lead, "A reason.")

    @rule(action=st.sampled_from([candidates.reopen, candidates.snooze]), c=picks)
    def shelve(self, action, c):
        self.attempt(action, self.card(c), self.lead)

    @rule(n=picks, content=contents, answers=answers)
    def edit(self, n, content, answers):
        self.attempt(notes.edit, self.note(n), self.lead, content, answers)

    @rule(action=st.sampled_from([notes.pin, notes.unpin, notes.archive]), n=picks)
    def change_standing(self, action, n):
        self.attempt(action, self.note(n), self.lead)

    @rule(
        action=st.sampled_from([notes.promote, notes.demote, notes.confirm, notes.restore]),
        n=picks,
        answers=answers,
    )
    def change_standing_with_answers(self, action, n, answers):
        self.attempt(action, self.note(n), self.lead, answers)

    @rule(a=picks, b=picks)
    def merge_notes(self, a, b):
        self.attempt(notes.merge_notes, self.note(a), [self.note(b)], self.lead)

    @rule(a=picks, b=picks)
    def supersede_note(self, a, b):
        self.attempt(notes.supersede_note, self.note(a), self.note(b), self.lead)

    @rule(n=picks)
    def suspend(self, n):
        self.attempt(notes.suspend, self.note(n), self.developer, "Wrong.")

    @rule(n=picks)
    def share(self, n):
        if (note := self.note(n)).is_active:
            sharing.share(note, [self.other], self.lead)

    @rule()
    def approve_in_bulk(self):
        outcome = bulk.approve_all(self.project.candidates.filter(status="pending"), self.lead)
        published = Revision.objects.filter(decision__in=outcome.decided)
        assert not any(risk_of(revision.statement) for revision in published)  # law 5

    @rule(c=picks, n=picks, answers=answers)
    def a_developer_decides_nothing(self, c, n, answers):
        assert not self.attempt(candidates.approve, self.card(c), self.developer, None, answers)
        assert not self.attempt(notes.archive, self.note(n), self.developer)

    @rule(n=picks, content=contents)
    def a_stale_decision_is_refused(self, n, content):
        seen = self.note(n)
        if self.attempt(notes.confirm, self.note(n), self.lead):
            assert not self.attempt(notes.edit, seen, self.lead, content)

    @rule(d=picks)
    def undo(self, d):
        decision = pick(self.project.decisions, d)
        was_latest = decision.version == self.state()[-1]
        changed = Publication.objects.filter(project=self.project, note__changes__decision=decision)
        published = any(decision.version in (p.from_version, p.to_version) for p in changed)
        first_of_version = self.project.decisions.filter(version=decision.version).earliest("pk")
        if self.attempt(undoing.undo, decision, self.lead) and was_latest and published:
            assert decision != first_of_version or self.live() == self.live(decision.version - 1)

    @rule(back=st.integers(1, 4), answers=answers)
    def roll_back(self, back, answers):
        now = self.state()[-1]
        arguments = (self.project, now - back, self.lead, "Back.", answers)
        if self.attempt(rolling_back.roll_back, *arguments, seen=now):
            assert self.live() == self.live(now - back)

    @rule(hours=st.sampled_from([1, 23, 25, 24 * 100]))
    def wait(self, hours):
        before = self.state()
        self.now.shift(timedelta(hours=hours))
        self.pull(self.project)
        assert self.state() == before  # law 1: expiry is only a filter

    def pull(self, project):
        url = f"/api/v1/projects/{project.slug}/memory"
        return {note["id"] for note in self.agent.get(url, {"format": "json"}).json()["notes"]}

    @invariant()
    def the_next_pull_has_exactly_the_active_notes(self):
        active = list(self.project.notes.filter(status="active").select_related("revision"))
        current = {note.public_id for note in active if not note.revision.expired}
        assert self.live() == {note.revision_id for note in active}
        assert self.pull(self.project) == current
        assert self.pull(self.other) <= current
        assert self.live(project=self.other) <= self.live()

    @invariant()
    def topics_and_risk_hold(self):
        live = list(Revision.objects.filter(pk__in=self.live()))
        assert len({(revision.topic, *revision.paths) for revision in live}) == len(live)  # law 4
        for revision in live:
            if risk_of(revision.statement):  # law 5
                assert revision.is_rule or revision.risk_overruled

    @invariant()
    def the_past_never_changes(self):
        self.published.setdefault(self.state()[-1], self.live())
        for version, revisions in self.published.items():
            assert self.live(version) == revisions
        for row in Revision.objects.filter(note__project=self.project).values():
            assert self.written.setdefault(row["id"], row) == row
        project = self.project
        counts = (project.notes.count(), project.candidates.count(), project.decisions.count())
        assert all(now >= before for now, before in zip(counts, self.counts, strict=True))  # law 6
        self.counts = counts


def test_the_laws_hold_whatever_is_decided(db):
    run_state_machine_as_test(
        Review,
        settings=settings(
            max_examples=int(os.environ.get("LAW_RUNS", "6")),
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
