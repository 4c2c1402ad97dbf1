"""Every refusal as a status and one sentence that names the cause."""

from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import (
    NON_FIELD_ERRORS,
    PermissionDenied,
    RequestDataTooBig,
    TooManyFieldsSent,
    ValidationError,
)
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import errors

REFUSALS = (
    Http404,
    PermissionDenied,
    RequestDataTooBig,
    TooManyFieldsSent,
    ValidationError,
    errors.HttpError,
    errors.ValidationError,
)
_MOST_CAUSES = 5


def refuse(request: HttpRequest, error: Exception) -> HttpResponse:
    status, detail = explain(error)
    response = JsonResponse({"detail": detail}, status=status)
    if isinstance(error, errors.AuthenticationError):
        response["WWW-Authenticate"] = "Bearer"
    if isinstance(error, errors.Throttled):
        response["Retry-After"] = str(error.wait)
    return response


def explain(error: Exception) -> tuple[int, str]:
    """For one of REFUSALS."""
    match error:
        # Ninja wraps whatever a parser raises in a "Cannot parse request body".
        case errors.HttpError(__cause__=cause) if isinstance(cause, REFUSALS):
            return explain(cause)
        case errors.AuthenticationError():
            return error.status_code, (
                "Send `Authorization: Bearer TOKEN`, with a token that has not expired or been "
                "revoked. The Connect page makes one."
            )
        case errors.Throttled():
            limit = settings.MEMORY_REQUESTS_PER_MINUTE
            return error.status_code, f"A token may make {limit:,} requests a minute."
        case errors.HttpError():
            return error.status_code, error.message
        case errors.ValidationError():
            causes = [(_field(each["loc"]), each["msg"]) for each in error.errors]
            return HTTPStatus.UNPROCESSABLE_ENTITY, _listed(causes)
        case ValidationError():
            fields = error.update_error_dict({}).items()
            causes = [
                (name, text) for name, each in fields for text in ValidationError(each).messages
            ]
            return HTTPStatus.UNPROCESSABLE_ENTITY, _listed(causes)
        case RequestDataTooBig():
            megabytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, (
                f"A body may hold {megabytes} MB, also after decompression. Send it in parts."
            )
        case TooManyFieldsSent():
            limit = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
            return HTTPStatus.BAD_REQUEST, f"Send at most {limit:,} query parameters."
        case PermissionDenied():
            return HTTPStatus.FORBIDDEN, str(error)
        case _:
            return HTTPStatus.NOT_FOUND, str(error)


def _field(location: tuple[str | int, ...]) -> str:
    """("body", "body", "events", 3, "role") is events.3.role."""
    parts = [str(part)[:50] for part in location if part not in ("body", "query")]
    return ".".join(parts) or "body"


def _listed(causes: list[tuple[str, str]]) -> str:
    said = [
        (text if name == NON_FIELD_ERRORS else f"{name}: {text}").removesuffix(".") + "."
        for name, text in causes[:_MOST_CAUSES]
    ]
    more = len(causes) - len(said)
    return " ".join(said) + (f" And {more:,} more." if more else "")
