"""The review desk: a list of cards, and one of them open."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from memory_app.notes.models import Candidate
from memory_app.notes.privacy import readable_candidates
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line
from review.desk.card import Card
from review.desk.card_list import Tray
from review.desk.forms import REJECTION_REASONS
from review.pages.access import enter_project, member_view, signed_in_user
from review.pages.responses import page_or_part


@login_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """Those who decide start at their inbox; the others, at their project's notes."""
    members = signed_in_user(request).memberships.order_by("project__slug")
    if not members or any(member.is_lead or member.owned_paths.exists() for member in members):
        return redirect("inbox")
    return redirect("notes", members[0].project.slug)


@login_required
@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    tray = Tray(signed_in_user(request), None, request.GET)
    if not tray.cards:
        return show_desk(request, tray, None)
    member = enter_project(request, tray.cards[0].project.slug)
    return show_desk(request, tray, Card(tray.cards[0], member))


@member_view
@require_safe
def queue(request: HttpRequest, member: Membership) -> HttpResponse:
    tray = Tray(member.user, member.project, request.GET)
    return show_desk(request, tray, Card(tray.cards[0], member) if tray.cards else None)


@member_view
@require_safe
def candidate(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    wanted = one_line(request.GET.get("note", ""))[:200]
    card = Card(
        candidate_for(member, public_id), member, finding=(request.GET.get("for", ""), wanted)
    )
    return show_desk(request, tray_for(request, member), card)


def candidate_for(member: Membership, public_id: str) -> Candidate:
    candidates = readable_candidates(member).select_related("author", "target__note__revision")
    return get_object_or_404(candidates, public_id=public_id)


def tray_for(request: HttpRequest, member: Membership) -> Tray:
    return Tray(member.user, None if "inbox" in request.GET else member.project, request.GET)


def show_desk(
    request: HttpRequest, tray: Tray, card: Card | None, status: int = 200
) -> HttpResponse:
    context: dict[str, object] = {"tray": tray, "card": card, "reasons": REJECTION_REASONS}
    if card:
        context |= {
            "candidate": card.candidate,
            "before_url": tray.beside(card.candidate, -1),
            "after_url": tray.beside(card.candidate, +1),
        }
    return page_or_part(request, "desk/desk.html", "desk", context, status)
