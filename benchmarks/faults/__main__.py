"""Injure a running installation while sessions arrive and leads decide, then look for losses.

    python -m benchmarks.faults [embedded | team] [--sessions N] [--seed N]

The seed fixes the sessions, the order of the faults and their moments; the scheduler does the rest.
"""

import argparse
import os

from benchmarks.faults.checks import violations
from benchmarks.faults.rounds import SETTINGS, play
from benchmarks.faults.traffic import Acknowledged
from benchmarks.setups import SETUPS, Setup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", nargs="?", choices=SETUPS, help="both, unless one is named")
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.sessions < 100:
        parser.error("A fault needs traffic to strike: give at least 100 sessions.")
    found = []
    for name in [options.setup] if options.setup else SETUPS:
        print(f"\n{name}, seed {options.seed}")
        with SETUPS[name](**SETTINGS) as setup:
            found += _run(setup, options.sessions, options.seed)
    if found:
        raise SystemExit("\n".join([f"{len(found)} violations:", *found[:50]]))


def _run(setup: Setup, sessions: int, seed: int) -> list[str]:
    record, found = Acknowledged(), []
    print(f"{'Fault':36} pulls uploads decisions failed slowest pull caught up   load")
    for outcome in play(setup, record, sessions, seed):
        tally = outcome.tally
        print(
            f"{outcome.fault.name:36} {len(tally.seconds('pull')):5}"
            f" {len(tally.seconds('upload')):7} {outcome.decisions:9} {len(tally.failures):6}"
            f" {max(tally.seconds('pull'), default=0):10.2f} s"
            f" {outcome.seconds:7.0f} s {os.getloadavg()[0]:6.1f}",
            flush=True,
        )
        found += [f"{outcome.fault.name}: {each}" for each in outcome.violations]
    tables = ("capture_event", "notes_candidate", "notes_evidence", "notes_decision")
    stored = ", ".join(f"{setup.product.count(table):,} {table}" for table in tables)
    print(f"Acknowledged {len(record.sessions):,} sessions, {len(record.decisions)} decisions")
    print(f"Stored {stored}")
    for check, broken in violations(setup, record).items():
        print(f"{f'{len(broken)} FAILED' if broken else 'ok':>10}  {check}")
        found += [f"{check}: {each}" for each in broken]
    return found


if __name__ == "__main__":
    main()
