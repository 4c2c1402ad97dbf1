"""The two ways to run the product, each with an invented team, for the fault and load runs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.people import Agent, Lead
from benchmarks.services import HOST, Postgres, Process, Product, Redis, free_port, wait_for

SLUG, OTHER_SLUG = "shop", "warehouse"
LEADS = ["lead", "other-lead"]
# A filtered list does not end after a day's 20 cards.
QUEUE = f"/p/{SLUG}/queue/?source=distilled"
UNDISTILLED = "capture_session WHERE distilled_count < event_count"


@dataclass
class Setup:
    product: Product
    urls: list[str] = field(default_factory=list, init=False)
    tokens: list[str] = field(default_factory=list, init=False)

    def call(self, module: str, function: str, *arguments: object) -> str:
        """What a function of ours prints when it runs inside the product."""
        code = f"from benchmarks.{module} import {function}; {function}(*{arguments!r})"
        return self.product.run("shell", "--verbosity=0", "-c", code)

    def enrol(self, developers: int) -> None:
        self.tokens = self.call("team_data", "enrol", [SLUG, OTHER_SLUG], LEADS, developers).split()

    def url(self, turn: int) -> str:
        """Web processes take turns, as they would behind a load balancer."""
        return self.urls[turn % len(self.urls)]

    def agent(self, number: int, slug: str = SLUG) -> Agent:
        return Agent(self.url(number), self.tokens[number % len(self.tokens)], slug)

    def sign_in(self) -> list[Lead]:
        return [Lead(self.url(number), name) for number, name in enumerate(LEADS)]

    def wait_until_distilled(self, seconds: float = 300) -> None:
        wait_for(lambda: not self.product.count(UNDISTILLED), "every session to distill", seconds)

    def start(self) -> None:
        raise NotImplementedError

    def pids(self, role: str) -> list[int]:
        """Of the "web", "worker" or "beat" processes."""
        raise NotImplementedError


@dataclass
class Embedded(Setup):
    """`memory-app serve`: SQLite, the folder broker, and one process of each role."""

    server: Process = field(init=False)

    def start(self) -> None:
        self.server, self.urls = self.product.serve(), [self.product.url]

    def pids(self, role: str) -> list[int]:
        def children() -> list[int]:
            pid = self.server.pid
            every = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            commands = {int(each): Path(f"/proc/{each}/cmdline").read_text() for each in every}
            return [each for each, command in commands.items() if role in command.split("\0")]

        return wait_for(children, f"serve to start its {role} process")


@dataclass
class Team(Setup):
    """PostgreSQL, Redis, and separate web, worker and beat processes, which nothing supervises."""

    postgres: Postgres
    redis: Redis
    roles: dict[str, list[Process]] = field(default_factory=dict, init=False)

    def start(self, webs: int = 2, workers: int = 2) -> None:
        ports = [self.product.port, *(free_port() for _ in range(webs - 1))]
        self.roles = {
            "worker": [self.product.worker() for _ in range(workers)],
            "beat": [self.product.beat()],
            "web": [self.product.web(port) for port in ports],
        }
        self.urls = [f"http://{HOST}:{port}" for port in ports]

    def pids(self, role: str) -> list[int]:
        return [process.pid for process in self.roles[role]]


@contextmanager
def embedded(**settings: str) -> Iterator[Embedded]:
    with tempfile.TemporaryDirectory() as folder, _migrated(Path(folder), settings) as product:
        yield Embedded(product)


@contextmanager
def team(**settings: str) -> Iterator[Team]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Redis(Path(folder)) as redis,
    ):
        settings |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        with _migrated(Path(folder), settings) as product:
            yield Team(product, postgres, redis)


@contextmanager
def _migrated(folder: Path, settings: dict[str, str]) -> Iterator[Product]:
    with Product(folder) as product:
        product.environment |= settings | {"PYTHONPATH": str(Path(__file__).parents[1])}
        product.run("migrate")
        try:
            yield product
        except Exception as error:
            error.add_note(product.output()[-20_000:])
            raise


SETUPS = {"embedded": embedded, "team": team}
