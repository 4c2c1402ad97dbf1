"""What a request may hold, and how often one may come."""

import gzip
import io
import json
import math
import threading
import time
import zlib
from collections import Counter
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest
from ninja.errors import HttpError, Throttled

from memory_app.transcripts.cleaning import storable

DEEPEST_NESTING = 32
LONGEST_LIST = 5_000  # also the most events in one upload

_TOO_DEEP = f"The JSON is nested more than {DEEPEST_NESTING} deep."


def read_json(request: HttpRequest) -> Any:
    """The body, in which no text has a NUL or a lone surrogate, since databases refuse those."""
    try:
        return _checked(json.loads(_unpacked(request)), DEEPEST_NESTING)
    except RecursionError:
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, _TOO_DEEP) from None
    except ValueError as error:
        raise HttpError(HTTPStatus.BAD_REQUEST, f"The body is not JSON: {error}.") from None


def _unpacked(request: HttpRequest) -> bytes:
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding == "identity":
        return request.body
    if encoding != "gzip":
        raise HttpError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "The only Content-Encoding is gzip.")
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(request.body)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise HttpError(HTTPStatus.BAD_REQUEST, f"The body is not gzip: {error}.") from None
    if len(data) > limit:
        raise RequestDataTooBig
    return data


def _checked(value: Any, levels_left: int) -> Any:
    if isinstance(value, str):
        return storable(value)
    if not isinstance(value, list | dict):
        return value
    if not levels_left:
        raise HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, _TOO_DEEP)
    if len(value) > LONGEST_LIST:
        raise HttpError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"Send at most {LONGEST_LIST:,} events or other items at once, not {len(value):,}.",
        )
    if isinstance(value, list):
        return [_checked(item, levels_left - 1) for item in value]
    return {storable(key): _checked(item, levels_left - 1) for key, item in value.items()}


class RequestRate:
    """Counts in this process's memory, so that a pull needs no write, and no Redis."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._minute = 0.0
        self._requests: Counter[str] = Counter()

    def admit(self, caller: str) -> None:
        minute, second = divmod(time.time(), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._requests = minute, Counter()
            self._requests[caller] += 1
            if self._requests[caller] > settings.MEMORY_REQUESTS_PER_MINUTE:
                raise Throttled(wait=math.ceil(60 - second))
