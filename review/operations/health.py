"""Whether sessions are being distilled, and whose agents have gone quiet."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.notes.models import Candidate
from memory_app.pipeline.sessions import leases
from memory_app.recall.models import Moment, Receipt
from memory_app.teams.models import Membership, Project, User

STALLED_AFTER = timedelta(minutes=15)
WEEK = timedelta(days=7)


def is_stalled(projects: QuerySet[Project]) -> bool:
    """Work is overdue, and none is being done. Every page asks, so the cheap query comes first.

    A long backlog that is moving is no stall. Nor is a failed session, once a later one succeeds.
    """
    then = timezone.now() - STALLED_AFTER
    waiting = leases.unfinished().filter(arrived_at__lte=then)
    if not waiting.exists():
        return False
    idle = Q(arrived_at__lte=then - timedelta(seconds=settings.MEMORY_IDLE_SECONDS))
    overdue = waiting.filter(Q(ended=True) | idle).exclude(leases.READ_AGAIN)
    progress = Session.objects.filter(distilled_at__gt=then)
    success_since = Session.objects.filter(distilled_at__gt=OuterRef("arrived_at"))
    stuck = overdue.filter(~Exists(progress), Q(error="") | ~Exists(success_since))
    return stuck.filter(project__in=projects).exists()


@dataclass(frozen=True)
class Backlog:
    undistilled: int
    waiting: int  # of those, due for a worker
    waiting_since: datetime | None
    failing: int
    pending: int  # candidates


def backlog(project: Project) -> Backlog:
    due = leases.due().filter(project=project)
    waiting = due.aggregate(count=Count("pk"), since=Min("arrived_at"))
    return Backlog(
        undistilled=leases.unfinished().filter(project=project).count(),
        waiting=waiting["count"],
        waiting_since=waiting["since"],
        failing=leases.failing().filter(project=project).count(),
        pending=project.candidates.filter(status=Candidate.Status.PENDING).count(),
    )


def failures(member: Membership) -> list[tuple[str, int]]:
    """The commonest errors, with how many sessions have each."""
    sessions = leases.failing_for(member)
    return list(sessions.values_list("error").annotate(n=Count("pk")).order_by("-n", "error")[:5])


def failures_elsewhere(admin: User) -> list[tuple[str, str, int]]:
    """(project, error, sessions) for the projects that an admin does not belong to."""
    sessions = leases.failing().exclude(project__memberships__user=admin)
    counted = sessions.values_list("project__slug", "error").annotate(n=Count("pk"))
    return list(counted.order_by("-n", "project__slug", "error")[:20])


@dataclass(frozen=True)
class Activity:
    """One person's past week."""

    member: Membership
    received: int
    distilled: int
    served: int

    @property
    def warning(self) -> str:
        pulled, uploaded = self.member.last_pull_at, self.member.last_upload_at
        if not (pulled or uploaded):
            return "Never connected" if self.member.can_propose else ""
        recently = timezone.now() - WEEK
        pulls, uploads = (bool(at and at > recently) for at in (pulled, uploaded))
        if not pulls:
            return "Uploads, but no pulls" if uploads else "Silent for a week"
        return "Pulls, but no uploads" if self.member.can_propose and not uploads else ""


def activity(viewer: Membership) -> list[Activity]:
    """Every member's for a lead; otherwise the viewer's own."""
    project, since = viewer.project, timezone.now() - WEEK
    members = project.memberships.select_related("user").order_by("user__username")
    sessions = project.sessions.filter(arrived_at__gt=since, deleted=False)
    received = _per_user(sessions)
    distilled = _per_user(sessions.filter(distilled_count=F("event_count")))
    served = _per_user(project.receipts.filter(at__gt=since, moment=Moment.START))
    return [
        Activity(member, *(n.get(member.user_id, 0) for n in (received, distilled, served)))
        for member in (members if viewer.is_lead else [viewer])
    ]


def _per_user(rows: QuerySet[Session] | QuerySet[Receipt]) -> dict[int, int]:
    return dict(rows.order_by().values_list("user").annotate(Count("pk")))
