"""Every page. Each module lists one area's, and a project's pages start with p/<slug>/."""

from django.urls import include, path

AREAS = [
    "accounts",
    "team",
    "agents",
    "desk",
    "notes",
    "grooming",
    "insights",
    "memory",
    "health",
    "sessions",
    "repository",
]

urlpatterns = [path("", include(f"review.urls.{area}")) for area in AREAS]
