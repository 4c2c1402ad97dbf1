"""Fit the weights of `memory_app.judging.compare`.

    python -m training.pairs [DATA_DIR] [--write]

It learns from the model-written corpus.txt and from DATA_DIR/pairs.jsonl, if given. Those pairs
are also scored, each by weights that saw nothing from its repository.
"""

import argparse
import json
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from benchmarks.quality.pairs import Pair, labelled_pairs, neighbours, report, report_neighbours
from memory_app.judging.compare import CONFLICTS, WEIGHTS_FILE, Weights, compare_with
from memory_app.judging.pair_features import features
from training.pairs.corpus import written_pairs

# Real pairs are few, and harder than written ones.
REAL_WEIGHT = 3
# Whether answers differ is judged without overlap or cosine, which a reversal leaves high.
DIFFER_FEATURES = [
    *CONFLICTS,
    "value changed",
    "mutual clash",
    "rivals for one purpose",
    "one word swapped",
    "copy with a new name",
    "both have own names",
    "both refuse it",
    "one refuses",
    "numbers agree",
    "same order",
    "contained",
]


def fit(pairs: list[Pair]) -> Weights:
    names = list(features("", ""))
    related = [pair for pair in pairs if pair.label != "compatible"]
    both = {"duplicate", "contradiction"}
    return {
        "related": _fit_one(pairs, [*names, "similarity"], both),
        "related by words": _fit_one(pairs, names, both),
        "differ": _fit_one(related, DIFFER_FEATURES, {"contradiction"}),
    }


def _fit_one(pairs: list[Pair], names: list[str], positive: set[str]) -> dict[str, float]:
    rows = (features(pair.a, pair.b) | {"similarity": pair.similarity} for pair in pairs)
    model = LogisticRegression(max_iter=1_000).fit(
        [[row[name] for name in names] for row in rows],
        [pair.label in positive for pair in pairs],
        sample_weight=[REAL_WEIGHT if pair.repositories else 1 for pair in pairs],
    )
    weights = zip([*names, "bias"], [*model.coef_[0], *model.intercept_], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}


def cross_validate(written: list[Pair], real: list[Pair], notes: list[Pair]) -> None:
    held_out = {
        repository: fit(written + [pair for pair in real if repository not in pair.repositories])
        for repository in {pair.repositories[0] for pair in real + notes}
    }
    for name, with_model in (("cross-validated", True), ("cross-validated, no model", False)):
        found = [
            compare_with(
                held_out[p.repositories[0]], p.a, p.b, p.similarity if with_model else None
            )
            for p in real + notes
        ]
        report(name, real, found[: len(real)])
        report_neighbours(name, found[len(real) :])
    weights = fit(written)
    report("corpus alone", real, [compare_with(weights, p.a, p.b, p.similarity) for p in real])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    written = [Pair(*pair) for pair in written_pairs()]
    real = labelled_pairs(options.data) if options.data else []
    if real:
        cross_validate(written, real, neighbours(options.data))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(fit(written + real), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
