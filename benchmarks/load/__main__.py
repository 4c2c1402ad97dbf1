"""Fifty agents and two leads on a year's history and on ten times that; then a backfill.

    python -m benchmarks.load [embedded | team | backfill] [--sessions N ...] [--seconds N]

It ends with an error if a request failed, a process logged an error, or fresh sessions starved.
"""

import argparse
import os
from statistics import median

from benchmarks.load import backlog, year
from benchmarks.setups import SETUPS, team
from memory_app.text.embeddings import default_folder, download_embedder

PARTS = [*SETUPS, "backfill"]
BACKFILL = 400
MOST_OVERTAKEN = BACKFILL // 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="all, unless one is named")
    parser.add_argument("--sessions", type=int, nargs="+", default=[15_000, 150_000])
    parser.add_argument("--events", type=int, default=20, help="in each session of the history")
    parser.add_argument("--agents", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    download_embedder(default_folder())
    settings = {"MEMORY_MODEL_DIR": str(default_folder()), "MEMORY_IDLE_SECONDS": "2"}
    wrong = []
    for part in [options.part] if options.part else PARTS:
        if part == "backfill":
            wrong += _backfill(settings)
            continue
        for sessions in options.sessions:
            print(f"\n{part}, {sessions:,} sessions", flush=True)
            with SETUPS[part](**settings) as setup:
                wrong += year.measure(
                    setup, sessions, options.events, options.agents, options.seconds
                )
    if wrong:
        raise SystemExit("\n".join([f"{len(wrong)} things went wrong:", *wrong[:50]]))


def _backfill(settings: dict[str, str]) -> list[str]:
    print(f"\nA backfill of {BACKFILL} sessions, and a fresh one a second in another project")
    wrong = []
    for workers in (1, 2):
        with team(**settings) as setup:
            drained = backlog.drain(setup, workers, BACKFILL)
        print(
            f"{workers} at work: {drained.sessions / drained.seconds:.1f} sessions a second for"
            f" {drained.seconds:.0f} s; {len(drained.waits)} fresh ones waited"
            f" {median(drained.waits):.2f} s, at worst {max(drained.waits):.2f} s, behind at most"
            f" {drained.overtaken}; load average {os.getloadavg()[0]:.1f}"
        )
        if drained.overtaken > MOST_OVERTAKEN:
            wrong.append(f"A fresh session waited for {drained.overtaken} backfilled ones.")
    return wrong


if __name__ == "__main__":
    main()
