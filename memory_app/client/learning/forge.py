"""Reading a forge's REST API, through `gh`, `glab` or a token. Nothing here writes to it."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesParser
from http.client import HTTPException
from time import sleep
from typing import Any, NamedTuple, Protocol
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from memory_app.client.errors import ClientError
from memory_app.client.home import Json

_SECONDS = 60
_MOST_TRIES = 8
_LONGEST_WAIT = 15 * 60  # seconds; beyond this, running the command again later is kinder
_REDIRECTS = (301, 302, 307, 308)
_NEXT = re.compile(r'<([^>]+)>;\s*rel="next"')
_STATUS_LINE = re.compile(rb"HTTP/\S+ (\d{3})[^\n]*\n")
_NEEDS_LOGIN = 4  # gh's exit status


class Reply(NamedTuple):
    status: int  # 0 if no whole answer came; the body then says why
    headers: Message
    body: bytes


class Transport(Protocol):
    def get(self, url: str) -> Reply: ...


class Unanswered(ClientError):
    """The forge kept failing on this one request. Others may still work."""


class NotFound(ClientError):
    """It does not exist, or this login may not see it: the forges answer both alike."""


class ThroughProgram:
    """`gh` or `glab`, with the developer's own login."""

    def __init__(self, program: str, host: str) -> None:
        self.program, self.host = program, host

    def get(self, url: str) -> Reply:
        command = [self.program, "api", "--include", "--hostname", self.host, url]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return Reply(0, Message(), b"it timed out")
        if status := _STATUS_LINE.match(done.stdout):
            head, *body = re.split(rb"\r?\n\r?\n", done.stdout[status.end() :], maxsplit=1)
            return Reply(int(status[1]), BytesParser().parsebytes(head), b"".join(body))
        if done.returncode == _NEEDS_LOGIN:
            raise ClientError(f"{self.program} is not logged in. Run `{self.program} auth login`.")
        return Reply(0, Message(), done.stderr)


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> None:
        """`Forge` follows them itself, so that the token never reaches another host."""


class WithToken:
    def __init__(self, headers: dict[str, str]) -> None:
        self.headers = headers | {"User-Agent": "team-memory-client"}

    def get(self, url: str) -> Reply:
        request = Request(url, headers=self.headers)
        try:
            try:
                response = build_opener(_NoRedirects).open(request, timeout=_SECONDS)
            except HTTPError as refusal:
                response = refusal
            with response:
                return Reply(response.status, response.headers, response.read())
        except (OSError, HTTPException) as error:
            return Reply(0, Message(), str(error).encode())


class Forge:
    """One request at a time, waiting as long as a rate limit asks."""

    def __init__(self, transport: Transport, address: str = "") -> None:
        self.transport = transport
        self.address = address  # of the API, ending in "/". A program knows its own.

    def one(self, path: str) -> Json:
        return dict(self._get(self.address + path, dict)[0])

    def all(self, path: str) -> Iterator[Json]:
        """Every page's items. A short or empty page is not always the last."""
        url = first = f"{self.address}{path}{'&' if '?' in path else '?'}per_page=100"
        while url:
            items, headers = self._get(url, list)
            yield from items
            if link := _NEXT.search(headers.get("Link", "")):
                url = self._on_this_forge(url, link[1])
            else:
                url = f"{first}&page={page}" if (page := headers.get("X-Next-Page")) else ""

    def _get(self, url: str, shape: type) -> tuple[Any, Message]:
        failures = silent_limits = 0
        for _ in range(_MOST_TRIES):
            reply = self.transport.get(url)
            if reply.status == 200 and isinstance(value := _parsed(reply.body), shape):
                return value, reply.headers
            if reply.status in _REDIRECTS:
                url = self._on_this_forge(url, reply.headers.get("Location", ""))
            elif _is_limited(reply):
                told = _seconds_to_wait(reply.headers)
                _wait_out(60 * 2**silent_limits if told is None else told)
                silent_limits += told is None
            elif 400 <= reply.status < 500:
                kind = NotFound if reply.status == 404 else ClientError
                raise kind(_failure(url, reply))
            elif failures == 2:
                break
            else:  # a time-out, a server's error, or an answer that was cut short
                sleep(2**failures)
                failures += 1
        raise Unanswered(_failure(url, reply))

    def _on_this_forge(self, url: str, target: str) -> str:
        following = urljoin(url, target)
        if self.address and urlsplit(following)[:2] != urlsplit(self.address)[:2]:
            raise ClientError(f"The forge points to {following!r}, which is not given the token.")
        return following


def _parsed(body: bytes) -> object:
    try:
        return json.loads(body)
    except ValueError:
        return None


def _is_limited(reply: Reply) -> bool:
    """GitHub also answers 403 for a limit, and for its secondary ones only the message may tell."""
    told = "Retry-After" in reply.headers or reply.headers.get("X-RateLimit-Remaining") == "0"
    return reply.status == 429 or (reply.status == 403 and (told or b"rate limit" in reply.body))


def _seconds_to_wait(headers: Message) -> float | None:
    if (seconds := headers.get("Retry-After", "")).isdigit():
        return int(seconds)
    reset = headers.get("X-RateLimit-Reset", "")
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdigit():
        return max(int(reset) - time.time(), 0) + 1
    return None


def _wait_out(seconds: float) -> None:
    until = time.strftime("%H:%M:%S", time.localtime(time.time() + seconds))
    if seconds > _LONGEST_WAIT:
        raise ClientError(
            f"The forge's rate limit is spent until {until}. Run this again then: "
            "what has been fetched is kept."
        )
    print(f"\nThe forge's rate limit is reached. Waiting until {until}.", file=sys.stderr)
    sleep(seconds)


def _failure(url: str, reply: Reply) -> str:
    answer = _parsed(reply.body)
    said = answer.get("message", "") if isinstance(answer, dict) else reply.body[:200]
    text = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
    outcome = f"answered {reply.status}" if reply.status > 200 else "gave no whole answer"
    return f"The forge {outcome} for {url.partition('?')[0]}: {text.strip()!r}"
