"""The review desk: a list of cards, and one of them open."""

from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import is_valid_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import push_url

from memory_app.notes.models import Candidate
from memory_app.notes.privacy import readable_candidates
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line
from review.desk.card import Card
from review.desk.card_list import CardList
from review.desk.forms import REJECTION_REASONS
from review.pages.access import enter_project, member_view, signed_in_user
from review.pages.responses import onward, page_or_part, wants_part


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
    card_list = CardList(signed_in_user(request), None, request.GET)
    if not card_list.cards:
        return show_desk(request, card_list, None)
    member = enter_project(request, card_list.cards[0].project.slug)
    return show_desk(request, card_list, Card(card_list.cards[0], member))


@member_view
@require_safe
def queue(request: HttpRequest, member: Membership) -> HttpResponse:
    card_list = CardList(member.user, member.project, request.GET)
    return show_desk(
        request, card_list, Card(card_list.cards[0], member) if card_list.cards else None
    )


@never_cache  # it quotes sessions, which may be erased before the reader presses Back
@member_view
@require_safe
def candidate(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    wanted = one_line(request.GET.get("note", ""))[:200]
    card = Card(
        candidate_for(member, public_id), member, search=(request.GET.get("for", ""), wanted)
    )
    return show_desk(request, card_list_for(request, member), card)


def candidate_for(member: Membership, public_id: str) -> Candidate:
    return get_object_or_404(readable_candidates(member), public_id=public_id)


def card_list_for(request: HttpRequest, member: Membership) -> CardList:
    return CardList(member.user, None if "inbox" in request.GET else member.project, request.GET)


def next_card(request: HttpRequest, member: Membership, card_list: CardList) -> HttpResponse:
    """After a decision. htmx gets a card of the same project at once, which saves a round trip."""
    answer = onward(request, card_list.url)
    match = is_valid_path(urlsplit(answer.url).path)
    following = None
    if wants_part(request) and match and match.url_name == "candidate":
        following = readable_candidates(member).filter(public_id=match.kwargs["public_id"]).first()
    if not following:
        return answer
    return push_url(show_desk(request, card_list, Card(following, member)), answer.url)


def show_desk(
    request: HttpRequest, card_list: CardList, card: Card | None, status: int = 200
) -> HttpResponse:
    context: dict[str, object] = {
        "card_list": card_list,
        "card": card,
        "reasons": REJECTION_REASONS,
        # Whoever gets a fragment has script, and can fetch the editor's rare fields when wanted.
        "folds_lazily": wants_part(request) and "unfold" not in request.GET,
    }
    if card:
        context |= {
            "candidate": card.candidate,
            "sent": request.POST if card.posted else {},  # to show again after a refusal
            "before_url": card_list.beside(card.candidate, -1),
            "after_url": card_list.beside(card.candidate, +1),
        }
    return page_or_part(request, "desk/desk.html", "desk", context, status)
