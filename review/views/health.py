"""Whether the server is doing its job: for people, load balancers and Prometheus."""

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from review.operations.models import Heartbeat


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Only the database counts: pulls, uploads and decisions work without broker or worker."""
    try:
        Heartbeat.objects.exists()
    except Error:
        return HttpResponse("The database is not ready.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
