from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory_app.teams.models import Membership
from review.insights.figures import Figures
from review.pages.access import member_view


@member_view
@require_safe
def insights(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "insights/insights.html", {"figures": Figures(member.project)})
