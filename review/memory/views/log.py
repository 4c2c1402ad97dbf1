"""The decision log, and going back through it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memory_app.recall.lines import note_line
from memory_app.teams.models import Membership
from review.actions import history
from review.actions.refusals import Refused
from review.memory.forms.filters import LogFilter
from review.pages.access import developer_view, lead_view, member_view
from review.pages.decision_form import ReasonForm
from review.pages.responses import onward


@member_view
@require_safe
def log(request: HttpRequest, member: Membership) -> HttpResponse:
    narrowing = LogFilter(request.GET)
    decisions = (
        narrowing.apply(member.project.decisions.all())
        .select_related("actor", "candidate", "note", "undoes", "undone_by")
        .prefetch_related(
            "note_changes__note", "note_changes__revision", "note_changes__revision_before"
        )
        .order_by("-id")
    )
    page = Paginator(decisions, 50).get_page(request.GET.get("page"))
    return render(request, "memory/notes/log.html", {"page": page, "filter": narrowing})


@developer_view
@require_POST
def undo(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    decision = get_object_or_404(member.project.decisions, public_id=public_id)
    try:
        history.undo(decision, member.user)
    except Refused as refusal:
        messages.error(request, f"It could not be undone. {refusal}")
    else:
        messages.success(request, "Undone.")
    return onward(request, reverse("log", args=[member.project.slug]))


@lead_view
@require_http_methods(["GET", "HEAD", "POST"])
def roll_back(request: HttpRequest, member: Membership, version: int) -> HttpResponse:
    project = member.project
    if version >= project.version:
        raise Http404
    form = ReasonForm(request.POST or None)

    def decide() -> None:
        reason, seen = form.cleaned_data["reason"], form.cleaned_data["version"]
        history.roll_back(project, version, member.user, reason, form.answers, seen=seen)

    if form.is_bound and form.decide(decide):
        messages.success(request, f"Rolled back to version {version}.")
        return redirect("log", project.slug)
    leaving, returning = history.differences(project, version)
    context = {
        "form": form,
        "version": version,
        "removed": [note_line(str(row.note), row.revision) for row in leaving],
        "added": [note_line(str(row.note), row.revision) for row in returning],
        "risky": any(row.revision.risk for row in returning),
    }
    return render(
        request, "memory/notes/roll_back.html", context, status=form.status if form.data else 200
    )
