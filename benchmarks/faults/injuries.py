"""What is done to each set-up. Every signal goes to a process that this run started."""

import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.faults import machine
from benchmarks.services import is_healthy, wait_for
from benchmarks.setups import Embedded, Setup, Team

LEASED = "capture_session WHERE lease != ''"


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[], object] = _nothing  # in the middle of a round's traffic
    before: Callable[[], object] = _nothing
    after: Callable[[], object] = _nothing
    unnoticed: bool = True  # no request may fail because of it
    spares_pulls: bool = False  # other requests may fail, but no pull


def faults_for(setup: Setup) -> list[Fault]:
    """Call it before the set-up starts."""
    flood = Fault("A session brings 1,400 rules", partial(machine.flood, setup))
    if isinstance(setup, Embedded):
        fill = partial(machine.fill_disk, setup)
        full_disk = Fault("The disk is full", fill, unnoticed=False, spares_pulls=True)
        if not (has_small_disk := machine.move_to_small_disk(setup)):
            print("The full disk is left out: mounting one takes root.")
        return [
            Fault("A second beat starts, and stays", setup.product.beat),
            flood,
            *([full_disk] if has_small_disk else []),
            Fault("The embedding model is damaged", before=partial(machine.damage_model, setup)),
            Fault("kill -9 the worker, mid-task", partial(_kill_worker, setup)),
            Fault("The broker's messages are deleted", partial(_empty_folder, setup)),
            Fault("kill -9 the web process", partial(_kill_web, setup), unnoticed=False),
            Fault("kill -9 the whole server", partial(_kill_server, setup), unnoticed=False),
        ]
    assert isinstance(setup, Team)
    return [
        Fault("A second beat starts, and stays", setup.product.beat),
        flood,
        Fault("kill -9 both workers, mid-task", partial(_kill_workers, setup)),
        Fault("Redis is flushed", setup.redis.flush),
        Fault("Redis restarts, mid-task", partial(_restart_redis, setup)),
        Fault("Redis is down all round", before=setup.redis.kill, after=setup.redis.start),
        Fault("PostgreSQL crashes and restarts", partial(_crash_postgres, setup), unnoticed=False),
        Fault("kill -9 every web process", partial(_kill_role, setup, "web"), unnoticed=False),
    ]


def _freeze_mid_task(setup: Setup) -> None:
    """Freeze the workers at a moment when one holds a session, so that a fault cannot miss."""
    workers, deadline = setup.pids("worker"), time.monotonic() + 120
    while time.monotonic() < deadline:
        _signal(workers, signal.SIGSTOP)
        if setup.product.count(LEASED):
            return
        _signal(workers, signal.SIGCONT)
        time.sleep(0.005)
    raise TimeoutError("No worker was caught in the middle of a task.")


def _signal(pids: list[int], how: signal.Signals) -> None:
    for pid in pids:
        os.kill(pid, how)


def _kill_worker(setup: Embedded) -> None:
    _freeze_mid_task(setup)
    _signal(setup.pids("worker"), signal.SIGKILL)


def _kill_web(setup: Embedded) -> None:
    _signal(setup.pids("web"), signal.SIGKILL)
    wait_for(lambda: is_healthy(setup.product.port), "serve to restart its web process")


def _kill_server(setup: Embedded) -> None:
    """Its children too, which would otherwise finish what they are doing."""
    children = [pid for role in ("web", "worker", "beat") for pid in setup.pids(role)]
    _signal([setup.server.pid], signal.SIGSTOP)
    _signal(children, signal.SIGKILL)
    setup.server.kill()
    setup.server.start()


def _empty_folder(setup: Embedded) -> None:
    """Take messages away before the worker can, for two seconds from the first."""
    folder = setup.product.home / "broker"
    wait_for(lambda: any(folder.rglob("*.json")), "a message")
    deadline = time.monotonic() + 2
    while time.monotonic() < deadline:
        for message in folder.rglob("*.json"):
            message.unlink(missing_ok=True)
        time.sleep(0.005)


def _kill_workers(setup: Team) -> None:
    _freeze_mid_task(setup)
    _kill_role(setup, "worker")


def _restart_redis(setup: Team) -> None:
    """It is away when the task ends. The other worker must not hide one that never comes back."""
    _freeze_mid_task(setup)
    setup.redis.kill()
    _signal(setup.pids("worker"), signal.SIGCONT)
    wait_for(lambda: not setup.product.count(LEASED), "the tasks to end")
    time.sleep(1)
    setup.redis.start()
    wait_for(lambda: setup.redis.readers() == len(setup.pids("worker")), "every worker to return")


def _kill_role(setup: Team, role: str) -> None:
    for process in setup.roles[role]:
        process.kill()
    for process in setup.roles[role]:
        process.start()


def _crash_postgres(setup: Team) -> None:
    setup.postgres.stop(signal.SIGQUIT)  # no checkpoint: it recovers from its log
    setup.postgres.start()
