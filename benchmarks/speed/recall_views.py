"""The floors that a pull and a search are measured against, on the product's own server."""

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from benchmarks.speed.recall_text import DIMENSIONS, NOTES
from memory_app.notes.candidates import build_candidate
from memory_app.notes.models import Candidate, Confidence
from memory_app.recall.models import Receipt
from memory_app.recall.vectors import query_vector
from memory_app.teams.models import Project, Token, User
from memory_app.teams.tokens import digest
from review.actions import candidates
from review.actions.drafting import Answers

MATRIX = np.random.default_rng(0).random((NOTES, DIMENSIONS), dtype=np.float32)


def floor(request: HttpRequest, slug: str) -> HttpResponse:
    """Two indexed reads and one insert; with a query, also its vector and one matrix product."""
    token = Token.objects.get(digest=digest(request.headers["Authorization"].split()[1]))
    project = Project.objects.get(slug=slug)
    Receipt.objects.create(project=project, user_id=token.user_id, version=project.version)
    if query := request.GET.get("q"):
        vector = query_vector(query)
        assert vector is not None, "The floor of a search needs the model."
        return HttpResponse(str((MATRIX @ vector).argmax()))
    return HttpResponse("ok")


def approve(request: HttpRequest, slug: str) -> HttpResponse:
    """Propose and approve a note through the real action, and answer with its id."""
    project, lead = Project.objects.get(slug=slug), User.objects.get(username="lead")
    candidate = build_candidate(
        project,
        lead,
        Candidate.Source.PROPOSED,
        {"statement": request.GET["statement"], "confidence": Confidence.HIGH},
    )
    candidate.save()
    decision = candidates.approve(candidate, lead, answers=Answers(both_hold="Invented notes."))
    return HttpResponse(str(decision.note))


urlpatterns = [
    path("floor/<slug:slug>", floor),
    path("approve/<slug:slug>", approve),
    path("", include("memory_app.urls")),
]
