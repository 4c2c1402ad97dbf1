"""A quiet round of traffic, then one for each fault, in an order that the seed picks."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from benchmarks import invented
from benchmarks.faults.injuries import Fault, faults_for
from benchmarks.faults.traffic import Acknowledged, Round
from benchmarks.people import Tally
from benchmarks.setups import UNDISTILLED, Setup

# So that a killed worker's session, and one that never ends, are taken up within seconds.
SETTINGS = {"MEMORY_LEASE_SECONDS": "8", "MEMORY_IDLE_SECONDS": "2"}
DEVELOPERS = 15
RECOVERY_SECONDS = 180


@dataclass(frozen=True)
class RoundResult:
    fault: Fault
    tally: Tally
    decisions: int
    seconds: float  # from the end of the traffic and the fault until all was distilled
    undistilled: int

    @property
    def violations(self) -> list[str]:
        found = [f"{self.undistilled} sessions stayed undistilled"] if self.undistilled else []
        return found + [
            f"a request failed: {answer}"
            for answer in self.tally.failures
            if self.fault.unnoticed or (self.fault.spares_pulls and answer.kind == "pull")
        ]


def play(setup: Setup, record: Acknowledged, sessions: int, seed: int) -> Iterator[RoundResult]:
    """Each round must recover unaided, or a later restart could hide a process that is stuck."""
    setup.enrol(DEVELOPERS)
    second_beat, *others = faults_for(setup)
    setup.start()
    leads, random = setup.sign_in(), Random(seed)
    faults = [Fault("None"), second_beat, *random.sample(others, len(others))]
    for place, fault in enumerate(faults):
        numbers = range(sessions * place // len(faults), sessions * (place + 1) // len(faults))
        batch = [invented.session(seed, number) for number in numbers]
        decided = len(record.decisions)
        traffic = Round(setup, leads, batch, record)
        _strike(fault, traffic, at=random.uniform(0.1, 0.4))
        ended = time.monotonic()
        with suppress(TimeoutError):
            setup.wait_until_distilled(RECOVERY_SECONDS)
        seconds, left = time.monotonic() - ended, setup.product.count(UNDISTILLED)
        yield RoundResult(fault, traffic.tally, len(record.decisions) - decided, seconds, left)


def _strike(fault: Fault, traffic: Round, at: float) -> None:
    fault.before()
    with traffic:
        traffic.wait_for(at)
        fault.strike()
    fault.after()
