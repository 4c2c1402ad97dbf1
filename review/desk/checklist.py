"""A new project's first steps, each of which ticks itself off."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, Q
from django.urls import reverse
from django.utils import timezone

from memory_app.pipeline.choosing import has_model
from memory_app.teams.models import Membership, Project

NEW_FOR = timedelta(days=14)  # after that, a team that has published anything is left alone


@dataclass(frozen=True)
class ChecklistItem:
    label: str
    hint: str
    url: str
    done: bool


def checklist(member: Membership) -> list[ChecklistItem]:
    """Empty once there is nothing left to ask for."""
    project = member.project
    under_way = project.version > 0 and timezone.now() - project.created_at > NEW_FOR
    if not member.is_lead or project.is_organisation or under_way:
        return []
    used = Q(last_pull_at__isnull=False) | Q(last_upload_at__isnull=False)
    connected, backfilled, reviewed = Project.objects.values_list(
        Exists(project.memberships.filter(used)),
        Exists(project.sessions.filter(backfill=True, source="")),
        Exists(project.decisions.filter(candidate__isnull=False)),
    ).get(pk=project.pk)
    connect = reverse("connect", args=[project.slug])
    steps = [
        ChecklistItem(
            "Set up a model",
            "It finds the lessons that nobody spelled out. This takes an admin.",
            reverse("model-setup" if member.user.is_superuser else "health"),
            has_model(member.user_id),
        ),
        ChecklistItem("Connect your agents", "One line, in your checkout.", connect, connected),
        ChecklistItem(
            "Backfill past sessions", "Run `memory backfill` there.", connect, backfilled
        ),
        ChecklistItem(
            "Do the first review",
            "Agents get only what you approve.",
            reverse("first-review", args=[project.slug]),
            reviewed,
        ),
    ]
    return [] if all(step.done for step in steps) else steps
