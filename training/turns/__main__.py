"""Fit the local distiller's classifier to the corpus: `python -m training.turns`.

Run it after changing the corpus, the cues or the features. It needs the `dev` extra, and
downloads the embedding model.
"""

from collections import Counter

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memory_app.distill.fallback.classifier import BIAS, KINDS, WEIGHTS, values
from memory_app.distill.fallback.cues import AGAINST, FOR
from memory_app.distill.fallback.features import features
from memory_app.text.embeddings import Embedder, default_folder, download_embedder
from training.turns.examples import read_examples

Array = npt.NDArray[np.float64]

# Weights are drawn towards what each cue is meant to say, not towards zero. A corpus that one
# author wrote has habits, and a free fit learns those.
FREEDOM = 0.03
MEANING_STRENGTH = 1.5


def main() -> None:
    download_embedder(default_folder())
    embedder = Embedder(default_folder())
    examples = read_examples()
    described = [values(features(example.sentence, example.turn)) for example in examples]
    counts = Counter(name for found in described for name in found)
    vectorizer = DictVectorizer(sparse=False)
    vectorizer.fit([{name: 1 for name, count in counts.items() if count > 2 or "cue:" in name}])
    names = list(vectorizer.feature_names_)
    words = vectorizer.transform(described)
    vectors = np.array([embedder.embed(example.sentence.text) for example in examples])
    labels = np.array([example.label for example in examples])
    lasting = labels != "none"

    prior = np.array([expected_weight(name) for name in names])
    both = fit(
        np.hstack([words, vectors * MEANING_STRENGTH]),
        lasting,
        np.concatenate([prior, np.zeros(vectors.shape[1])]),
    )
    kinds = LogisticRegression(fit_intercept=False, C=3, max_iter=1000)
    kinds.fit(words[lasting], [KINDS.index(label) for label in labels[lasting]])
    np.savez_compressed(
        WEIGHTS,
        features=names,
        words_alone=fit(words, lasting, prior).astype(np.float32),
        words=both[: len(names)].astype(np.float32),
        meaning=(both[len(names) :] * MEANING_STRENGTH).astype(np.float32),
        kinds=kinds.coef_.T.astype(np.float32),
        embedder=embedder.name,
    )
    print(f"{len(examples)} sentences, {lasting.sum()} lasting, {len(names)} features: {WEIGHTS}")


def expected_weight(name: str) -> float:
    cue = name.removeprefix("cue:")
    if cue in (*FOR, "shouts", "stopped the agent"):
        return 1.0
    return -1.0 if cue in (*AGAINST, "nothing for", "reads as pasted", BIAS) else 0.0


def fit(rows: Array, lasting: npt.NDArray[np.bool_], prior: Array) -> Array:
    """Logistic regression with a Gaussian prior around `prior`."""

    def loss(weights: Array) -> tuple[float, Array]:
        odds, drift = rows @ weights, weights - prior
        misfit = (np.logaddexp(0, odds) - lasting * odds).sum()
        slope = rows.T @ (expit(odds) - lasting)
        return misfit + drift @ drift / (2 * FREEDOM), slope + drift / FREEDOM

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B").x)


if __name__ == "__main__":
    main()
