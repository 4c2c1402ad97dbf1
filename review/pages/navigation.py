"""The sidebar's sections, and the tabs of each. All is lazy, so a fragment pays for none of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from memory_app import disk
from memory_app.notes.models import Candidate
from memory_app.teams.models import Membership, Role, User

EVERYONE = frozenset(Role.values)
DEVELOPERS = frozenset({Role.LEAD, Role.DEVELOPER})
LEADS = frozenset({Role.LEAD})
ADMINS = frozenset({"admin"})  # of the installation, whatever their role here
KEEPERS = frozenset({"keeper"})  # admins, and the leads of the organisation
LAST_PROJECT = "last_project"  # a key in the browser's session


@dataclass(frozen=True)
class Page:
    """A tab. It is the current one for every address that starts with its own."""

    url_name: str
    label: str
    roles: frozenset[str] = EVERYONE
    of_project: bool = True  # its address takes the project's slug
    needs_repository: bool = False  # so the organisation has no such page


# A section's entry in the sidebar leads to its first page.
SECTIONS = {
    "Inbox": [
        Page("inbox", "For you", of_project=False),
        Page("queue", "Project queue"),
        Page("first-review", "In bulk", DEVELOPERS),
        Page("my-candidates", "From you", DEVELOPERS),
    ],
    "Memory": [
        Page("notes", "Notes"),
        Page("memory", "Memory file"),
        Page("references", "Rule files", needs_repository=True),
        Page("open-items", "Open items"),
        Page("log", "Decisions"),
    ],
    "Grooming": [Page("grooming", "Grooming")],
    "Insights": [Page("insights", "Insights", needs_repository=True)],
    "Sessions": [
        Page("sessions", "Sessions", needs_repository=True),
        Page("handoffs", "Handoffs", DEVELOPERS, needs_repository=True),
        Page("connect", "Connect", needs_repository=True),
    ],
    "Settings": [
        Page("project-settings", "Team", needs_repository=True),
        Page("project-owners", "Owners", needs_repository=True),
        Page("organisation", "Organisation", KEEPERS, of_project=False),
        Page("project-edit", "Project", LEADS),
        Page("distiller", "Model", ADMINS, of_project=False),
        Page("health", "Health", of_project=False),
    ],
}


@dataclass(frozen=True)
class MenuLink:
    label: str
    url: str
    current: bool


class Menu:
    def __init__(self, request: HttpRequest, user: User) -> None:
        self.request, self.user = request, user

    @cached_property
    def memberships(self) -> list[Membership]:
        """Each with `open_findings`, the number that wait in its project's grooming."""
        waiting = Count("project__findings", filter=Q(project__findings__status="open"))
        memberships = self.user.memberships.select_related("project").annotate(
            open_findings=waiting
        )
        return list(memberships.order_by("project__is_organisation", "project__slug"))

    @property
    def projects(self) -> list[tuple[Membership, str]]:
        """Each with the address of the page that is like this one, or else of its queue."""
        pages = (page for pages in SECTIONS.values() for page in pages if page.of_project)
        here = [tab.label for tab in self.tabs if tab.current]
        current = next((page for page in pages if page.label in here), None)
        return [
            (member, (current and self._url(current, member)) or member.project.get_absolute_url())
            for member in self.memberships
        ]

    @cached_property
    def member(self) -> Membership | None:
        """In the page's project. A page that has none keeps the one that was last visited."""
        session, here = self.request.session, getattr(self.request, "member", None)
        last = session.get(LAST_PROJECT)
        if here and self._path != reverse("inbox"):
            if last != here.project_id and not disk.is_full():
                session[LAST_PROJECT] = here.project_id
            last = here.project_id
        remembered = (member for member in self.memberships if member.project_id == last)
        return next(remembered, None) or here or next(iter(self.memberships), None)

    @property
    def sections(self) -> list[MenuLink]:
        return [
            MenuLink(name, tabs[0].url, any(tab.current for tab in tabs))
            for name, tabs in self._tabs.items()
            if tabs
        ]

    @property
    def tabs(self) -> list[MenuLink]:
        """Those of the current section."""
        return next((tabs for tabs in self._tabs.values() if any(t.current for t in tabs)), [])

    @cached_property
    def questions(self) -> QuerySet[Candidate]:
        """The user's cards about which a reviewer waits for an answer."""
        asked = self.user.candidates.filter(
            status=Candidate.Status.PENDING,
            comments__awaits_answer=True,
            project__memberships__user=self.user,
        )
        shown = asked.select_related("project").only("public_id", "statement", "project__slug")
        return shown.distinct().order_by("id")[:3]

    @cached_property
    def _path(self) -> str:
        """A card belongs to the list that it was opened from."""
        if "inbox" in self.request.GET:
            return reverse("inbox")
        return self.request.path.replace("/candidates/", "/queue/")

    @cached_property
    def _tabs(self) -> dict[str, list[MenuLink]]:
        urls = {page: self._url(page, self.member) for pages in SECTIONS.values() for page in pages}
        current = max(filter(self._path.startswith, urls.values()), key=len, default="")
        return {
            name: [MenuLink(p.label, urls[p], urls[p] == current) for p in pages if urls[p]]
            for name, pages in SECTIONS.items()
        }

    def _url(self, page: Page, member: Membership | None) -> str:
        """Empty if the page is not for this user."""
        if page.roles == ADMINS:
            return reverse(page.url_name) if self.user.is_superuser else ""
        if page.roles == KEEPERS:
            keeps = any(each.project.is_organisation for each in self.memberships)
            return reverse(page.url_name) if keeps or self.user.is_superuser else ""
        if member is None:
            return "" if page.of_project or page.roles != EVERYONE else reverse(page.url_name)
        if member.role not in page.roles or (
            page.needs_repository and member.project.is_organisation
        ):
            return ""
        return reverse(page.url_name, args=[member.project.slug] if page.of_project else [])


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if user is None or not user.is_authenticated:
        return {}
    member = getattr(request, "member", None)
    return {
        "member": member,
        "project": member.project if member else None,
        "menu": Menu(request, user),
    }
