"""What every page's frame needs. It is all lazy, so that a fragment pays for none of it."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from memory_app.teams.models import Membership, Role

EVERYONE = frozenset(Role.values)
DEVELOPERS = frozenset({Role.LEAD, Role.DEVELOPER})

MENU = {
    "Review": [
        ("queue", "Queue", EVERYONE),
        ("grooming", "Grooming", EVERYONE),
        ("open-items", "Open items", EVERYONE),
        ("insights", "Insights", EVERYONE),
    ],
    "Memory": [
        ("notes", "Notes", EVERYONE),
        ("memory", "Memory file", EVERYONE),
        ("search", "Search", EVERYONE),
        ("references", "Rule files", EVERYONE),
        ("log", "Decision log", EVERYONE),
    ],
    "Yours": [
        ("my-candidates", "Candidates", DEVELOPERS),
        ("handoffs", "Handoffs", DEVELOPERS),
        ("sessions", "Sessions", DEVELOPERS),
        ("connect", "Connect", EVERYONE),
    ],
    "Project": [("project-settings", "Team and settings", EVERYONE)],
}


@dataclass(frozen=True)
class MenuLink:
    label: str
    url: str
    current: bool


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if user is None or not user.is_authenticated:
        return {}
    memberships = user.memberships.select_related("project").order_by("project__slug")
    member = getattr(request, "member", None)
    return {
        "member": member,
        "project": member.project if member else None,
        "memberships": memberships,
        "menu": SimpleLazyObject(lambda: _menu(request, member or next(iter(memberships), None))),
    }


def _menu(request: HttpRequest, member: Membership | None) -> dict[str, Any]:
    if member is None:
        return {}
    # A card belongs to the queue, unless it was opened from the inbox.
    here = "" if "inbox" in request.GET else request.path.replace("/candidates/", "/queue/")

    def link(name: str, label: str) -> MenuLink:
        url = reverse(name, args=[member.project.slug])
        return MenuLink(label, url, here.startswith(url))

    groups = {
        heading: [link(name, label) for name, label, roles in pages if member.role in roles]
        for heading, pages in MENU.items()
    }
    return {"project": member.project, "groups": groups}
