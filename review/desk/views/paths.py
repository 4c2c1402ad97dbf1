from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory_app.teams.models import Membership
from memory_app.text.strings import one_line
from review.pages.access import developer_view
from review.pages.touched_paths import suggestions


@developer_view
@require_safe
def complete_paths(request: HttpRequest, member: Membership) -> HttpResponse:
    """Ways to finish the last of the paths typed so far, as the options of a `datalist`."""
    earlier, comma, last = one_line(request.GET.get("paths", ""))[:2000].rpartition(",")
    start = f"{earlier}, " if comma else ""
    options = [start + glob for glob in suggestions(member.project, last.strip(' "'))]
    return render(request, "pages/path_options.html", {"options": options})
