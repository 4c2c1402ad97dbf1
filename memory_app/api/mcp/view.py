from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import AuthenticationError

from memory_app.api.auth import BearerToken
from memory_app.api.errors import REFUSALS, refuse
from memory_app.api.limits import read_json


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    try:
        token = BearerToken()(request)
        if token is None:
            raise AuthenticationError
        if request.method != "POST":  # there are no sessions, so no stream to open or close
            return HttpResponseNotAllowed(["POST"])
        message = read_json(request)
    except REFUSALS as error:
        return refuse(request, error)
    # The SDK takes seconds to import. Only the web process needs it, and does so as it starts.
    from memory_app.api.mcp.server import answer

    return answer(request, token, message)
