from django.urls import path

from review.operations.views import health, purge

urlpatterns = [
    path("health/", health.health, name="health"),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", health.metrics, name="metrics"),
    path("admin/purge/", purge.purge_page, name="admin-purge"),
]
