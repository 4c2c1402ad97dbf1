"""Why a model call failed, and whether to try it again."""

import re

from memory_app.transcripts.redaction import redact

_OVERFLOW = re.compile(
    r"context.(?:length|window|size)|(?:prompt|input) is too long|maximum model length"
    r"|exceeds? the (?:available context|maximum number of tokens)",
    re.IGNORECASE,
)


class Misconfigured(ValueError):
    """The MEMORY_LLM_ settings are incomplete or wrong. The message names the one to mend."""


class ModelError(Exception):
    """A call gave no usable answer. The message is fit to show an administrator."""

    passing = False  # whether the same call may work later, with nothing changed
    retry_after: float | None = None  # seconds, if the server said


class Unavailable(ModelError):
    """A rate limit, a server error or no connection."""

    passing = True

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TimedOut(Unavailable):
    """No answer came within MEMORY_LLM_TIMEOUT_SECONDS."""


class BadAnswer(ModelError):
    """The answer is not the JSON that we asked for."""

    passing = True


class ModelRefused(ModelError):
    """The model declined this text. Other sessions are unaffected."""


class TooLong(ModelError):
    """The request overflowed the model's context, or the answer was cut short."""


class Denied(ModelError):
    """The key, model, address or account is wrong. Every call fails until someone mends it."""


def error_for(status: int | None, detail: str, retry_after: str = "") -> ModelError:
    """Classify a failed request by its HTTP status, or by its words where a CLI hides that."""
    # Servers echo keys and pieces of the request, and the message is stored.
    detail = " ".join(redact(detail).split())[:300]
    message = f"The model answered HTTP {status}: {detail}" if status else detail
    if status == 413 or (status != 429 and _OVERFLOW.search(detail)):
        return TooLong(message)
    if status is None or status in (408, 409, 429) or status >= 500:
        return Unavailable(message, float(retry_after) if retry_after.isdecimal() else None)
    if "content_filter" in detail:
        return ModelRefused(message)
    return Denied(message)
