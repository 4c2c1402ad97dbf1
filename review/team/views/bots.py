"""A project's bots, and how to give cloud agents its memory."""

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from memory_app.teams.bots import create_bot, new_bot_token
from memory_app.teams.models import Membership
from review.pages.access import lead_view
from review.pages.responses import form_page, posted
from review.team.forms import BotForm, errors_shown_on


@never_cache
@lead_view
def bots(request: HttpRequest, member: Membership) -> HttpResponse:
    form = BotForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form, "name"):
            bot = create_bot(member.project, actor=member.user, **form.cleaned_data)
            return _with_new_token(request, member, bot)
    return _page(request, member, form)


@never_cache
@require_POST
@lead_view
def replace_token(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    return _with_new_token(request, member, get_object_or_404(_bots(member), pk=pk))


def _with_new_token(request: HttpRequest, member: Membership, bot: Membership) -> HttpResponse:
    """The token is in this answer alone: a redirect would have to store it."""
    secret = new_bot_token(bot, member.user)
    return _page(
        request, member, BotForm(), secret=secret, what=f"Here is the token of {bot.user}."
    )


def _page(request: HttpRequest, member: Membership, form: BotForm, **shown: str) -> HttpResponse:
    listed = {"bots": _bots(member), "address": settings.MEMORY_PUBLIC_URL}
    return form_page(request, "team/bots.html", form, **listed, **shown)


def _bots(member: Membership) -> QuerySet[Membership]:
    found = member.project.memberships.filter(user__is_bot=True)
    return found.select_related("user", "project").order_by("user__username")
