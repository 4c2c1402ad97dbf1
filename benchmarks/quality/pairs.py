"""How well duplicates, contradictions and compatible statements are told apart."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks.recording import Json, read_lines
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.configuration import configured_backend
from memory_app.distill.llm.errors import ModelError
from memory_app.distill.llm.judging import judge
from memory_app.judging.compare import FACTS, LABEL_OF_RELATION, Label, compare
from memory_app.text.embeddings import (
    Embedder,
    Vector,
    default_folder,
    download_embedder,
    load_embedder,
    model_can_read,
)

# The data's three labels, by what the card offers: Supersede, Merge or neither.
SCORED: dict[Label, str] = {
    "contradiction": "contradiction",
    "differs": "contradiction",
    "duplicate": "duplicate",
    "refines": "duplicate",
    "similar": "duplicate",
    "compatible": "compatible",
}

Outcome = tuple[str, Label]  # the data's label, and the product's


def run(data: Path, *, predictions: bool) -> None:
    backend = configured_backend()
    model = Model(backend) if backend else None
    rows = read_lines(data / "pairs.jsonl")
    if predictions:
        for row in rows:
            print(json.dumps({"id": row["id"], "label": SCORED[label_of(row, model)]}))
        return
    by_repository = defaultdict(list)
    for row in rows:
        repository = str(row.get("a_source") or "").partition("@")[0]
        by_repository[repository].append((row["label"], label_of(row, model)))
    outcomes = [outcome for own in by_repository.values() for outcome in own]
    print(f"{'with' if model else 'without'} a language model: {_figures(outcomes)}")
    for label in sorted({true for true, _ in outcomes}):
        called = Counter(found for true, found in outcomes if true == label)
        print(f"  {label}: {', '.join(f'{n} {found}' for found, n in called.most_common())}")
    for repository, own in sorted(by_repository.items()):
        print(f"  {repository}: {_figures(own)}", file=sys.stderr)


def label_of(row: Json, model: Model | None) -> Label:
    """As the worker labels the card `b` beside the note `a`, when that is among its nearest."""
    note, card = row["a"], row["b"]
    if model and compare(card, note, None) not in FACTS:
        try:
            return LABEL_OF_RELATION[judge(model, card, [note]).relations[0]]
        except ModelError:
            return compare(card, note, None)
    readable = not model and model_can_read(note) and model_can_read(card)
    return compare(card, note, float(_vector(note) @ _vector(card)) if readable else None)


def _figures(outcomes: Sequence[Outcome]) -> str:
    scored = [(true, SCORED[found]) for true, found in outcomes]
    true, found = Counter(t for t, _ in scored), Counter(f for _, f in scored)
    right = Counter(t for t, f in scored if t == f)
    f1 = mean(2 * right[label] / (true[label] + found[label]) for label in true)
    return f"macro F1 {f1:.3f} over {len(outcomes)} pairs"


@cache
def _embedder() -> Embedder:
    download_embedder(default_folder())
    embedder = load_embedder(default_folder())
    assert embedder is not None
    return embedder


@cache
def _vector(text: str) -> Vector:
    return _embedder().embed(text)
