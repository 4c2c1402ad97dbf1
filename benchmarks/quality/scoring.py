"""The notes and tasks of the benchmarks of recall and delivery, and how they are scored."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.recording import read_lines

Row = dict[str, Any]

# The ranking's constants were chosen on these projects of the public data, and on no others.
TUNED_ON = {
    "pydantic/pydantic-ai",
    "github/github-mcp-server",
    "microsoft/vscode-python-environments",
}


def notes_and_tasks(data: Path) -> tuple[list[Row], list[Row]]:
    folder = data / "recall" if (data / "recall").is_dir() else data
    return read_lines(folder / "notes.jsonl"), read_lines(folder / "queries.jsonl")


def print_predictions(tasks: list[Row], field: str, found: list[list[str]]) -> None:
    for task, ids in zip(tasks, found, strict=True):
        print(json.dumps({"id": task["id"], field: ids}))


def groups(tasks: list[Row]) -> Iterator[tuple[str, list[int]]]:
    """The places of all tasks, of those on each side of the split, and of each project's."""
    projects = sorted({task["project"] for task in tasks})
    named = {"all": set(projects)}
    if TUNED_ON & set(projects):
        named |= {"tuned on": TUNED_ON, "set aside": set(projects) - TUNED_ON}
    for name, chosen in (named | {f"  {project}": {project} for project in projects}).items():
        if places := [n for n, task in enumerate(tasks) if task["project"] in chosen]:
            yield name, places


def recall(tasks: list[Row], found: list[list[str]]) -> str:
    """The share of a task's relevant notes that were found, averaged over tasks that have any."""
    pairs = [(set(task["relevant"]), ids) for task, ids in zip(tasks, found, strict=True)]
    shares = [len(wanted.intersection(ids)) / len(wanted) for wanted, ids in pairs if wanted]
    return f"{mean(shares):.3f}" if shares else "n/a"
