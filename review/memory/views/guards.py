"""Trying a guard out while it is typed, in any editor of a note."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from memory_app.teams.models import Membership
from review.memory.forms.guards import BackTestForm
from review.pages.access import lead_view
from review.pages.repeats import repeatable


@repeatable
@lead_view
@require_POST
def back_test(request: HttpRequest, member: Membership) -> HttpResponse:
    form = BackTestForm(request.POST, project=member.project)
    if form.is_valid() and not form.draft.guard:
        return HttpResponse()
    return render(request, "memory/notes/back_test.html", {"form": form, "member": member})
