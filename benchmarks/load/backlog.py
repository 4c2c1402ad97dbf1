"""How fast workers clear one project's backfill, and how long another's fresh sessions wait."""

import os
import signal
import time
from dataclasses import dataclass
from itertools import count

from benchmarks import invented
from benchmarks.services import wait_for
from benchmarks.setups import OTHER_SLUG, SLUG, UNDISTILLED, Team

FRESH_EVERY_SECONDS = 1


@dataclass(frozen=True)
class Drained:
    sessions: int
    seconds: float
    waits: list[float]  # of the fresh sessions, from arrival until distilled
    overtaken: int  # the most backfilled sessions that finished during one such wait


def drain(setup: Team, workers: int, sessions: int) -> Drained:
    setup.enrol(developers=1)
    setup.start(webs=1, workers=workers)
    for number in range(10 * workers):  # until each worker has loaded its model
        _send(setup, invented.session(1, number), OTHER_SLUG)
    setup.wait_until_distilled()
    _signal_workers(setup, signal.SIGSTOP)
    try:
        for number in range(sessions):
            _send(setup, invented.session(2, number), backfill=True)
    finally:
        _signal_workers(setup, signal.SIGCONT)
    numbers = count()

    def cleared() -> bool:
        _send(setup, invented.session(3, next(numbers)), OTHER_SLUG)
        time.sleep(FRESH_EVERY_SECONDS)
        return not setup.product.count(f"{UNDISTILLED} AND backfill")

    wait_for(cleared, "the backfill to be distilled", seconds=600)
    setup.wait_until_distilled()
    return _drained(setup)


def _send(
    setup: Team, session: invented.Invented, slug: str = SLUG, *, backfill: bool = False
) -> None:
    whole = session.uploads()[0] | {"events": session.events, "ended": True, "backfill": backfill}
    setup.agent(0, slug).upload(whole)


def _signal_workers(setup: Team, how: signal.Signals) -> None:
    for pid in setup.pids("worker"):
        os.kill(pid, how)


def _drained(setup: Team) -> Drained:
    done = [
        at for (at,) in setup.product.sql("SELECT distilled_at FROM capture_session WHERE backfill")
    ]
    fresh = setup.product.sql(
        "SELECT arrived_at, distilled_at FROM capture_session"
        " WHERE arrived_at > (SELECT MAX(arrived_at) FROM capture_session WHERE backfill)"
    )
    return Drained(
        sessions=len(done) + sum(end <= max(done) for _, end in fresh),
        seconds=(max(done) - min(done)).total_seconds(),
        waits=[(end - start).total_seconds() for start, end in fresh],
        overtaken=max(sum(start < at < end for at in done) for start, end in fresh),
    )
