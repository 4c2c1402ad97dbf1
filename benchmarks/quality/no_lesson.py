"""How many cards come from conversations that settle nothing."""

import json
from pathlib import Path

from benchmarks.quality.distilling import configured_distiller, standing_drafts
from benchmarks.recording import read_lines
from memory_app.transcripts.events import Event


def run(data: Path, *, predictions: bool) -> None:
    rows, distiller, cards = read_lines(data / "no-lesson.jsonl"), configured_distiller(), 0
    for row in rows:
        events = [Event(str(n), each["role"], each["text"]) for n, each in enumerate(row["events"])]
        statements = [draft.statement for draft in standing_drafts(distiller, events)]
        cards += len(statements)
        if predictions:
            print(json.dumps({"id": row["id"], "cards": statements}))
    if not predictions:
        print(f"{distiller.name}: {cards} cards from {len(rows)} conversations")
