"""How many of the notes that a task needs are among the ten that rank highest for its text."""

from pathlib import Path

import numpy as np

from benchmarks.quality import scoring
from benchmarks.quality.scoring import Row
from benchmarks.scratch import scratch_installation
from memory_app.search.index import Quota
from memory_app.search.postings import Corpus, Document, Selection
from memory_app.text.embeddings import Vector
from memory_app.text.terms import terms

LIMIT = 10
FUSION_OFFSET = 60  # the usual constant of reciprocal rank fusion


def run(data: Path, *, predictions: bool) -> None:
    notes, tasks = scoring.notes_and_tasks(data)
    with scratch_installation():
        ranked, fused = _rank(notes, tasks)
    if predictions:
        scoring.print_predictions(tasks, "ranked", ranked)
        return
    for name, places in scoring.groups(tasks):
        own = [tasks[n] for n in places]
        ours, plain = (scoring.recall(own, [ids[n] for n in places]) for ids in (ranked, fused))
        count = sum(bool(task["relevant"]) for task in own)
        print(f"{name}: recall@{LIMIT} {ours} over {count} tasks; a plain fusion, {plain}")


def _rank(notes: list[Row], tasks: list[Row]) -> tuple[list[list[str]], list[list[str]]]:
    from benchmarks.quality.loading import load
    from memory_app.recall.catalogue import catalogue_of
    from memory_app.recall.indexes import NoteIndex
    from memory_app.recall.vectors import query_vector, vector_for

    loaded = load(notes, tasks)
    ids = {note.pk: its_id for its_id, note in loaded.notes.items()}
    plain = {name: Corpus[str]() for name in loaded.projects}
    for row in notes:
        statement = row["statement"]
        plain[row["project"]].add(row["id"], Document(statement), vector_for(statement), None)
    ranked, fused = [], []
    for task in tasks:
        index = catalogue_of(loaded.projects[task["project"]]).part(NoteIndex).current()
        vector = query_vector(task["task"])
        ranked.append(
            [ids[hit.key] for hit in index.for_task(task["task"], vector, [Quota(LIMIT)])]
        )
        fused.append(plain_fusion(plain[task["project"]], task["task"], vector))
    return ranked, fused


def plain_fusion(corpus: Corpus[str], task: str, vector: Vector | None) -> list[str]:
    """Reciprocal rank fusion of BM25 and the cosine, over the statements alone."""
    selection = Selection(corpus, None, ())
    words = selection.match(dict.fromkeys(terms(task), 1)).strength
    cosines = selection.cosines(task, vector)
    totals: dict[str, float] = {}
    for scores, usable in (words, words > 0), (cosines, ~np.isnan(cosines)):
        for rank, slot in enumerate(selection.best(scores, usable, corpus.size), start=1):
            key = corpus.entries[slot].key
            totals[key] = totals.get(key, 0) + 1 / (FUSION_OFFSET + rank)
    return sorted(totals, key=lambda key: -totals[key])[:LIMIT]
