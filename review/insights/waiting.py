"""What waits for each of a project's leads and owners."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Min, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from memory_app.common.plurals import count
from memory_app.notes.candidates import IN_HANDOFF_LANE
from memory_app.notes.models import Candidate
from memory_app.public_urls import public_url
from memory_app.teams.models import Membership, Project, Role
from review.grooming.models import URGENT

QUOTED = 3
NEWS_FOR = timedelta(days=1)


@dataclass(frozen=True)
class Waiting:
    member: Membership
    cards: int
    oldest_at: datetime | None
    best: list[str]  # the statements at the top of their queue
    findings: int

    @property
    def summary(self) -> str:
        parts = []
        if self.oldest_at:
            age = timesince(self.oldest_at, depth=1).replace("\N{NO-BREAK SPACE}", " ")
            parts.append(f"{count(self.cards, 'card')} (waiting up to {age})")
        if self.findings:
            parts.append(count(self.findings, "grooming finding"))
        return " and ".join(parts)

    @property
    def links(self) -> list[str]:
        counts = {"queue": self.cards, "grooming": self.findings}
        slug = self.member.project.slug
        return [public_url(reverse(page, args=[slug])) for page, many in counts.items() if many]


def waiting_in(project: Project) -> list[Waiting]:
    """Only for those who have something to decide."""
    members = project.memberships.filter(user__is_active=True, user__is_bot=False)
    members = members.exclude(role=Role.VIEWER)
    everyone = map(_waiting_for, members.select_related("user").order_by("user__username"))
    return [each for each in everyone if each.cards or each.findings]


def _waiting_for(member: Membership) -> Waiting:
    now = timezone.now()
    cards = member.project.candidates.filter(
        Q(snoozed_until=None) | Q(snoozed_until__lte=now), status=Candidate.Status.PENDING
    ).exclude(IN_HANDOFF_LANE)
    # The others can wait for the weekly session, so they are mentioned only when they are new.
    pressing = Q(kind__in=URGENT) | Q(raised_at__gt=now - NEWS_FOR)
    findings = member.project.findings.open().filter(pressing)
    if not member.is_lead:
        cards = cards.filter(owners=member.user)
        findings = findings.about(member.user.owned_notes.all())
    return Waiting(
        member,
        cards.count(),
        cards.aggregate(oldest=Min("created_at"))["oldest"],
        list(cards.order_by("-rank", "id").values_list("statement", flat=True)[:QUOTED]),
        findings.count(),
    )
