"""A lead at the review desk and a developer's agent, over HTTP, and a tally of their requests."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from html import unescape
from http.client import HTTPException
from http.cookiejar import CookieJar
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

T = TypeVar("T")

PASSWORD = "only for this benchmark"
STALE = 409  # another lead decided that card first

_HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
_TYPED = {
    # Generated statements are alike enough to be flagged as contradictions now and then.
    "approve": {"both_hold": "They are generated."},
    "reject": {"rejection": "It is generated."},
}


@dataclass(frozen=True)
class Decided:
    card: str
    verb: str
    seconds: float  # from the key press until the next card had arrived


class Lead:
    def __init__(self, url: str, name: str = "lead") -> None:
        self.url, self.name, self.pages = url, name, dict[str, str]()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        form = dict(_HIDDEN.findall(self.open("/accounts/login/")))
        self.open("/accounts/login/", form | {"username": name, "password": PASSWORD})

    def open(self, path: str, form: dict[str, str] | None = None, *, htmx: bool = True) -> str:
        data = urlencode(form).encode() if form else None
        request = Request(self.url + path, data, headers={"HX-Request": "true"} if htmx else {})
        with self.opener.open(request, timeout=600) as response:
            return str(response.read().decode())

    def decide(self, queue: str, verb: str) -> Decided | None:
        """Approve or reject the open card of the queue at that path, if it has one."""
        action = r'<form method="post" action="([^"]*/(c-\w+)/approve/[^"]*)"(.*?)</form>'
        # Another lead may have decided the card that came up after the last one.
        found = re.search(action, self.pages.pop(queue, ""), re.S)
        if not (found := found or re.search(action, self.open(queue), re.S)):
            return None
        form = {name: unescape(value) for name, value in _HIDDEN.findall(found[3])}
        address = unescape(found[1]).replace("/approve/", f"/{verb}/")
        start = time.perf_counter()
        self.pages[queue] = self.open(address, form | _TYPED[verb])
        return Decided(found[2], verb, time.perf_counter() - start)


class Agent:
    _opener = build_opener(ProxyHandler({}))

    def __init__(self, url: str, token: str, slug: str) -> None:
        self.url, self.token, self.slug = url, token, slug

    def upload(self, body: dict[str, Any]) -> str:
        return self._open("sessions", json.dumps(body).encode())

    def pull(self, **query: str) -> str:
        return self._open(f"memory?{urlencode(query)}")

    def search(self, words: str) -> str:
        return self._open(f"search?{urlencode({'q': words})}")

    def _open(self, route: str, data: bytes | None = None) -> str:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(f"{self.url}/api/v1/projects/{self.slug}/{route}", data, headers)
        with self._opener.open(request, timeout=120) as response:
            return str(response.read().decode())


@dataclass(frozen=True)
class Answer:
    kind: str
    status: int  # 0 if none came
    seconds: float


@dataclass
class Tally:
    answers: list[Answer] = field(default_factory=list)

    def attempt(self, kind: str, request: Callable[[], T]) -> T | None:
        """The request's result, or None if it failed."""
        start, status, result = time.perf_counter(), 200, None
        try:
            result = request()
        except HTTPError as error:
            status = error.code
            error.close()
        except (OSError, HTTPException):
            status = 0
        self.answers.append(Answer(kind, status, time.perf_counter() - start))
        return result

    def seconds(self, kind: str) -> list[float]:
        """Of the requests that succeeded."""
        return [each.seconds for each in self.answers if (each.kind, each.status) == (kind, 200)]

    @property
    def failures(self) -> list[Answer]:
        return [each for each in self.answers if each.status not in (200, STALE)]
