"""Approving a card and getting the next one, over HTTP, with a large memory and a small one.

The two projects and the floor of a pull take turns. Each figure is the worse database's ratio of
medians.
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.people import PASSWORD, Lead
from benchmarks.services import Postgres, Product
from benchmarks.speed.recall import Agent
from memory_app.text.embeddings import default_folder, download_embedder

SIZES = {"large": (10_000, 5_000), "small": (100, 50)}  # notes, and pending cards
WARM_UP, ROUNDS = 2, 17  # within one day's list


def measure() -> dict[str, float]:
    download_embedder(default_folder())
    with Postgres() as postgres:
        runs = [_run("SQLite", {}), _run("PostgreSQL", {"DATABASE_URL": postgres.new_database()})]
    return {name: max(run[name] for run in runs) for name in runs[0]}


def _run(database: str, settings: dict[str, str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        product.environment |= settings | {
            "DJANGO_SETTINGS_MODULE": "benchmarks.speed.recall_settings",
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
        with closing(Agent(product.port, product.run("add-token", "lead"))) as agent:
            rounds = [
                [*(_approve(lead, slug) for slug in SIZES), agent.get("/floor/large")]
                for _ in range(WARM_UP + ROUNDS)
            ]
    large, small, floor = (median(times) * 1000 for times in zip(*rounds[WARM_UP:], strict=True))
    print(
        f"deciding, on {database}: {large:.0f} / {small:.0f} ms, floor {floor:.1f} ms",
        file=sys.stderr,
    )
    return {"decide_growth": large / small, "decide_vs_floor": large / floor}


def _approve(lead: Lead, slug: str) -> float:
    decided = lead.decide(f"/p/{slug}/queue/", "approve")
    assert decided, "There is no card to approve."
    return decided.seconds
