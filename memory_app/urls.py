from django.urls import include, path

from memory_app.api import download
from memory_app.api.app import api
from memory_app.api.mcp import view as mcp

urlpatterns = [
    path("api/v1/", api.urls),
    path("mcp", mcp.endpoint, name="mcp"),
    path("memory.pyz", download.zipapp, name="zipapp"),
    path("", include("review.urls")),
]

handler400 = "review.pages.errors.bad_request"
handler500 = "review.pages.errors.server_error"
