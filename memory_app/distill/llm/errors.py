"""Why a model call failed, by kind."""

import re

from memory_app.transcripts.redaction import REDACTED, redact

_OVERFLOW = re.compile(
    r"context.(?:length|window|size)|(?:prompt|input) is too long|maximum model length"
    r"|exceeds? the (?:available context|maximum number of tokens)",
    re.IGNORECASE,
)

# The codes and fixed messages of OpenAI's, Azure's, Anthropic's and OpenRouter's filters.
_FILTERED = re.compile(
    r"content.(?:filter|policy)|invalid.prompt|cyber.?(?:policy|security)|\bflagged\b",
    re.IGNORECASE,
)


class Misconfigured(ValueError):
    """The model's settings are incomplete or wrong. The message names the one to mend."""


class ModelError(Exception):
    """A call gave no usable answer. The message is fit to show an administrator."""

    kind = "down"  # how the ledger files it
    status: int | None = None  # of the HTTP answer, if there was one
    retry_after: float | None = None  # seconds, if the server said


class Unavailable(ModelError):
    """A rate limit, a server error or no connection."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TimedOut(Unavailable):
    """No answer came within MEMORY_LLM_TIMEOUT_SECONDS."""

    kind = "slow"


class PlanUsedUp(Unavailable):
    """A personal plan has reached its usage limit. `retry_after` is when that resets."""

    kind = "limit"


class BadAnswer(ModelError):
    """The answer is not the JSON that we asked for."""

    kind = "nonsense"


class ModelRefused(ModelError):
    """The model declined this text. Other sessions are unaffected."""

    kind = "refused"


class TooLong(ModelError):
    """The request overflowed the model's context, or the answer was cut short."""

    kind = "too_long"


class Denied(ModelError):
    """The key, model, address or account is wrong. Every call fails until someone mends it."""

    kind = "denied"


def error_for(status: int | None, detail: str, retry_after: str = "", key: str = "") -> ModelError:
    """Classify a failed request by its HTTP status, or by its words where a CLI hides that."""
    detail = fit_to_store(detail, key)
    message = f"The model answered HTTP {status}: {detail}" if status else detail
    error: ModelError
    if status == 413 or (status != 429 and _OVERFLOW.search(detail)):
        error = TooLong(message)
    elif status in (None, 400, 403, 422) and _FILTERED.search(detail):
        error = ModelRefused(message)
    elif status is None or status in (408, 409, 429) or status >= 500:
        error = Unavailable(message, float(retry_after) if retry_after.isdecimal() else None)
    else:
        error = Denied(message)
    error.status = status
    return error


def fit_to_store(detail: str, key: str = "") -> str:
    """Servers echo pieces of the request, and keys in shapes that redaction does not know."""
    return " ".join(redact(detail.replace(key, REDACTED) if key else detail).split())[:300]
