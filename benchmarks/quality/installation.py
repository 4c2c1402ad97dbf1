"""A scratch installation in this process, for the benchmarks of recall and delivery."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command

from benchmarks.recording import read_lines
from memory_app.text.embeddings import default_folder, download_embedder

Row = dict[str, Any]

# The ranking's constants were chosen on these projects of the public data, and on no others.
TUNED_ON = {
    "pydantic/pydantic-ai",
    "github/github-mcp-server",
    "microsoft/vscode-python-environments",
}


@contextmanager
def scratch_installation() -> Iterator[Path]:
    """Never the real database or broker. Models can be imported only inside it."""
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            MEMORY_HOME=f"{folder}/server",
            MEMORY_MODEL_DIR=str(default_folder()),
            DJANGO_SETTINGS_MODULE="memory_app.settings",
        )
        django.setup()
        if settings.MEMORY_EMBEDDINGS:
            download_embedder(default_folder())
        call_command("migrate", verbosity=0, skip_checks=True)
        yield Path(folder)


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
