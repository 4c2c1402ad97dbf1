"""The admin's page for the distiller: its state, the ledger and a test of the model."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.db.models.functions import TruncDate
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from memory_app.distill.llm.errors import Misconfigured
from memory_app.distill.llm.probe import probe
from memory_app.pipeline import choosing, ledger
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.sessions import leases
from review.pages.access import signed_in_user

DAYS_SHOWN = 14


@login_required
@require_safe
def distiller(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    first_day = timezone.localdate() - timedelta(days=DAYS_SHOWN - 1)
    days = (
        ModelCall.objects.filter(at__date__gte=first_day)
        .values(day=TruncDate("at"))
        .annotate(
            calls=Count("pk"),
            failures=Count("pk", filter=~Q(error="")),
            sent=Sum("input_tokens"),
            received=Sum("output_tokens"),
        )
    )
    calls = ModelCall.objects.select_related("project").order_by("-pk")
    context = {
        "state": choosing.describe_distiller(),
        "has_model": choosing.has_model(),
        "used": ledger.tokens_today(),
        "cap": settings.MEMORY_LLM_DAILY_TOKENS,
        "waiting": leases.due().count(),
        "failing": leases.failing().count(),
        "days": days.order_by("-day"),
        "page": Paginator(calls, 30).get_page(request.GET.get("page")),
    }
    return render(request, "sessions/distiller.html", context)


@login_required
@require_POST
def try_model(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    try:
        model = choosing.model_for(ModelCall.Purpose.TEST)
        if model is None:
            raise Misconfigured("No model is configured. Set MEMORY_LLM_BACKEND first.")
        result = probe(model)
    except (Misconfigured, ledger.CapReached) as error:
        messages.error(request, str(error))
    else:
        level = messages.SUCCESS if result.ok else messages.ERROR
        messages.add_message(request, level, f"{result.message} ({result.seconds:.1f} s)")
    return redirect("distiller")


def _require_admin(request: HttpRequest) -> None:
    if not signed_in_user(request).is_superuser:
        raise PermissionDenied("Only an admin can see what the distiller costs.")
