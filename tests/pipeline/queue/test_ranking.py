from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory_app.notes.models import Candidate
from memory_app.notes.models.candidates import URGENT_RANK
from memory_app.pipeline import tasks
from memory_app.pipeline.queue import upkeep
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.queue.ranking import why_here
from memory_app.teams.models import PathOwner, Project
from memory_app.text.strings import fingerprint
from review.actions import candidates as decide
from review.actions import notes, sharing
from review.desk.discussion import vouch

PNPM = "Use pnpm to install packages."
REDIS = "The integration tests need Redis running."
LOGS = "Logs are kept for a month."


def queue():
    pending = Candidate.objects.filter(status="pending").order_by("-rank", "id")
    return list(pending.values_list("statement", flat=True))


def days_later(days):
    return time_machine.travel(timezone.now() + timedelta(days=days))


def test_people_count_for_more_than_sessions_and_sessions_than_repetition(say, lead):
    say(LOGS, LOGS, LOGS)
    for _ in range(3):
        say(REDIS)
    say(PNPM)
    say(PNPM, by=lead)
    assert queue() == [PNPM, REDIS, LOGS]


def test_the_score_orders_lone_cards(say, literal):
    literal[REDIS] = {"score": 0.8}
    say(LOGS, REDIS)
    assert queue() == [REDIS, LOGS]


def test_a_paraphrase_by_someone_else_raises_both_cards(say, lead):
    first, second = (
        "Store prices as integer cents.",
        "Prices must be stored in whole integer cents.",
    )
    say(LOGS, first)
    say(second, by=lead)
    assert queue() == [first, second, LOGS]
    assert "1 other developer said something similar" in why_here(Candidate.objects.last())


def test_vouching_raises_a_card_and_keeps_it_from_lapsing(say, literal, project, developer):
    literal[REDIS] = literal[LOGS] = {"score": 0.1}
    say(LOGS, REDIS)
    vouch(Candidate.objects.get(statement=REDIS), developer)
    assert queue() == [REDIS, LOGS]
    with days_later(31):
        tasks.expire()
    assert queue() == [REDIS]


def test_only_lone_weak_cards_lapse_counting_from_arrival(say, literal, project, lead):
    literal[REDIS] = {"score": 0.9}
    say(LOGS, REDIS, PNPM, days_ago=400)
    say(PNPM, by=lead, days_ago=400)
    with days_later(29):
        upkeep.lapse(project)
    assert len(queue()) == 3
    with days_later(31):
        upkeep.lapse(project)
        assert queue() == [PNPM, REDIS]
        say(LOGS)
        upkeep.lapse(project)
    assert LOGS in queue()


def test_a_card_that_a_lead_brought_back_does_not_lapse_again_at_once(say, project, lead):
    say(LOGS)
    with days_later(31):
        upkeep.lapse(project)
        decide.reopen(Candidate.objects.get(), lead)
        upkeep.lapse(project)
    assert queue() == [LOGS]


def test_ranking_learns_from_this_projects_decisions_alone(say, propose, project, lead, outsider):
    colour, migration = "Make the footer button colour teal.", "Database migrations need a review."
    elsewhere = outsider.memberships.get().project
    say(colour, migration)
    say(colour, migration, by=outsider, to=elsewhere)
    for thing in ("header", "sidebar", "login", "search", "basket"):
        decide.reject(propose(f"Make the {thing} button colour brighter."), lead, "One-off.")
    for rule in ("are reversible", "run in CI", "have descriptive names", "live in db/"):
        decide.route(propose(f"Database migrations {rule}."), lead, "AGENTS.md")
    for each in (project, elsewhere):
        tasks.refresh_queue(each.pk)
    first, last = project.candidates.filter(status="pending").order_by("-rank", "id")
    assert (first.statement, last.statement) == (migration, colour)
    assert "Reviewers here have rejected cards like it" in why_here(last)
    assert len(set(elsewhere.candidates.values_list("rank", flat=True))) == 1


def test_suspensions_and_share_offers_stay_on_top(say, write, project, developer, lead, join):
    other = Project.objects.create(slug="other")
    giver = join("giver", "lead", other)
    join("giver")
    sharing.share(write(REDIS, to=other, actor=giver), [project], giver)
    notes.suspend(write(LOGS), developer, "Wrong.")
    say(PNPM)
    say(PNPM, by=lead)
    upkeep.refresh(project)
    assert queue() == [LOGS, REDIS, PNPM]
    assert project.candidates.get(statement=LOGS).rank == URGENT_RANK


def test_a_hint_follows_the_notes(say, write, project, lead):
    say(PNPM)
    note = write("Use yarn to install packages.")
    tasks.refresh_queue(project.pk)
    assert Candidate.objects.get().hint == "differs"
    notes.archive(note, lead)
    tasks.refresh_queue(project.pk)
    assert Candidate.objects.get().hint == ""


def test_a_card_goes_to_whoever_owns_its_paths(project, developer, lead):
    member = developer.memberships.get()
    owner = PathOwner.objects.create(project=project, membership=member, glob="web/**", line=1)
    edits = {"statement": PNPM, "paths": ["web/cart/**"]}
    card = submit(project, lead, edits, source="proposed").candidate
    assert list(card.owners.all()) == [developer]
    owner.delete()
    upkeep.reassign_owners(project)
    assert not card.owners.exists()


@pytest.mark.parametrize("pending", [30, 600])
def test_a_repeat_is_found_among_near_misses_at_a_flat_cost(project, developer, pending):
    statements = [f"Service {number} listens on port {8000 + number}." for number in range(pending)]
    Candidate.objects.bulk_create(
        Candidate(project=project, author=developer, statement=s, fingerprint=fingerprint(s))
        for s in statements
    )
    submit(project, developer, {"statement": LOGS}, source="proposed")
    with CaptureQueriesContext(connection) as queries:
        repeat = submit(project, developer, {"statement": statements[-1]}, source="proposed")
    assert (repeat.outcome, repeat.candidate.statement) == ("repeats_card", statements[-1])
    assert len(queries) < 70
