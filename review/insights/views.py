from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory_app.teams.models import Membership
from review.insights import note_lists
from review.insights.charts import columns
from review.insights.costs import costs_since
from review.insights.trend import ENOUGH_SESSIONS, Trend
from review.insights.weeks import Weeks
from review.pages.access import member_view


@member_view
@require_safe
def insights(request: HttpRequest, member: Membership) -> HttpResponse:
    project, weeks = member.project, Weeks()
    trend = Trend(project, weeks)
    context = {
        "trend": trend,
        "enough_sessions": ENOUGH_SESSIONS,
        "columns": columns(trend.weekly),
        "worked": note_lists.worked(project, trend.begun),
        "broken": note_lists.broken(project, weeks.start),
        "unused": note_lists.unused(project),
        "guards": note_lists.guards(project, weeks.start),
        "costs": costs_since(project, weeks.start),
    }
    return render(request, "insights/insights.html", context)
