"""Pulls and searches over HTTP, on SQLite and on PostgreSQL. Each ratio is the worse of the two.

The two sides of a ratio take turns, so that whatever else the machine does slows both alike.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, partial
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median
from urllib.parse import urlencode

from benchmarks.services import HOST, Postgres, Process, Product, free_port, wait_for
from benchmarks.speed import recall_text as text
from memory_app.common.protocol import ASKED_FOR
from memory_app.text.embeddings import default_folder, download_embedder

ROUNDS = 200
APPROVALS = 20
HOOKED = {"asks_again": True, "max_bytes": ASKED_FOR}
SIZES = {"small": 1_000, "usual": text.NOTES, "large": 100_000}


class Agent:
    """Makes timed requests, none like the last."""

    def __init__(self, port: int, token: str) -> None:
        self.connection = HTTPConnection(HOST, port, timeout=600)
        self.token, self.random, self.body = token, Random(0), ""
        self.empty_prompts = 0

    def close(self) -> None:
        self.connection.close()

    def get(self, route: str, **query: object) -> float:
        url = f"{route}?{urlencode(query, doseq=True)}"
        self.connection.close()  # a hook is a new process, so it always connects anew
        start = time.perf_counter()
        self.connection.request("GET", url, headers={"Authorization": f"Bearer {self.token}"})
        response = self.connection.getresponse()
        body = response.read()
        elapsed = time.perf_counter() - start
        self.body = body.decode()
        if response.status != 200:
            raise RuntimeError(f"{url} answered {response.status}: {self.body}")
        return elapsed

    def pull(self, slug: str = "usual") -> float:
        paths = text.session_paths(self.random, SIZES[slug])
        return self.pull_paths(slug, paths)

    def pull_paths(self, slug: str, paths: list[str]) -> float:
        elapsed = self._memory(slug, path=paths)
        assert len(json.loads(self.body)["notes"]) > 20
        return elapsed

    def hooked_start(self) -> float:
        paths = text.session_paths(self.random, SIZES["usual"])
        return self._memory("usual", path=paths, **HOOKED, spent=0)

    def prompt(self) -> float:
        """A task, in a session that has had its start and has some changed files."""
        elapsed = self._memory(
            "usual",
            moment="prompt",
            task=text.query(self.random),
            recent_path=text.session_paths(self.random, SIZES["usual"])[1:],
            **HOOKED,
            **self.held,
        )
        self.empty_prompts += not json.loads(self.body)["notes"]
        return elapsed

    @cached_property
    def held(self) -> dict[str, object]:
        self._memory("usual", **HOOKED, spent=0)
        start = json.loads(self.body)
        have = " ".join(f"{note['id']}.{note['revision']}" for note in start["notes"])
        return {"have": have, "spent": len(start["text"].encode())}

    def _memory(self, slug: str, **query: object) -> float:
        session = self.random.randbytes(16).hex()
        usual = {"format": "json", "agent": "claude-code", "session": session, "branch": "main"}
        return self.get(f"/api/v1/projects/{slug}/memory", **usual, **query)

    def wait_for_index(self, slug: str) -> None:
        """It is built in the background, which would slow both sides of a ratio alike."""

        def notes_for_a_task() -> str:
            task = text.query(self.random)
            self.get(f"/api/v1/projects/{slug}/memory", moment="prompt", session="-", task=task)
            return self.body

        wait_for(notes_for_a_task, "the index", seconds=900)

    def search(self) -> float:
        elapsed = self.get("/api/v1/projects/usual/search", q=text.query(self.random))
        assert json.loads(self.body)["items"]
        return elapsed


def measure() -> dict[str, float]:
    download_embedder(default_folder())
    print("recall, on SQLite:", file=sys.stderr)
    on_sqlite = at_usual_size("") | growth("")
    print("recall, on PostgreSQL:", file=sys.stderr)
    with Postgres() as postgres:
        on_postgres = at_usual_size(postgres.new_database()) | growth(postgres.new_database())
    return {name: max(on_sqlite[name], on_postgres[name]) for name in on_sqlite}


def at_usual_size(database_url: str) -> dict[str, float]:
    with _serving(database_url, "usual") as (product, web, agent):
        figures = _against_floors(agent)
        figures["pull_after_decision"] = _after_decision(product, agent)
        figures["web_process_mb"] = _resident_mb(web.pid)
    print(f"  web process: {figures['web_process_mb']:.0f} MB", file=sys.stderr)
    return figures


def growth(database_url: str) -> dict[str, float]:
    with _serving(database_url, "small", "large") as (_, _, agent):
        large, small = partial(agent.pull, "large"), partial(agent.pull, "small")
        return {"pull_growth": _ratio("pull at 100,000 notes over 1,000", large, small)}


@contextmanager
def _serving(database_url: str, *slugs: str) -> Iterator[tuple[Product, Process, Agent]]:
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        product.environment |= {
            "DATABASE_URL": database_url,
            "DJANGO_SETTINGS_MODULE": "benchmarks.speed.recall_settings",
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "MEMORY_MODEL_DIR": str(default_folder()),
        }
        product.run("migrate")
        for slug in slugs:
            _fill(product, slug)
        token, port = product.run("add-token", "lead"), free_port()
        web = product.web(port)
        with closing(Agent(port, token)) as agent:
            for slug in slugs:
                cold = agent.pull(slug)
                print(f"  cold pull at {SIZES[slug]:,} notes: {cold:.2f} s", file=sys.stderr)
                agent.wait_for_index(slug)
            yield product, web, agent


def _fill(product: Product, slug: str) -> None:
    call = f"fill({slug!r}, {SIZES[slug]}, embedded={slug == 'usual'})"
    product.run("shell", "-c", f"from benchmarks.speed.recall_data import fill; {call}")


def _against_floors(agent: Agent) -> dict[str, float]:
    def floor() -> float:
        return agent.get("/floor/usual")

    def floor_with_query() -> float:
        return agent.get("/floor/usual", q=text.query(agent.random))

    full, lean = (
        _ratio("full pull", agent.pull, floor),
        _ratio("lean pull", agent.hooked_start, floor),
    )
    figures = {
        "pull_vs_floor": max(full, lean),
        "search_vs_floor": _ratio("search", agent.search, floor_with_query),
        "prompt_vs_floor": _ratio("prompt", agent.prompt, floor_with_query),
    }
    assert agent.empty_prompts < ROUNDS / 5, "A prompt that brings nothing is too cheap to time."
    return figures


def _after_decision(product: Product, agent: Agent) -> float:
    """Another process approves, so the one that serves learns of it only from the database."""
    port, first, warm = free_port(), [], []
    deciding = product.web(port)
    with closing(Agent(port, agent.token)) as lead:
        for number in range(text.NOTES, text.NOTES + APPROVALS):
            lead.get("/approve/usual", statement=text.statement(agent.random, number))
            first.append(agent.pull_paths("usual", ["README.md"]))
            assert lead.body in agent.body
            warm.append(agent.pull_paths("usual", ["README.md"]))
    deciding.stop()
    return _report("first pull after an approval", first, warm)


def _ratio(name: str, measured: Callable[[], float], floor: Callable[[], float]) -> float:
    pairs = [(measured(), floor()) for _ in range(ROUNDS)]
    return _report(name, [pair[0] for pair in pairs], [pair[1] for pair in pairs])


def _report(name: str, measured: list[float], floor: list[float]) -> float:
    top, bottom = median(measured) * 1000, median(floor) * 1000
    print(f"  {name}: {top:.1f} ms / {bottom:.1f} ms = {top / bottom:.2f}", file=sys.stderr)
    return top / bottom


def _resident_mb(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024
