"""Which human turns yield a standing candidate, against the `durable` labels."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.quality.distilling import configured_distiller, standing_drafts
from benchmarks.recording import Json, read_lines
from memory_app.distill.drafts import Distiller, Draft
from memory_app.transcripts.events import Event

Outcome = tuple[bool, bool]  # whether a turn gave a candidate, and whether it is durable

# The repositories that were in view when each reader was tuned. The others are held out.
TUNED_ON = {
    "llm": ("badlogic/", "entireio/", "obsessiondb/"),
    "local": ("AFI-Protocol/", "entireio/cli", "specstoryai/", "tslateman/"),
}
TUNED_ON["agent"] = TUNED_ON["local"]


def run(data: Path, *, predictions: bool) -> None:
    distiller = configured_distiller()
    score(
        data, distiller.name, lambda row: bool(drafts_of(row, distiller)), predictions=predictions
    )


def score(data: Path, reader: str, proposes: Callable[[Json], bool], *, predictions: bool) -> None:
    rows, tuned_on = read_lines(data / "turns.jsonl"), TUNED_ON[reader]
    if predictions:
        for row in rows:
            print(json.dumps({"id": row["id"], "durable": proposes(row)}))
        return
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for row in scored(rows):
        repository = "/".join(row.get("source", "").split("/")[:2])
        outcomes[repository].append((proposes(row), row["label"] == "durable"))
    print(f"{reader}: {_figures([each for own in outcomes.values() for each in own])}")
    held_out = [e for name, own in outcomes.items() if not name.startswith(tuned_on) for e in own]
    print(f"{reader}, held-out repositories: {_figures(held_out)}")
    for repository, own in sorted(outcomes.items()):
        print(f"  {repository}: {_figures(own)}", file=sys.stderr)


def scored(rows: Sequence[Json]) -> list[Json]:
    return [row for row in rows if row["label"] != "unclear"]


def drafts_of(row: Json, distiller: Distiller) -> list[Draft]:
    earlier = Event("before", "assistant", row.get("previous_assistant") or "")
    return standing_drafts(distiller, [Event(str(row["id"]), "human", row["text"])], [earlier])


def _figures(outcomes: Sequence[Outcome]) -> str:
    right = outcomes.count((True, True))
    proposed, durable = sum(found for found, _ in outcomes), sum(wanted for _, wanted in outcomes)
    return (
        f"precision {right / max(proposed, 1):.2f} ({right}/{proposed}), "
        f"recall {right / max(durable, 1):.2f} ({right}/{durable}), {len(outcomes)} turns"
    )
