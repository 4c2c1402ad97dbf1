"""Approving a card and getting the next one, over HTTP, with a large memory and a small one.

The two projects take turns. The figure is the worse database's ratio of medians.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.people import PASSWORD, Lead
from benchmarks.services import Postgres, Product
from memory_app.text.embeddings import default_folder, download_embedder

SIZES = {"large": (10_000, 5_000), "small": (100, 50)}  # notes, and pending cards
WARM_UP, ROUNDS = 2, 17  # within one day's list


def measure() -> dict[str, float]:
    download_embedder(default_folder())
    with Postgres() as postgres:
        ratios = [_run("SQLite", {}), _run("PostgreSQL", {"DATABASE_URL": postgres.new_database()})]
    return {"decide_growth": max(ratios)}


def _run(database: str, settings: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        product.environment |= settings | {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "MEMORY_MODEL_DIR": str(default_folder()),
        }
        product.run("migrate")
        for slug, (notes, pending) in SIZES.items():
            call = f"fill({slug!r}, {notes}, {pending})"
            product.run("shell", "-c", f"from benchmarks.speed.deciding_data import fill; {call}")
        product.run(
            "add-member", "small", "lead", "--role=lead", "--password-stdin", stdin=PASSWORD
        )
        product.web()
        lead = Lead(product.url)
        rounds = [[_approve(lead, slug) for slug in SIZES] for _ in range(WARM_UP + ROUNDS)]
    large, small = (median(times) * 1000 for times in zip(*rounds[WARM_UP:], strict=True))
    print(f"deciding, on {database}: {large:.0f} ms / {small:.0f} ms", file=sys.stderr)
    return float(large / small)


def _approve(lead: Lead, slug: str) -> float:
    decided = lead.decide(f"/p/{slug}/queue/", "approve")
    assert decided, "There is no card to approve."
    return decided.seconds
