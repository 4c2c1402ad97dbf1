"""The admin's page for the distiller: its state and the ledger."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Q, Sum
from django.db.models.functions import TruncDate
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from memory_app.pipeline import ledger
from memory_app.pipeline.model_state import model_state
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.sessions import leases
from review.pages.access import admin_view
from review.pages.paging import page_of

DAYS_SHOWN = 14


@require_safe
@admin_view
def distiller(request: HttpRequest) -> HttpResponse:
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
        "state": model_state(),
        "used": ledger.tokens_today(),
        "cap": settings.MEMORY_LLM_DAILY_TOKENS,
        "waiting": leases.due().count(),
        "failing": leases.failing().count(),
        "days": days.order_by("-day"),
        "page": page_of(request, calls, 30),
    }
    return render(request, "sessions/distiller.html", context)
