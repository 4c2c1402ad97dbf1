"""The floors that a pull and a search are measured against, on the product's own server."""

import numpy as np
from django.db import connection
from django.db.models import CharField, TextField
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from benchmarks.speed.recall_text import DIMENSIONS, NOTES
from memory_app.notes.candidates import build_candidate
from memory_app.notes.models import Candidate, Confidence
from memory_app.recall.models import Receipt
from memory_app.recall.vectors import query_vector
from memory_app.teams.models import Project, User
from memory_app.teams.tokens import digest
from review.actions import candidates
from review.actions.drafting import Answers

MATRIX = np.random.default_rng(0).random((NOTES, DIMENSIONS), dtype=np.float32)
_TEXTS = [f.column for f in Receipt._meta.fields if isinstance(f, CharField | TextField)]
_INSERT = (
    f"INSERT INTO recall_receipt (project_id, version, user_id, at, left_out, {', '.join(_TEXTS)})"
    f" VALUES (%s, %s, %s, CURRENT_TIMESTAMP, 0, {', '.join([repr('')] * len(_TEXTS))})"
)


def floor(request: HttpRequest, slug: str) -> HttpResponse:
    """Two indexed reads and one insert; with a query, also its vector and one matrix product.

    They are plain SQL, because building them through the ORM would take longer than running them.
    """
    secret = request.META["HTTP_AUTHORIZATION"].split()[1]
    with connection.cursor() as cursor:
        cursor.execute("SELECT user_id FROM teams_token WHERE digest = %s", [digest(secret)])
        [user] = cursor.fetchone()
        cursor.execute("SELECT id, version FROM teams_project WHERE slug = %s", [slug])
        cursor.execute(_INSERT, [*cursor.fetchone(), user])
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
