"""How well duplicates, contradictions and compatible statements are told apart."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any, get_args

import numpy as np

from memory_app.judging.compare import Comparison, Label, compare
from memory_app.text.embeddings import (
    Embedder,
    Vector,
    default_folder,
    download_embedder,
    load_embedder,
)

NEIGHBOURS = 10


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    label: str = ""
    repositories: tuple[str, ...] = ()

    @property
    def similarity(self) -> float:
        return float(_vector(self.a) @ _vector(self.b))


def run(data: Path, *, predictions: bool) -> None:
    if predictions:
        for row in _rows(data / "pairs.jsonl"):
            found = compare(row["a"], row["b"], Pair(row["a"], row["b"]).similarity)
            print(json.dumps({"id": row["id"], "label": found.label}))
        return
    pairs, notes = labelled_pairs(data), neighbours(data)
    report("with the model", pairs, [compare(p.a, p.b, p.similarity) for p in pairs])
    report_neighbours("with the model", [compare(p.a, p.b, p.similarity) for p in notes])
    report("no model", pairs, [compare(p.a, p.b, None) for p in pairs])
    report_neighbours("no model", [compare(p.a, p.b, None) for p in notes])


def labelled_pairs(data: Path) -> list[Pair]:
    return [
        Pair(row["a"], row["b"], row["label"], (_repository(row, "a"), _repository(row, "b")))
        for row in _rows(data / "pairs.jsonl")
    ]


def neighbours(data: Path) -> list[Pair]:
    """Each note with the nearest others of its project: what is compared in real use."""
    file = data / "recall" / "notes.jsonl"
    projects = defaultdict(list)
    for row in _rows(file) if file.exists() else []:
        projects[row["project"]].append(row["statement"])
    pairs = []
    for project, notes in projects.items():
        vectors = np.array([_vector(note) for note in notes])
        nearest = np.argsort(-vectors @ vectors.T)[:, : NEIGHBOURS + 1]
        found = {(min(i, j), max(i, j)) for i, row in enumerate(nearest) for j in row if i != j}
        pairs += [Pair(notes[i], notes[j], repositories=(project,)) for i, j in sorted(found)]
    return pairs


def report(name: str, pairs: list[Pair], found: list[Comparison]) -> None:
    results = list(zip(pairs, found, strict=True))
    true, guessed = Counter(p.label for p in pairs), Counter(c.label for c in found)
    right = Counter(p.label for p, c in results if p.label == c.label)
    folded = Counter(p.label for p, c in results if c.sure)
    f1 = {key: 2 * right[key] / (true[key] + guessed[key] or 1) for key in get_args(Label)}
    print(f"{name}: macro F1 {mean(f1.values()):.3f} over {len(pairs)} pairs")
    for label, score in f1.items():
        print(f"  {label}: F1 {score:.2f}, folded as repeats {folded[label]} of {true[label]}")


def report_neighbours(name: str, found: list[Comparison]) -> None:
    if found:
        labels = Counter(comparison.label for comparison in found)
        print(
            f"{name}: of {len(found)} pairs of neighbouring notes, {labels['contradiction']} are "
            f"called contradictions and {labels['duplicate']} duplicates"
        )


def _repository(row: dict[str, Any], side: str) -> str:
    return str(row.get(f"{side}_source") or "").partition("@")[0]


@cache
def _embedder() -> Embedder:
    download_embedder(default_folder())
    embedder = load_embedder(default_folder())
    assert embedder is not None
    return embedder


@cache
def _vector(text: str) -> Vector:
    return _embedder().embed(text)


def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]
