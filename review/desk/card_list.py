"""The list beside the card: one project's queue, or a person's inbox across projects."""

from dataclasses import dataclass
from functools import cache, cached_property
from urllib.parse import urlencode

from django.db.models import Count, Q, QuerySet
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.candidates import IN_HANDOFF_LANE
from memory_app.notes.models import Candidate
from memory_app.notes.models.candidates import URGENT_RANK
from memory_app.pipeline.queue.ranking import IN_FIRST_REVIEW
from memory_app.teams.models import Project, User
from review.desk.filters import CardFilter
from review.desk.recent import RecentDecisions

DAY_SIZE = 20
SHORT_DAY = 10  # cards of the first review only fill a day's list up to this
PAGE_SIZE = 20
TABS = {"today": "Today", "backlog": "Backlog", "snoozed": "Snoozed", "archive": "Archive"}
Status = Candidate.Status
# What a row of the list shows.
LISTED = ["project", "public_id", "statement", "created_at", "status", "note", "source"]
LISTED += ["operation", "answered", "risk", "hint", "needs_wording"]


@dataclass(frozen=True)
class Tab:
    label: str
    url: str
    count: int | None
    current: bool


class CardList:
    """With no project, it holds the cards of every project and path that the user decides."""

    def __init__(self, user: User, project: Project | None, query: QueryDict) -> None:
        self.user, self.project = user, project
        self.recent = RecentDecisions(user, project)
        self.filter = CardFilter(query, auto_id="filter-%s")
        self.tab = tab if (tab := query.get("tab", "")) in TABS else "today"
        page = query.get("page", "")
        self.page = max(int(page), 1) if page.isdecimal() and len(page) < 7 else 1

    @cached_property
    def _all(self) -> QuerySet[Candidate]:
        if self.project:
            return self.project.candidates.exclude(IN_HANDOFF_LANE).only(*LISTED)
        cards = Candidate.objects.exclude(IN_HANDOFF_LANE).select_related("project").only(*LISTED)
        members = list(self.user.memberships.all())
        mine = Q(project__in=[member.project_id for member in members if member.is_lead])
        if others := [m.project_id for m in members if m.can_propose and not m.is_lead]:
            mine |= Q(project__in=others, pk__in=self.user.owned_candidates.values("pk"))
        return cards.filter(mine)

    @cached_property
    def _waiting(self) -> QuerySet[Candidate]:
        awake = Q(snoozed_until=None) | Q(snoozed_until__lte=timezone.now())
        cards = self.filter.apply(self._all).filter(awake, status=Status.PENDING)
        return cards.order_by("-rank", "id")

    @cached_property
    def _counts(self) -> dict[str, int]:
        return self._waiting.aggregate(
            waiting=Count("pk"),
            urgent=Count("pk", filter=Q(rank__gte=URGENT_RANK)),
            first_review=Count("pk", filter=IN_FIRST_REVIEW),
        )

    @property
    def waiting_count(self) -> int:
        return self._counts["waiting"]

    @property
    def first_review_count(self) -> int:
        return self._counts["first_review"]

    @cached_property
    def decided_today(self) -> int:
        """By this user. The day's list shrinks as they work, so that it can be finished."""
        return min(self.recent.cards_today, DAY_SIZE)

    @cached_property
    def today_count(self) -> int:
        if self.filter.narrows:
            return min(self.waiting_count, DAY_SIZE)
        daily = self.waiting_count - self.first_review_count
        offered = max(daily, min(self.waiting_count, SHORT_DAY - self.decided_today))
        room = max(DAY_SIZE - self.decided_today, min(self._counts["urgent"], DAY_SIZE))
        return min(offered, room)

    @property
    def backlog_count(self) -> int:
        return self.waiting_count - self.today_count

    @cached_property
    def _page(self) -> list[Candidate]:
        """With one card more than is shown, if there is one."""
        start = (self.page - 1) * PAGE_SIZE
        if self.tab == "today":
            return list(self._waiting[: self.today_count])
        cards = self.filter.apply(self._all)
        if self.tab == "backlog":
            cards, start = self._waiting, start + self.today_count
        elif self.tab == "snoozed":
            cards = cards.filter(status=Status.PENDING, snoozed_until__gt=timezone.now())
            cards = cards.order_by("snoozed_until")
        else:
            cards = cards.exclude(status__in=[Status.PENDING, Status.APPROVED, Status.MERGED])
            cards = cards.order_by("-id")
        return list(cards[start : start + PAGE_SIZE + 1])

    @property
    def cards(self) -> list[Candidate]:
        return self._page[:PAGE_SIZE]

    def beside(self, card: Candidate, step: int) -> str:
        """The address of the card before or after this one, if there is one."""
        place = self.cards.index(card) + step if card in self.cards else 0
        return self.url_of(self.cards[place]) if 0 <= place < len(self.cards) else ""

    def tabs(self) -> list[Tab]:
        counts = {"today": self.today_count, "backlog": self.backlog_count}
        return [
            Tab(label, self._url(tab=tab, page=1), counts.get(tab), tab == self.tab)
            for tab, label in TABS.items()
        ]

    @property
    def filter_fields(self) -> str:
        return str(self.filter) if self.filter.narrows else _blank_filter()

    @cached_property
    def home(self) -> str:
        return self.project.get_absolute_url() if self.project else reverse("inbox")

    @property
    def url(self) -> str:
        return self._url()

    @property
    def backlog_url(self) -> str:
        return self._url(tab="backlog", page=1)

    @property
    def earlier_url(self) -> str:
        return self._url(page=self.page - 1) if self.page > 1 else ""

    @property
    def later_url(self) -> str:
        return self._url(page=self.page + 1) if len(self._page) > PAGE_SIZE else ""

    @cached_property
    def card_query(self) -> str:
        """What a card's address and its forms carry, to stay in this list."""
        return self._query(inbox="" if self.project else "1")

    def url_of(self, card: Candidate) -> str:
        return card.get_absolute_url() + self.card_query

    def _url(self, **changes: str | int) -> str:
        return self.home + self._query(**changes)

    def _query(self, **changes: str | int) -> str:
        values = {name: self.filter.chosen(name) for name in self.filter.fields}
        values |= {"tab": self.tab, "page": self.page} | changes
        defaults = (("tab", "today"), ("page", 1))
        query = urlencode([pair for pair in values.items() if pair[1] and pair not in defaults])
        return f"?{query}" if query else ""


@cache
def _blank_filter() -> str:
    """Drawing its options for every card would take a tenth of a decision's time."""
    return str(CardFilter(auto_id="filter-%s"))
