"""How many sessions one real worker distills in an hour with no key, and in how much memory.

    python -m benchmarks.throughput SESSIONS_DIR [--copies N] [--pending N]

Each copy of the transcripts goes to a project of its own, since one project would skip it as known.
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.services import Product, peak_megabytes, processor_seconds, wait_for
from memory_app.text.embeddings import default_folder, download_embedder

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
    waiting = "capture_session WHERE distilled_count < event_count"
    sessions = product.count(waiting)
    if not sessions:
        raise SystemExit("That folder holds no transcript.")
    started = time.monotonic()
    worker = product.worker()
    product.beat()
    untried = f"{waiting} AND (attempts = 0 OR lease != '')"
    wait_for(lambda: product.count(untried) == 0, "the worker to finish", seconds=3600)
    if failed := product.count(waiting):
        raise SystemExit(f"{failed} sessions failed:\n{worker.output()}")
    seconds = time.monotonic() - started
    peak, processor = peak_megabytes(worker.pid), processor_seconds(worker.pid)
    cards = product.count("notes_candidate WHERE source = 'distilled'")
    print(f"{sessions} sessions, {product.count('capture_event'):,} events, {cards} candidates")
    print(f"{seconds:.0f} s with start-up: {sessions / seconds * 3600:,.0f} sessions an hour")
    print(f"the worker used {processor:.0f} s of processor time, and at most {peak:.0f} MB")


if __name__ == "__main__":
    main()
