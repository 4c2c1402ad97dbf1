"""Random runs of every decision, sharing, undo and the clock, checking the laws after each step.

The runs are seeded. LAW_RUNS=300 makes a long one, and LAW_SEED=1 another.
"""

import os
import sys
from datetime import timedelta

import time_machine
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memory_app.judging.risk import risk_of
from memory_app.notes.candidates import build_candidate
from memory_app.notes.models import Candidate, Decision, Note, Publication, Revision, Share
from memory_app.recall.feedback import give_feedback
from memory_app.recall.pulls import PullOptions, preview, published_file
from memory_app.recall.receipts import Caller
from memory_app.teams.models import Project, User
from review.actions import bulk, candidates, notes, organisation, rolling_back, sharing, undoing
from review.actions.drafting import NO_ANSWERS, Answers
from review.actions.refusals import Refused
from review.organisation.keepers import name_keeper
from review.team.projects import start_project

CONFIRMED = Answers("confirm", "Meant.")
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
        "topic": st.sampled_from(["a/one", "a/two", "a/three", "b/four"]),
        "kind": st.sampled_from(["invariant", "fact", "workaround"]),
        "paths": st.sampled_from([[], ["web/**"]]),
    }
)
answers = st.sampled_from(
    [Answers("confirm", "Meant.", "Both."), NO_ANSWERS, Answers("overrule", "Harmless.")]
)
picks = st.integers(0, 3)
# Who decides, and where. Ada leads everything; Bo and Cy lead one project each, and develop in
# the other, so what they reword does not follow by itself.
seats = st.sampled_from(
    [("ada", "api"), ("bo", "api"), ("cy", "web"), ("ada", "web"), ("ada", "organisation")]
)


def pick(rows, number):
    """Counting back from the newest."""
    rows = list(rows.order_by("-pk"))
    return rows[number % len(rows)]


def live(project, version=None):
    rows = Publication.objects.filter(project=project)
    rows = rows.live() if version is None else rows.at(version)
    return dict(rows.values_list("note", "revision"))


def state():
    return (
        list(Note.objects.order_by("pk").values_list("revision", "status", "version")),
        list(Candidate.objects.order_by("pk").values_list("status", "version")),
        list(Share.objects.order_by("pk").values_list("project", "revision")),
        list(Project.objects.order_by("pk").values_list("version")),
        Decision.objects.count(),
    )


class Review(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.run = transaction.atomic()
        self.run.__enter__()
        self.clock = time_machine.travel(timezone.now())
        self.now = self.clock.start()
        self.people = {name: User.objects.create(username=name) for name in ("ada", "bo", "cy")}
        self.ada, bo, cy = self.people.values()
        name_keeper(self.ada, self.ada)
        for slug, lead, developer in (("api", bo, cy), ("web", cy, bo)):
            project = start_project(slug, lead=self.ada)
            project.memberships.create(user=lead, role="lead")
            project.memberships.create(user=developer, role="developer")
        self.texts, self.revisions, self.counts = {}, {}, (0, 0, 0)

    def teardown(self):
        try:
            if sys.exception() is None:
                self.undo_everything_in_reverse()
                self.no_old_version_has_changed()
        finally:
            self.clock.stop()
            transaction.set_rollback(True)
            self.run.__exit__(None, None, None)

    def no_old_version_has_changed(self):
        for (slug, version), text in self.texts.items():
            assert published_file(self.member(slug), version).text == text

    def member(self, slug):
        return self.ada.memberships.select_related("project").get(project__slug=slug)

    def served(self, slug):
        return preview(self.member(slug), Caller(branch="main"), PullOptions())

    def sit(self, seat):
        self.actor, self.project = self.people[seat[0]], Project.objects.get(slug=seat[1])

    def card(self, number):
        return pick(self.project.candidates, number)

    def note(self, number):
        return pick(self.project.notes, number)

    def attempt(self, action, *arguments, **options):
        """A decision is logged with its publication, or leaves nothing behind."""
        before = state()
        published = {project: (project.version, live(project)) for project in Project.objects.all()}
        try:
            outcome = action(*arguments, **options)
        except (Refused, ValidationError, PermissionDenied):
            assert state() == before
            return None
        for project in Project.objects.all():
            version, revisions = published[project]
            assert project.version == version + (live(project) != revisions)
            assert project.decisions.filter(version=project.version) or project.version == version
        return outcome

    @initialize()
    def start(self):
        for project in Project.objects.all():
            for statement in (f"Logs of {project} are JSON lines.", f"{project} keeps UTC."):
                notes.write(project, self.ada, {"statement": statement, "topic": f"a/{statement}"})
            self.add_card(project, {"statement": "Use tabs."})
        sharing.share(Note.objects.filter(project__slug="api").last(), [project], self.ada)
        self.start_afresh()

    def start_afresh(self):
        """What undoing everything from here on must give back."""
        self.last_decision = Decision.objects.latest("pk").pk
        self.first_cards = dict(Candidate.objects.values_list("pk", "status"))
        self.first = {p.slug: (live(p), self.served(p.slug)) for p in Project.objects.all()}

    def add_card(self, project, content, **change):
        card = build_candidate(project, self.ada, "proposed", content, **change)
        card.save()
        speaker = list(self.people.values())[card.pk % 3]
        card.evidence.create(key=card.pk, quote="So.", speaker=speaker, at=timezone.now())

    # Cards.

    @rule(
        seat=seats,
        content=contents,
        operation=st.sampled_from(["add", "update", "supersede", "retire"]),
        n=picks,
    )
    def propose(self, seat, content, operation, n):
        self.sit(seat)
        target = None if operation == "add" else self.note(n).revision
        self.add_card(self.project, content, operation=operation, target=target)

    @rule(seat=seats, c=picks, answers=answers)
    def approve(self, seat, c, answers):
        self.sit(seat)
        self.attempt(candidates.approve, self.card(c), self.actor, None, answers)

    @rule(
        seat=seats,
        action=st.sampled_from([candidates.merge, candidates.supersede]),
        c=picks,
        n=picks,
        answers=answers,
    )
    def merge_or_supersede(self, seat, action, c, n, answers):
        self.sit(seat)
        self.attempt(action, self.card(c), self.note(n), self.actor, None, answers)

    @rule(seat=seats, action=st.sampled_from([candidates.reject, candidates.route]), c=picks)
    def turn_down(self, seat, action, c):
        self.sit(seat)
        self.attempt(action, self.card(c), self.actor, "A reason.")

    @rule(
        seat=seats,
        action=st.sampled_from([candidates.snooze, candidates.reopen, candidates.withdraw]),
        c=picks,
    )
    def move_card(self, seat, action, c):
        self.sit(seat)
        self.attempt(action, self.card(c), self.actor)

    @rule(seat=seats)
    def approve_in_bulk(self, seat):
        self.sit(seat)
        outcome = bulk.approve_all(self.project.candidates.filter(status="pending"), self.actor)
        published = Revision.objects.filter(decision__in=outcome.decided)
        assert not any(risk_of(revision.statement) for revision in published)

    # Notes.

    @rule(seat=seats, content=contents, answers=answers)
    def write(self, seat, content, answers):
        self.sit(seat)
        self.attempt(notes.write, self.project, self.actor, content, answers)

    @rule(seat=seats, n=picks, content=contents, answers=answers)
    def edit(self, seat, n, content, answers):
        self.sit(seat)
        seen = self.note(n)
        if self.attempt(notes.edit, self.note(n), self.actor, content, answers):
            assert not self.attempt(notes.archive, seen, self.actor)  # which is now stale

    @rule(seat=seats, action=st.sampled_from([notes.archive, notes.pin, notes.unpin]), n=picks)
    def change_standing(self, seat, action, n):
        self.sit(seat)
        self.attempt(action, self.note(n), self.actor)

    @rule(
        seat=seats,
        action=st.sampled_from([notes.confirm, notes.restore, notes.promote, notes.demote]),
        n=picks,
        answers=answers,
    )
    def change_standing_with_answers(self, seat, action, n, answers):
        self.sit(seat)
        self.attempt(action, self.note(n), self.actor, answers)

    @rule(seat=seats, a=picks, merge=st.booleans())
    def replace_note(self, seat, a, merge):
        self.sit(seat)
        if merge:
            self.attempt(notes.merge_notes, self.note(a), [self.note(a + 1)], self.actor)
        else:
            self.attempt(notes.supersede_note, self.note(a), self.note(a + 1), self.actor)

    @rule(c=picks, n=picks, answers=answers)
    def a_developer_only_suspends(self, c, n, answers):
        self.sit(("cy", "api"))
        assert not self.attempt(candidates.approve, self.card(c), self.actor, None, answers)
        assert not self.attempt(notes.archive, self.note(n), self.actor)
        self.attempt(notes.suspend, self.note(n), self.actor, "Wrong.")

    # Other projects.

    @rule(who=st.sampled_from(["bo", "ada"]), n=picks, accept=st.booleans())
    def share(self, who, n, accept):
        self.sit((who, "api"))
        web = Project.objects.get(slug="web")
        offers = self.attempt(sharing.share, self.note(n), [web], self.actor)
        if offers and accept:
            self.attempt(candidates.approve, *offers, self.people["cy"], None, CONFIRMED)

    @rule(seat=seats, n=picks)
    def give_up_or_take_back(self, seat, n):
        self.sit(seat)
        note = pick(Note.objects.exclude(project=self.project), n * 2)
        self.attempt(sharing.unshare, note, self.project, self.actor)
        if not self.attempt(organisation.lift_exception, note, self.project, self.actor):
            self.attempt(organisation.record_exception, note, self.project, self.actor, "Not here.")

    @precondition(lambda self: not Project.objects.filter(slug="later").exists())
    @rule()
    def start_a_project(self):
        self.add_card(start_project("later", lead=self.ada), {"statement": "Use tabs."})
        self.start_afresh()

    # Going back.

    @rule(seat=seats, d=picks, answers=answers)
    def undo(self, seat, d, answers):
        self.sit(seat)
        decision = pick(self.project.decisions, d)
        if outcome := self.attempt(undoing.undo, decision, self.actor, answers):
            self.did_as_it_said(outcome.steps)

    @rule(seat=seats, back=st.integers(1, 4), leave=st.booleans(), answers=answers)
    def roll_back(self, seat, back, leave, answers):
        self.sit(seat)
        project, now = self.project, self.project.version
        leave_out = {str(self.note(0))} if leave else set()
        shown = rolling_back.plan_roll_back(project, now - back, self.actor, leave_out)
        elsewhere = {each: live(each) for each in Project.objects.exclude(pk=project.pk)}
        arguments = (project, now - back, self.actor, "Back.", answers)
        outcome = self.attempt(rolling_back.roll_back, *arguments, seen=now, leave_out=leave_out)
        if outcome is None:
            return
        assert outcome.steps == shown
        self.did_as_it_said(shown)
        then, after = live(project, now - back), live(project)
        named = {step.note.pk for step in shown if step.obstacle}
        assert self.differing(then, after) <= named
        foretold = {step.note.pk for step in shown if step.elsewhere}
        assert all(self.differing(was, live(each)) <= foretold for each, was in elsewhere.items())

    def differing(self, one, other):
        """The notes that agents would be given differently."""
        expired = Revision.objects.filter(expires_at__lte=timezone.now())
        gone = {None, *expired.values_list("pk", flat=True)}
        pairs = ((note, {one.get(note), other.get(note)}) for note in one | other)
        return {note for note, both in pairs if len(both) > 1 and not both <= gone}

    def did_as_it_said(self, steps):
        served = {item.note_pk: item.revision_pk for item in self.served(self.project.slug).items}
        for step in steps:
            if not step.obstacle and step.then != step.now:
                assert served.get(step.note.pk) == (step.then and step.then.pk)

    @precondition(lambda self: Decision.objects.filter(pk__gt=self.last_decision).count() > 2)
    @rule()
    def undo_everything_in_reverse(self):
        # Not the entries that a decision leaves in the logs of other projects.
        changes = ("note_changes", "candidate_changes", "share_changes")
        made_here = Q.create([(f"{name}__isnull", False) for name in changes], Q.OR)
        made = Decision.objects.filter(made_here, pk__gt=self.last_decision).distinct()
        for decision in list(made.order_by("-pk")):
            undoing.undo(decision, self.ada, CONFIRMED)
        for slug, (revisions, memory) in self.first.items():
            assert live(Project.objects.get(slug=slug)) == revisions
            if not any(item.expired(timezone.now()) for item in memory.items):
                assert self.served(slug).text == memory.text
        first_cards = Candidate.objects.filter(pk__in=self.first_cards, target=None)
        assert all(self.first_cards[card.pk] == card.status for card in first_cards)
        self.start_afresh()

    # What happens without a decision.

    @rule(hours=st.sampled_from([25, 1, 24 * 100]))
    def wait(self, hours):
        before = state()
        self.now.shift(timedelta(hours=hours))
        self.served("api")
        assert state() == before  # expiry is only a filter

    @rule(n=picks, verdict=st.sampled_from(["helped", "wrong"]), budget=st.integers(3000, 4000))
    def change_marks_and_settings(self, n, verdict, budget):
        self.sit(("cy", "api"))
        give_feedback(self.project.memberships.get(user=self.actor), str(self.note(n)), verdict)
        Project.objects.update(budget=budget)
        self.start_afresh()

    @invariant()
    def each_project_serves_exactly_what_is_active_and_accepted(self):
        for project in Project.objects.all():
            own = project.notes.filter(status="active").values_list("pk", "revision")
            shares = Share.objects.filter(project=project, note__status="active")
            wanted = dict([*own, *shares.values_list("note", "revision")])
            assert live(project) == wanted
            memory = self.served(project.slug)
            assert not self.differing({i.note_pk: i.revision_pk for i in memory.items}, wanted)
            assert not any(item.expired(timezone.now()) for item in memory.items)
            self.texts.setdefault((project.slug, project.version), memory.text)

    @invariant()
    def the_organisations_rules_reach_every_project_without_an_exception(self):
        excepted = {(each.project, each.note) for each in organisation.exceptions()}
        rules = Note.objects.filter(project__is_organisation=True, status="active")
        for project in Project.objects.filter(is_organisation=False):
            published = live(project)
            for note in rules:
                wanted = None if (project, note) in excepted else note.revision_id
                assert published.get(note.pk) == wanted

    @invariant()
    def topics_and_risk_hold(self):
        active = [note.revision for note in Note.objects.filter(status="active").select_related()]
        places = {(each.note.project_id, each.topic, *each.paths) for each in active}
        assert len(places) == len(active)
        for revision in Revision.objects.filter(publications__to_version=None):
            if risk_of(revision.statement):
                assert revision.is_rule or revision.risk_overruled

    @invariant()
    def nothing_is_rewritten_or_deleted(self):
        for row in Revision.objects.values():
            assert self.revisions.setdefault(row["id"], row) == row
        counts = (Note.objects.count(), Candidate.objects.count(), Decision.objects.count())
        assert all(now >= before for now, before in zip(counts, self.counts, strict=True))
        self.counts = counts


def test_the_laws_hold_whatever_is_decided(db):
    run_state_machine_as_test(
        seed(os.environ.get("LAW_SEED", "0"))(Review),
        settings=settings(
            max_examples=int(os.environ.get("LAW_RUNS", "4")),
            stateful_step_count=30,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
