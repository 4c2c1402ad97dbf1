"""Which human turns yield a standing candidate, against the `durable` labels."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memory_app.distill.checks import verified
from memory_app.distill.drafts import Chunk, Distiller, Draft
from memory_app.distill.local import LocalDistiller
from memory_app.language.embeddings import default_folder, download_embedder, load_embedder
from memory_app.transcripts.cleaning import clean_event
from memory_app.transcripts.events import Event

Row = dict[str, Any]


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
        _report(name, scored, each)


def standing_drafts(row: Row, distiller: Distiller) -> list[Draft]:
    """What the turn would put in the queue, through the same cleaning and checks as a session."""
    earlier = Event("before", "assistant", row.get("previous_assistant") or "")
    turn = Event(str(row["id"]), "human", row["text"])
    chunk = Chunk([clean_event(turn)], [clean_event(earlier)])
    drafts = verified(distiller.distill(chunk), chunk)
    return [draft for draft in drafts if draft.kind not in ("workaround", "handoff")]


def _report(name: str, rows: Sequence[Row], distiller: Distiller) -> None:
    outcomes = [(bool(standing_drafts(row, distiller)), row["label"] == "durable") for row in rows]
    print(f"{name}: {_figures(outcomes)}")
    by_repository = defaultdict(list)
    for row, outcome in zip(rows, outcomes, strict=True):
        by_repository["/".join(row.get("source", "").split("/")[:2])].append(outcome)
    for repository, own in sorted(by_repository.items()):
        print(f"  {repository}: {_figures(own)}", file=sys.stderr)


def _figures(outcomes: Sequence[tuple[bool, bool]]) -> str:
    proposed = sum(found for found, _ in outcomes)
    durable = sum(wanted for _, wanted in outcomes)
    right = outcomes.count((True, True))
    return (
        f"precision {right / max(proposed, 1):.2f} ({right}/{proposed}), "
        f"recall {right / max(durable, 1):.2f} ({right}/{durable}), {len(outcomes)} turns"
    )
