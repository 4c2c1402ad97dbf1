"""What a reviewer is shown about a guard: how often it would have fired, and how often it did."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import reduce
from operator import and_, or_

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from memory_app.capture.models import Event, Session
from memory_app.common.globs import fixed_part
from memory_app.common.guards import Edit, ToolCall, literal_parts
from memory_app.notes.models import Content, Firing
from memory_app.notes.privacy import readable_sessions
from memory_app.teams.models import Membership
from memory_app.transcripts.events import PERSONS_TOOLS

DAYS = 30
MOST_EXAMPLES = 5
MOST_CALLS = 5000  # that are parsed for one page, newest first


@dataclass
class BackTest:
    sessions: int  # that were looked through
    fired: int = 0
    fired_in: set[int] = field(default_factory=set)
    examples: dict[str, Event] = field(default_factory=dict)  # by command or file
    cut_short: bool = False
    days: int = DAYS


def back_test(content: Content, member: Membership) -> BackTest:
    """Everyone's sessions are counted. Examples come only from those that the member may read.

    Sessions record the commands run and the files edited, but not the text that was written.
    """
    since = timezone.now() - timedelta(days=DAYS)
    sessions = Session.objects.filter(deleted=False, source="", arrived_at__gte=since)
    readers = [member]
    if member.project.is_organisation:  # its guards hold in every project
        readers = list(member.user.memberships.select_related("project"))
    else:
        sessions = sessions.filter(project=member.project)
    if content.branch:
        sessions = sessions.filter(branch=content.branch)
    if content.developer_id:
        sessions = sessions.filter(user=content.developer_id)
    calls = list(_calls(sessions.values("pk"), since).filter(_may_fire(content))[: MOST_CALLS + 1])
    result = BackTest(sessions.count(), cut_short=len(calls) > MOST_CALLS)
    readable = {
        pk
        for reader in readers
        for pk in readable_sessions(reader).filter(pk__in=sessions).values_list("pk", flat=True)
    }
    for call in calls[:MOST_CALLS]:
        step = ToolCall(call.command, [Edit(path) for path in call.paths])
        if breaches := step.breaches(content.guard, content.paths):
            result.fired += 1
            result.fired_in.add(call.session_id)
            if call.session_id in readable and len(result.examples) < MOST_EXAMPLES:
                result.examples.setdefault(breaches[0].subject, call)
    return result


def _calls(sessions: object, since: datetime) -> QuerySet[Event]:
    calls = Event.objects.filter(session__in=sessions, role=Event.Role.TOOL, erased=False)
    calls = calls.filter(Q(at__gte=since) | Q(at=None)).exclude(tool__in=PERSONS_TOOLS)
    return calls.only("session", "command", "paths", "at").order_by("-pk")


def _may_fire(content: Content) -> Q:
    """Lets the database pass over nearly every call, so that few are parsed."""
    tests = [
        reduce(and_, [Q(command__contains=part) for part in literal_parts(pattern)], ~Q(command=""))
        for pattern in content.guard.get("commands", ())
    ]
    for start in map(fixed_part, content.guard.get("paths", ())):
        # SQLite stores JSON with other characters escaped.
        tests.append(Q(paths__icontains=start) if start and start.isascii() else ~Q(paths=[]))
    return reduce(or_, tests, Q(pk=None))


def doubtful(patterns: list[str]) -> list[str]:
    """The command patterns that would let their own text through, if an agent ran it."""
    return [p for p in patterns if not ToolCall(p).breaches({"commands": [p]}, [])]


def firings_by_pattern(firings: QuerySet[Firing]) -> list[dict[str, object]]:
    rows = firings.values("pattern").annotate(
        refused=Count("pk"),
        overrides=Count("pk", filter=Q(overridden=True)),
        people=Count("user", distinct=True),
        last=Max("at"),
    )
    return [dict(row) for row in rows.order_by("-refused", "pattern")]
