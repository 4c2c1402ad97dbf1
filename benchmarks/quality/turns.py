"""Which human turns yield a standing candidate, against the `durable` labels."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from memory_app.distill.checks import verified
from memory_app.distill.drafts import Chunk, Distiller, Draft
from memory_app.distill.fallback import LocalDistiller, spoken
from memory_app.text.embeddings import default_folder, download_embedder, load_embedder
from memory_app.transcripts.cleaning import clean_event
from memory_app.transcripts.events import Event

Row = dict[str, Any]
Outcome = tuple[bool, bool]  # whether a turn gave a candidate, and whether it is durable

THRESHOLDS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25)
WANTED_PRECISION, WANTED_RECALL = 0.5, 0.4


def run(data: Path, *, predictions: bool, distiller: Distiller | None = None) -> None:
    """Scores the local distiller, with and without its model, unless given another."""
    with (data / "turns.jsonl").open(encoding="utf-8-sig") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    if distiller:
        distillers = {distiller.name: distiller}
    else:
        download_embedder(default_folder())
        distillers = {
            "local": LocalDistiller(load_embedder(default_folder())),
            "local, words alone": LocalDistiller(None),
        }
    if predictions:
        default = next(iter(distillers.values()))
        for row in rows:
            print(json.dumps({"id": row["id"], "durable": bool(standing_drafts(row, default))}))
        return
    scored = [row for row in rows if row["label"] != "unclear"]
    for name, each in distillers.items():
        outcomes = _by_repository(scored, each)
        print(f"{name}: {_figures(_pooled(outcomes))}")
        for repository, own in sorted(outcomes.items()):
            print(f"  {repository}: {_figures(own)}", file=sys.stderr)
    if not distiller:
        held_out = _cross_validated(scored, distillers["local"])
        print(f"local, threshold chosen on the other repositories: {_figures(held_out)}")


def standing_drafts(row: Row, distiller: Distiller) -> list[Draft]:
    """What the turn would put in the queue, through the same cleaning and checks as a session."""
    earlier = Event("before", "assistant", row.get("previous_assistant") or "")
    turn = Event(str(row["id"]), "human", row["text"])
    chunk = Chunk([clean_event(turn)], [clean_event(earlier)])
    drafts = verified(distiller.distill(chunk), chunk)
    return [draft for draft in drafts if draft.kind not in ("workaround", "handoff")]


def _by_repository(rows: Sequence[Row], distiller: Distiller) -> dict[str, list[Outcome]]:
    outcomes = defaultdict(list)
    for row in rows:
        repository = "/".join(row.get("source", "").split("/")[:2])
        found = bool(standing_drafts(row, distiller))
        outcomes[repository].append((found, row["label"] == "durable"))
    return outcomes


def _pooled(outcomes: dict[str, list[Outcome]], without: str | None = None) -> list[Outcome]:
    return [each for repository, own in outcomes.items() if repository != without for each in own]


def _cross_validated(rows: Sequence[Row], distiller: Distiller) -> list[Outcome]:
    tried = []
    for threshold in THRESHOLDS:
        with patch.object(spoken, "THRESHOLD", threshold):
            tried.append(_by_repository(rows, distiller))

    def best_without(repository: str) -> dict[str, list[Outcome]]:
        return max(tried, key=lambda outcomes: _share_of_wanted(_pooled(outcomes, repository)))

    return [each for repository in tried[0] for each in best_without(repository)[repository]]


def _counts(outcomes: Sequence[Outcome]) -> tuple[int, int, int]:
    proposed, durable = sum(found for found, _ in outcomes), sum(wanted for _, wanted in outcomes)
    return outcomes.count((True, True)), proposed, durable


def _share_of_wanted(outcomes: Sequence[Outcome]) -> float:
    right, proposed, durable = _counts(outcomes)
    return right / max(proposed * WANTED_PRECISION, durable * WANTED_RECALL, 0.1)


def _figures(outcomes: Sequence[Outcome]) -> str:
    right, proposed, durable = _counts(outcomes)
    return (
        f"precision {right / max(proposed, 1):.2f} ({right}/{proposed}), "
        f"recall {right / max(durable, 1):.2f} ({right}/{durable}), {len(outcomes)} turns"
    )
