"""The client, for a laptop that has only Python."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from memory_app.client.install.bundle import build_zipapp


@require_safe
def zipapp(request: HttpRequest) -> HttpResponse:
    """It is the same for everyone and holds no secret, so it takes no token."""
    headers = {
        "Content-Disposition": 'attachment; filename="memory.pyz"',
        "Cache-Control": "no-cache",
    }
    return HttpResponse(build_zipapp(), content_type="application/zip", headers=headers)
