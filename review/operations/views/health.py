"""Whether the server is doing its job: for people, load balancers and Prometheus."""

from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.utils.functional import SimpleLazyObject
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from memory_app import disk
from memory_app.pipeline.model_state import model_state
from memory_app.recall.vectors import embedder
from memory_app.teams.models import Project
from memory_app.text.embeddings import damaged_file, default_folder
from review.operations.health import activity, backlog, failures, failures_elsewhere, is_stalled
from review.operations.metrics import DatabaseCollector
from review.operations.models import Heartbeat
from review.pages.access import signed_in_user


@require_safe
@login_required
def health(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    members = user.memberships.filter(project__is_organisation=False).select_related(
        "project", "user"
    )
    heartbeats = Heartbeat.objects.order_by("-at")
    context = {
        "processes": [
            (label, list(heartbeats.filter(process=process)))
            for process, label in Heartbeat.Process.choices
        ],
        "reports": [
            {
                "member": member,
                "backlog": backlog(member.project),
                "failures": failures(member),
                "activity": activity(member),
            }
            for member in members.order_by("project__slug")
        ],
        "disk_full": disk.is_full() and disk.EXPLANATION,
        "state": model_state(),
        "elsewhere": failures_elsewhere(user) if user.is_superuser else [],
        "embeddings_wanted": settings.MEMORY_EMBEDDINGS,
        "embedder": embedder(),
        "damaged_model": settings.MEMORY_EMBEDDINGS and damaged_file(default_folder()),
    }
    return render(request, "operations/health.html", context)


def stall_warning(request: HttpRequest) -> dict[str, Any]:
    """A context processor. It is lazy, so that a fragment does not pay for it."""
    user = getattr(request, "user", None)
    if user is None or not user.is_authenticated:
        return {}
    projects = Project.objects.all()
    if not user.is_superuser:
        projects = projects.filter(memberships__user=user)
    return {"stalled": SimpleLazyObject(lambda: is_stalled(projects))}


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Only the database counts: pulls, uploads and decisions work without broker or worker."""
    try:
        Heartbeat.objects.exists()
    except Error:
        return HttpResponse("The database is not ready.\n", "text/plain", status=503)
    if disk.is_full():
        return HttpResponse(f"{disk.EXPLANATION}\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """It names every project, so it takes a token of its own, and is absent until there is one."""
    if not settings.MEMORY_METRICS_TOKEN:
        raise Http404
    offered = request.headers.get("Authorization", "")
    if not constant_time_compare(offered, f"Bearer {settings.MEMORY_METRICS_TOKEN}"):
        refusal = "Send MEMORY_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(refusal, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(DatabaseCollector()), CONTENT_TYPE_LATEST)
