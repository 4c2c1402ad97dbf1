"""A month of sessions with reworded repeats planted in it, and what Insights counts."""

import sys
from datetime import timedelta

import time_machine
from django.utils import timezone

from benchmarks.reading.sessions import invented, member_of, upload
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from memory_app.teams.models import Role
from review.actions.drafting import Answers
from review.actions.notes import write
from review.insights.trend import Trend
from review.insights.weeks import Weeks

OVERRULED = Answers(risk="overrule", risk_reason="Invented.", both_hold="Invented.")


def run() -> None:
    lead, sessions = member_of("tickets", "lead", Role.LEAD), invented("month")
    project, start = lead.project, timezone.now() - timedelta(days=30)
    with time_machine.travel(start) as clock:
        for note in invented("month_notes"):
            edits: Edits = {"statement": note["statement"], "topic": f"team/{note['id']}"}
            write(project, lead.user, edits, OVERRULED)
        for number, each in enumerate(sessions):
            clock.move_to(start + timedelta(days=each["day"], minutes=number))
            member = member_of("tickets", f"developer-{each['developer']}", Role.DEVELOPER)
            pull(member, Caller("claude-code", str(number), "main"), PullOptions())
            session = upload(member, str(number), each["events"])
            distill_due(project.sessions.filter(pk=session.pk))
            # A waiting card would be shown with later sessions, whose requests could then be
            # recorded only one round at a time.
            project.candidates.update(status=Candidate.Status.LAPSED)
    planted = {(str(n), f"team/{s['repeats']}") for n, s in enumerate(sessions) if s["repeats"]}
    repeats = project.repeated_corrections
    counted = list(repeats.values_list("event__session__external_id", "revision__topic"))
    found, total = planted.intersection(counted), Trend(project, Weeks()).total
    print(f"Insights counts {total.corrections} repeats in {total.sessions} sessions")
    print(f"planted and counted: {len(found)} of {len(planted)}")
    print(f"false: {len(counted) - len(found)}")
    for session_number, topic in sorted(planted.symmetric_difference(counted)):
        fault = "missed" if (session_number, topic) in planted else "false"
        print(f"  {fault}: session {session_number}, {topic}", file=sys.stderr)
