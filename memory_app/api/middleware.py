"""JSON for the two refusals that Django makes before any view of the API runs."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]


def is_for_machines(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/") or request.path_info == "/mcp"


def json_refusals(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_json = response.get("Content-Type", "").startswith("application/json")
        if is_json or not is_for_machines(request):
            return response
        if response.status_code == HTTPStatus.NOT_FOUND:
            detail = "There is no such route. /api/v1/docs lists them."
            return JsonResponse({"detail": detail}, status=response.status_code)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            allowed = response["Allow"]
            detail = f"This route takes only {allowed}."
            return JsonResponse(
                {"detail": detail}, status=response.status_code, headers={"Allow": allowed}
            )
        return response

    return middleware
