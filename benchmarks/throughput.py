"""How many sessions one real worker distills in an hour with no key, and in how much memory.

    python -m benchmarks.throughput SESSIONS_DIR [--copies N] [--pending N]

Each copy of the transcripts goes to a project of its own, since one project would skip it as known.
"""

import argparse
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.services import Product, wait_for
from memory_app.language.embeddings import default_folder, download_embedder

SEED = "from benchmarks.queues import seed; seed({copies}, {pending})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--copies", type=int, default=3)
    parser.add_argument("--pending", type=int, default=0, help="cards already in each queue")
    options = parser.parse_args()
    download_embedder(default_folder())
    with (
        tempfile.TemporaryDirectory() as folder,
        Product(Path(folder), MEMORY_MODEL_DIR=str(default_folder())) as product,
    ):
        product.environment["PYTHONPATH"] = str(Path(__file__).parent.parent)
        product.run("migrate")
        product.run("shell", "-c", SEED.format(copies=options.copies, pending=options.pending))
        for copy in range(options.copies):
            product.attempt("ingest", f"copy-{copy}", options.sessions.resolve(), "--user", "ann")
        _measure(product)


def _measure(product: Product) -> None:
    def count(rows: str) -> int:
        with closing(sqlite3.connect(product.home / "memory.sqlite3", timeout=20)) as database:
            return int(database.execute(f"SELECT COUNT(*) FROM {rows}").fetchone()[0])

    waiting = "capture_session WHERE distilled_count < event_count"
    sessions = count(waiting)
    if not sessions:
        raise SystemExit("That folder holds no transcript.")
    started = time.monotonic()
    worker = product.worker()
    product.beat()
    untried = f"{waiting} AND (attempts = 0 OR lease != '')"
    wait_for(lambda: count(untried) == 0, "the worker to finish", seconds=3600)
    if failed := count(waiting):
        raise SystemExit(f"{failed} sessions failed:\n{worker.output()}")
    seconds = time.monotonic() - started
    status = Path(f"/proc/{worker.pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    ticks = Path(f"/proc/{worker.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    processor = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    cards = count("notes_candidate WHERE source = 'distilled'")
    print(f"{sessions} sessions, {count('capture_event'):,} events, {cards} candidates")
    print(f"{seconds:.0f} s with start-up: {sessions / seconds * 3600:,.0f} sessions an hour")
    print(f"the worker used {processor:.0f} s of processor time, and at most {peak:.0f} MB")


if __name__ == "__main__":
    main()
