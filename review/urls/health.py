from django.urls import path

from review.views import health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
]
