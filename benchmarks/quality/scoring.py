"""The notes and tasks of the benchmarks of recall and delivery, and how they are scored."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.recording import read_lines

Row = dict[str, Any]


def notes_and_tasks(data: Path) -> tuple[list[Row], list[Row]]:
    folder = data / "recall" if (data / "recall").is_dir() else data
    return read_lines(folder / "notes.jsonl"), read_lines(folder / "queries.jsonl")


def print_predictions(tasks: list[Row], field: str, found: list[list[str]]) -> None:
    for task, ids in zip(tasks, found, strict=True):
        print(json.dumps({"id": task["id"], field: ids}))


def groups(tasks: list[Row]) -> Iterator[tuple[str, list[int]]]:
    """The places of all tasks, and of each project's."""
    yield "all", list(range(len(tasks)))
    for project in sorted({task["project"] for task in tasks}):
        yield f"  {project}", [n for n, task in enumerate(tasks) if task["project"] == project]


def recall(tasks: list[Row], found: list[list[str]]) -> str:
    """The share of a task's relevant notes that were found, averaged over tasks that have any."""
    pairs = [(set(task["relevant"]), ids) for task, ids in zip(tasks, found, strict=True)]
    shares = [len(wanted.intersection(ids)) / len(wanted) for wanted, ids in pairs if wanted]
    return f"{mean(shares):.3f}" if shares else "n/a"
