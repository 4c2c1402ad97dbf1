"""How many of the notes that a task needs are among the first ten that it is given."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from memory_app.search.index import Document, Index, Quota
from memory_app.text.embeddings import (
    Vector,
    default_folder,
    download_embedder,
    load_embedder,
)

Row = dict[str, Any]
LIMIT = 10


def run(data: Path, *, predictions: bool) -> None:
    folder = data / "recall" if (data / "recall").is_dir() else data
    notes, tasks = _rows(folder / "notes.jsonl"), _rows(folder / "queries.jsonl")
    download_embedder(default_folder())
    embedder = load_embedder(default_folder())
    assert embedder is not None
    ranked = rank(notes, tasks, embedder.embed)
    if predictions:
        for task, ids in zip(tasks, ranked, strict=True):
            print(json.dumps({"id": task["id"], "ranked": ids}))
        return
    report("task text only", tasks, ranked)
    report("without the model", tasks, rank(notes, tasks, lambda _: None))
    for project in sorted({task["project"] for task in tasks}):
        own = [n for n, task in enumerate(tasks) if task["project"] == project]
        report(f"  {project}", [tasks[n] for n in own], [ranked[n] for n in own])


def rank(
    notes: list[Row],
    tasks: list[Row],
    embed: Callable[[str], Vector | None],
) -> list[list[str]]:
    indexes: defaultdict[str, Index[str]] = defaultdict(Index)
    for note in notes:
        document = Document(note["statement"], paths=[note["scope"]] if note.get("scope") else [])
        indexes[note["project"]].add(note["id"], document, embed(document.statement))
    ranked = []
    for task in tasks:
        index, text = indexes[task["project"]], task["task"]
        ranked.append([h.key for h in index.for_task(text, embed(text), [Quota(LIMIT)])])
    return ranked


def report(name: str, tasks: list[Row], ranked: list[list[str]]) -> None:
    results = [(set(task["relevant"]), ids) for task, ids in zip(tasks, ranked, strict=True)]
    recalls = [len(wanted.intersection(ids)) / len(wanted) for wanted, ids in results if wanted]
    silent = [not ids for wanted, ids in results if not wanted]
    recall = f"{mean(recalls):.3f}" if recalls else "n/a"
    print(
        f"{name}: recall@{LIMIT} {recall} over {len(recalls)} tasks; "
        f"nothing given to {sum(silent)} of {len(silent)} tasks with no relevant note"
    )


def _rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]
