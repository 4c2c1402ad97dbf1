"""Approving a card and getting the next one, over HTTP, with a large memory and a small one.

The two projects take turns. The figure is the worse database's ratio of medians.
"""

import re
import sys
import tempfile
import time
from html import unescape
from http.cookiejar import CookieJar
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.services import Postgres, Product
from memory_app.language.embeddings import default_folder, download_embedder

SIZES = {"large": (10_000, 5_000), "small": (100, 50)}  # notes, and pending cards
WARM_UP, ROUNDS = 2, 17  # within one day's list
PASSWORD = "only for this benchmark"

_APPROVE_FORM = re.compile(r'<form method="post" action="([^"]*/approve/[^"]*)"(.*?)</form>', re.S)
_HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')


class Lead:
    def __init__(self, url: str) -> None:
        self.url, self.pages = url, dict[str, str]()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        form = dict(_HIDDEN.findall(self._open("/accounts/login/")))
        self._open("/accounts/login/", form | {"username": "lead", "password": PASSWORD})

    def _open(self, path: str, form: dict[str, str] | None = None) -> str:
        data = urlencode(form).encode() if form else None
        request = Request(self.url + path, data, headers={"HX-Request": "true"})
        with self.opener.open(request, timeout=600) as response:
            return str(response.read().decode())

    def approve_next(self, slug: str) -> float:
        """The seconds from the key press until the next card has arrived."""
        found = _APPROVE_FORM.search(self.pages.get(slug) or self._open(f"/p/{slug}/queue/"))
        assert found, "There is no card to approve."
        form = {name: unescape(value) for name, value in _HIDDEN.findall(found[2])}
        # Generated statements are alike enough to be flagged as contradictions now and then.
        form["both_hold"] = "They are generated."
        start = time.perf_counter()
        self.pages[slug] = self._open(unescape(found[1]), form)
        return time.perf_counter() - start


def measure() -> dict[str, float]:
    download_embedder(default_folder())
    with Postgres() as postgres:
        ratios = [_run("SQLite", {}), _run("PostgreSQL", {"DATABASE_URL": postgres.new_database()})]
    return {"decide_growth": max(ratios)}


def _run(database: str, settings: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        product.environment |= settings | {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "MEMORY_MODEL_DIR": str(default_folder()),
        }
        product.run("migrate")
        for slug, (notes, pending) in SIZES.items():
            call = f"fill({slug!r}, {notes}, {pending})"
            product.run("shell", "-c", f"from benchmarks.speed.deciding_data import fill; {call}")
        product.run(
            "add-member", "small", "lead", "--role=lead", "--password-stdin", stdin=PASSWORD
        )
        product.web()
        lead = Lead(product.url)
        rounds = [[lead.approve_next(slug) for slug in SIZES] for _ in range(WARM_UP + ROUNDS)]
    large, small = (median(times) * 1000 for times in zip(*rounds[WARM_UP:], strict=True))
    print(f"deciding, on {database}: {large:.0f} ms / {small:.0f} ms", file=sys.stderr)
    return large / small
