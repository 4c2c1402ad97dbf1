"""Many cards on one page: deciding in bulk, and a developer's own candidates."""

from itertools import groupby

from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from memory_app.common.plurals import count
from memory_app.notes.models import Candidate, Comment, Evidence, Kind
from memory_app.notes.privacy import readable_candidates
from memory_app.teams.models import Membership
from review.actions import bulk
from review.desk.filters import CardFilter
from review.pages.access import developer_view
from review.pages.paging import page_of

BULK_SIZE = 100


@developer_view
@require_http_methods(["GET", "HEAD", "POST"])
def first_review(request: HttpRequest, member: Membership) -> HttpResponse:
    """The best pending cards by area: for after a backfill, or any time the backlog is long."""
    pending = member.project.candidates.filter(status=Candidate.Status.PENDING)
    if request.method == "POST":
        _decide(request, member, _ticked(request, member))
        return redirect(request.get_full_path())
    narrowing = CardFilter(request.GET)
    asleep = Q(snoozed_until__gt=timezone.now())
    new_notes = pending.filter(target=None).exclude(asleep | Q(kind=Kind.HANDOFF))
    cards = narrowing.apply(new_notes).order_by("-rank", "id")
    page = page_of(request, cards.prefetch_related("evidence__speaker"), BULK_SIZE)
    areas = list(dict.fromkeys(card.area for card in page))  # that of the best card first
    by_area = sorted(page, key=lambda card: areas.index(card.area))
    context = {
        "filter": narrowing,
        "page": page,
        "areas": [(area, list(group)) for area, group in groupby(by_area, lambda card: card.area)],
        "decides": member.is_lead or member.owned_paths.exists(),
    }
    return render(request, "desk/bulk.html", context)


def _ticked(request: HttpRequest, member: Membership) -> list[Candidate]:
    """The ticked cards, each at the version that the page showed."""
    ticks = (value.partition(":") for value in request.POST.getlist("card")[:BULK_SIZE])
    seen = {
        public_id: int(version)
        for public_id, _, version in ticks
        if public_id.isprintable() and version.isdecimal() and len(version) < 10
    }
    cards = list(readable_candidates(member).filter(public_id__in=seen).order_by("-rank", "id"))
    for card in cards:
        card.version = seen[card.public_id]
    return cards


def _decide(request: HttpRequest, member: Membership, cards: list[Candidate]) -> None:
    if not cards:
        messages.warning(request, "Tick at least one card.")
        return
    verb = request.POST.get("verb", "approve")
    if verb == "reject":
        reason = request.POST.get("reason", "").strip()[:1000] or "Not worth keeping"
        done, outcome = "Rejected", bulk.reject_all(cards, member.user, reason)
    elif verb == "approve":
        done, outcome = "Approved", bulk.approve_all(cards, member.user)
    else:
        messages.error(request, "Nothing was decided: the verb is either approve or reject.")
        return
    if outcome.decided:
        messages.success(request, f"{done} {count(len(outcome.decided), 'card')}.")
    for card, why in outcome.skipped:
        messages.warning(request, f"Left “{card.statement[:80]}”: {why}")


@developer_view
@require_safe
def my_candidates(request: HttpRequest, member: Membership) -> HttpResponse:
    quoted = Evidence.objects.filter(speaker=member.user).values("candidate")
    asked = Comment.objects.filter(
        candidate=OuterRef("pk"), candidate__author=member.user, awaits_answer=True
    )
    cards = (
        member.project.candidates.filter(Q(author=member.user) | Q(pk__in=quoted))
        .exclude(kind=Kind.HANDOFF)
        .annotate(asked=Exists(asked.filter(candidate__status=Candidate.Status.PENDING)))
        .select_related("note__project")
        .order_by("-asked", "-id")
    )
    page = page_of(request, cards, 50)
    return render(request, "desk/mine.html", {"page": page})
