"""The answers to requests that failed outside any view's own handling."""

import sys
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from memory_app import disk
from memory_app.api.middleware import is_for_machines


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        cause = "That is too many files. Send fewer, or run `memory backfill`."
    elif isinstance(exception, RequestDataTooBig):
        cause = f"A form may hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB of text."
    else:
        cause = "It was malformed, or it came to an address other than MEMORY_PUBLIC_URL."
    page = render_to_string("400.html", {"cause": cause})
    return HttpResponse(page, status=HTTPStatus.BAD_REQUEST)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the exception, whichever view or middleware raised that."""
    if not disk.is_cause_of(sys.exception()):
        return defaults.server_error(request)
    status = HTTPStatus.INSUFFICIENT_STORAGE
    if is_for_machines(request):
        return JsonResponse({"detail": disk.EXPLANATION}, status=status)
    return HttpResponse(render_to_string("507.html", {"cause": disk.EXPLANATION}), status=status)
