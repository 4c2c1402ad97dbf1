from django.urls import include, path

from memory_app.api.app import api

urlpatterns = [
    path("api/v1/", api.urls),
    path("", include("review.urls")),
]
