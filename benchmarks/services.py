"""Scratch PostgreSQL, Redis and product processes on free loopback ports, for tests and benchmarks.

Each is a context manager that starts on entry and stops on exit, and can be killed and started
again in between. Their output goes to `.log`.
"""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, Self, TypeVar

import psycopg
import redis

T = TypeVar("T")

HOST = "127.0.0.1"
WORKER_OPTIONS = ("--pool=solo", "--concurrency=1", "--without-mingle", "--without-gossip")
PROGRAMS = Path(sys.executable).parent


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = 120) -> T:
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.1)
    return value


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def processor_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def is_healthy(port: int) -> bool:
    with closing(HTTPConnection(HOST, port, timeout=5)) as web, suppress(OSError, HTTPException):
        web.request("GET", "/healthz")
        return web.getresponse().status == 200
    return False


class Process:
    stop_signal = signal.SIGTERM

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        ready: Callable[[], bool] = lambda: True,
        **options: Any,
    ) -> None:
        self.command, self.log, self._ready, self._options = command, log, ready, options
        self._popen: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        assert self._popen, "It has not been started."
        return self._popen.pid

    @property
    def running(self) -> bool:
        return self._popen is not None and self._popen.poll() is None

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def start(self) -> Self:
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )
        try:
            wait_for(self._has_started, f"{self.log.stem} to start")
        except BaseException:
            self.kill()
            raise
        return self

    def _has_started(self) -> bool:
        if not self.running:
            raise RuntimeError(f"{self.log.stem} ended at once:\n{self.output()}")
        return self._ready()

    def stop(self, how: signal.Signals | None = None) -> int | None:
        """Ask it to end, and insist after a while. Returns its exit status."""
        if self._popen is None:
            return None
        self._popen.send_signal(how or self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(20)
        self.kill()
        return self._popen.returncode

    def kill(self) -> None:
        """kill -9 its process group."""
        if self._popen:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._popen.wait()

    def restart(self) -> None:
        self.stop()
        self.start()


class Postgres(Process):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="memory-postgres-"))
        options: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        initdb = [postgres_program("initdb"), "-D", "data", "-U", "postgres", "-A", "trust"]
        initdb += ["-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        command = [postgres_program("postgres"), "-D", "data", "-h", HOST, "-p", str(self.port)]
        super().__init__(
            [*command, "-k", ""], self.folder / "postgres.log", self._connects, **options
        )

    def __exit__(self, *error: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database: str = "postgres") -> str:
        return f"postgres://postgres@{HOST}:{self.port}/{database}"

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"memory_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _connects(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False


def postgres_program(name: str) -> str:
    """From PATH, or from where Debian keeps the server's programs."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or str(debian[-1] if debian else name)


class Redis(Process):
    """Keeps nothing on disk, so a restart loses every message."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"redis://{HOST}:{self.port}/0"
        command = ["redis-server", "--bind", HOST, "--port", str(self.port), "--save", ""]
        super().__init__(command, folder / "redis.log", self._answers, cwd=folder)

    def flush(self) -> None:
        with redis.Redis.from_url(self.url) as server:
            server.flushall()

    def readers(self) -> int:
        """How many workers are waiting for a message."""
        with redis.Redis.from_url(self.url) as server:
            return sum(client["cmd"] == "brpop" for client in server.client_list())

    def _answers(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as server:
            return bool(server.ping())
        return False


class Product(ExitStack):
    """One installation, in a folder of its own. On exit it stops every process that it started.

    `settings` are environment variables, such as DATABASE_URL, REDIS_URL or MEMORY_IDLE_SECONDS.
    """

    def __init__(self, folder: Path, programs: Path = PROGRAMS, **settings: str) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.programs = folder, programs
        self.home = folder / "home"
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.processes: list[Process] = []
        self.environment = _inherited(os.environ) | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "MEMORY_HOME": str(self.home),
            # Words alone and no download, unless the caller names a folder that has the model.
            "MEMORY_MODEL_DIR": str(folder / "model"),
            "HF_HUB_OFFLINE": "1",
            **settings,
        }

    def attempt(self, *arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Run `memory-app ARGUMENTS`, which may fail."""
        return subprocess.run(
            [self.programs / "memory-app", *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            env=self.environment,
            cwd=self.folder,
            timeout=600,
        )

    def run(self, *arguments: str | Path, stdin: str = "") -> str:
        """What `memory-app ARGUMENTS` prints."""
        result = self.attempt(*arguments, stdin=stdin)
        if result.returncode:
            raise RuntimeError(f"memory-app {arguments[0]} failed:\n{result.stderr}")
        return result.stdout.strip()

    def start(
        self, name: str, command: Sequence[str], ready: Callable[[], bool] = lambda: True
    ) -> Process:
        log = self.folder / f"{name}-{len(self.processes)}.log"
        process = Process(command, log, ready, env=self.environment, cwd=self.folder)
        self.processes.append(self.enter_context(process))
        return process

    def serve(self, *options: str) -> Process:
        command = ["memory-app", "serve", "--port", str(self.port), *options]
        return self.start("serve", command, lambda: is_healthy(self.port))

    def web(self, port: int | None = None) -> Process:
        """One web process, at `url` unless given a port. Run `migrate` first."""
        at = port or self.port
        self.environment.setdefault("MEMORY_PUBLIC_URL", self.url)
        command = ["uvicorn", "memory_app.asgi:application", "--no-access-log", f"--port={at}"]
        return self.start("web", command, lambda: is_healthy(at))

    def worker(self) -> Process:
        return self.start("worker", ["celery", "-A", "memory_app", "worker", *WORKER_OPTIONS])

    def beat(self) -> Process:
        return self.start("beat", ["celery", "-A", "memory_app", "beat"])

    def sql(self, statement: str) -> list[tuple[Any, ...]]:
        """Run one statement on its database, behind its back. Returns the rows, if any."""
        database: Any
        if url := self.environment.get("DATABASE_URL"):
            database = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.home / "memory.sqlite3", 20, isolation_level=None)
        with closing(database):
            cursor = database.execute(statement)
            return list(cursor) if cursor.description else []

    def count(self, rows: str) -> int:
        return int(self.sql(f"SELECT COUNT(*) FROM {rows}")[0][0])

    def output(self) -> str:
        return "\n".join(f"--- {p.log.name}\n{p.output()}" for p in self.processes)


def _inherited(environment: Mapping[str, str]) -> dict[str, str]:
    """Without what would point the product at someone's real data, broker or paid model."""
    ours = ("MEMORY_", "DJANGO_", "CELERY_", "DATABASE_URL", "REDIS_URL", "SECRET_KEY")
    providers = ("ANTHROPIC_", "OPENAI_")
    return {k: v for k, v in environment.items() if not k.startswith(ours + providers)}
