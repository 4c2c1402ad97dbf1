from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from memory_app.recall.lookup import look_up
from memory_app.teams.models import Membership
from review.memory.forms.memory_file import SearchForm
from review.pages.access import member_view
from review.pages.responses import page_or_part


@never_cache  # it quotes sessions, which may be erased before the reader presses Back
@member_view
@require_safe
def search_page(request: HttpRequest, member: Membership) -> HttpResponse:
    form = SearchForm(request.GET)
    query = form.cleaned_data["q"] if form.is_valid() else ""
    context = {"form": form, "query": query, "found": look_up(member, query) if query else None}
    return page_or_part(request, "memory/search.html", "results", context)
