"""What the HTTP back ends share: a deadline, and finding a request that the server accepts."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Any

import httpx2

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.backend import MAX_OUTPUT_TOKENS, Question, Reply, Settings
from memory_app.distill.llm.errors import Denied, ModelError, TimedOut, TooLong, error_for
from memory_app.text.strings import estimate_tokens

Options = dict[str, Any]

# Each request has a client of its own, and reading the certificates for each is slow.
certificates = cache(httpx2.create_ssl_context)


class HttpAPI(ABC):
    """Servers that copy a vendor's API each lack some of its options, and word that differently.

    So after a 400, which costs nothing, a plainer request is tried. The first that is answered is
    tried first from then on.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._accepted = 0

    @abstractmethod
    def _options(self, question: Question) -> Sequence[Options]:
        """The request's optional parts, best first."""

    @abstractmethod
    async def _request(self, question: Question, options: Options) -> Reply: ...

    def complete(self, question: Question) -> Reply:
        # An SDK's own time-out bounds each read, so a server that trickles would never reach it.
        seconds = self.settings.timeout_seconds
        try:
            return asyncio.run(asyncio.wait_for(self._negotiate(question), seconds))
        except TimeoutError:
            raise TimedOut(f"No answer in {seconds} seconds.") from None

    async def _negotiate(self, question: Question) -> Reply:
        complaints = []
        for index, options in list(enumerate(self._options(question)))[self._accepted :]:
            try:
                reply = await self._request(question, options)
            except (Denied, TooLong) as error:
                about_options = isinstance(error, Denied) or str(MAX_OUTPUT_TOKENS) in str(error)
                if not (about_options and error.status in (400, 422)):
                    raise
                complaints.append(error)
            else:
                self._accepted = index
                return reply
        raise complaints[-1]

    def _error(self, status: int | None, body: Any, retry_after: str = "") -> ModelError:
        """Only the body's code and message are kept. Other fields can repeat the session's text."""
        if isinstance(body, dict) and isinstance(body.get("error"), dict):
            body = body["error"]
        if isinstance(body, dict) and "message" in body:
            code = body.get("code")
            body = f"{body['message']} ({code})" if isinstance(code, str) else body["message"]
        return error_for(status, str(body), retry_after, self.settings.api_key)

    def _usage(self, question: Question, answer: str, sent: object, received: object) -> Usage:
        """Estimates what the server did not count, so that the daily cap holds for it too."""
        return Usage(
            self.settings.model,
            _count(sent, question.instructions + question.data),
            _count(received, answer),
        )


def _count(reported: object, text: str) -> int:
    if isinstance(reported, int | float) and 0 <= reported < 2**31:
        return int(reported)
    return estimate_tokens(text)
