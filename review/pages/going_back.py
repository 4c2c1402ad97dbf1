"""For every Undo button: asking first where that matters, and saying what came of it."""

from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from memory_app.notes.models import Decision
from review.actions.refusals import Refused
from review.actions.restoring import RestoreResult
from review.actions.undo_plan import UndoPlan
from review.pages.repeats import FORM_ID
from review.pages.responses import wants_part

MOST_REMARKS = 10


def ask_first(request: HttpRequest, decision: Decision, back_to: str) -> HttpResponse | None:
    """The way to the undo's own page, if there is more to it than its button could say."""
    from_a_script = FORM_ID not in request.POST
    if from_a_script or "confirmed" in request.POST:
        return None
    try:
        plan = UndoPlan(decision)
    except Refused:
        return None  # the undo itself says why
    if not (plan.contradicted or any(s.obstacle or s.elsewhere or s.is_risky for s in plan.steps)):
        return None
    page = reverse("undo", args=[decision.project.slug, decision.public_id])
    page += f"?{urlencode({'next': back_to})}"
    return HttpResponseClientRedirect(page) if wants_part(request) else redirect(page)


def report(request: HttpRequest, done: str, outcome: RestoreResult) -> None:
    missed = sum(bool(step.obstacle) for step in outcome.steps)
    messages.success(
        request, f"{done}, except for {missed} note{pluralize(missed)}." if missed else f"{done}."
    )
    remarks = outcome.remarks
    for remark in remarks[:MOST_REMARKS]:
        messages.warning(request, remark)
    if rest := len(remarks[MOST_REMARKS:]):
        messages.warning(request, f"And {rest} more.")
