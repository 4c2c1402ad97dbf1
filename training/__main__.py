"""Fit the fallback's weights to the corpus: `python -m training`.

Run it after changing the corpus or the cues. The corpus has a turn on each line.
` ¶ ` is a line break, and «guillemets» mark the lasting part of a turn that says other things too.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from memory_app.distill.fallback.classifier import WEIGHTS, features
from memory_app.distill.fallback.cues import EXPECTED
from memory_app.distill.fallback.sentences import sentences

CORPUS = Path(__file__).with_name("corpus")
# How far a weight may stray from what its cue is meant to say. A corpus that one author wrote has
# habits, and a free fit learns those.
FREEDOM = 0.03
FEWEST_USES = 3
NEWTON_STEPS = 8


def examples() -> Iterator[tuple[dict[str, float], bool]]:
    """Each sentence's features, and whether it says something lasting."""
    for path in sorted(CORPUS.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                continue
            marked = line.replace(" ¶ ", "\n")
            lasting = marked.partition("«")[2].partition("»")[0]
            said = sentences(marked.replace("«", "").replace("»", ""))
            for sentence in said:
                is_marked = lasting in sentence.text or sentence.text in lasting
                yield features(sentence, said), is_marked and path.stem == "lasting"


def main() -> None:
    """Logistic regression, with a Gaussian prior around each cue's expected weight."""
    described, lasting = zip(*examples(), strict=True)
    uses = Counter(name for found in described for name in found)
    names = sorted(name for name, count in uses.items() if count >= FEWEST_USES)
    rows = np.array([[found.get(name, 0.0) for name in names] for found in described])
    weights = prior = np.array([float(EXPECTED.get(name, 0)) for name in names])
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (chance - lasting) + (weights - prior) / FREEDOM
        curve = rows.T * (chance * (1 - chance)) @ rows + np.eye(len(names)) / FREEDOM
        weights = weights - np.linalg.solve(curve, slope)
    kept = {name: round(w, 2) for name, w in zip(names, weights, strict=True) if abs(w) >= 0.05}
    WEIGHTS.write_text(json.dumps(kept, indent=0) + "\n", encoding="utf-8")
    print(f"{len(rows)} sentences, {sum(lasting)} lasting, {len(kept)} weights: {WEIGHTS}")


if __name__ == "__main__":
    main()
