"""Every page. Each feature lists its own, and a project's pages start with p/<slug>/."""

from django.urls import include, path

FEATURES = [
    "desk",
    "memory",
    "grooming",
    "insights",
    "routing",
    "sessions",
    "team",
    "organisation",
    "accounts",
    "operations",
]

urlpatterns = [path("", include(f"review.{feature}.urls")) for feature in FEATURES]
