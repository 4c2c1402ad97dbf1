"""What one project's reviewers tend to accept, learned from their own decisions.

A ridge regression predicts how far the reviewers' verdict departs from the distiller's score. With
few decisions it predicts almost nothing, so a new project is ranked by the score alone.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory_app.notes.models import Candidate, Decision, Kind
from memory_app.recall.catalogue import Catalogue, catalogue_of
from memory_app.recall.vectors import stored_vectors
from memory_app.teams.models import Project
from memory_app.text.embeddings import Vector, model_can_read
from memory_app.text.terms import terms

Status = Candidate.Status

REMEMBERED = 1000  # decisions; the newest count
CAUTION = 10.0  # the ridge penalty: about how many like decisions move a card halfway
MEANING, WORDS, TRAITS = 384, 512, 128  # the widths of the three parts of a card's features
TRAIT_WEIGHT = 0.5  # many cards share a trait, so at full weight a few decisions move them all
# Scores lie close together, so the reviewers must also teach how much a difference is worth.
SCORE_WEIGHT = 3.0
_WANTED = (Status.APPROVED, Status.MERGED, Status.ROUTED)


@dataclass(frozen=True)
class Acceptance:
    weights: Vector | None = None  # None until a card has been decided

    def leanings(self, cards: Sequence[Candidate]) -> list[float]:
        """For each card, from -1 (reviewers reject such cards) to 1."""
        if self.weights is None or not cards:
            return [0.0] * len(cards)
        return [
            round(float(leaning), 2) for leaning in np.clip(_features(cards) @ self.weights, -1, 1)
        ]


@dataclass
class _Learned:
    decision: str | None = None
    acceptance: Acceptance = Acceptance()


def _learned(catalogue: Catalogue) -> _Learned:
    return _Learned()


def acceptance_of(project: Project) -> Acceptance:
    """Learned again whenever there has been a decision since, so it is for workers to call."""
    decisions = Decision.objects.filter(project=project).order_by("at")
    latest = decisions.values_list("public_id", flat=True).last()
    learned = catalogue_of(project).part(_learned)
    if learned.decision != latest:
        learned.acceptance, learned.decision = _learn(project), latest
    return learned.acceptance


def _learn(project: Project) -> Acceptance:
    decided = project.candidates.filter(
        status__in=[*_WANTED, Status.REJECTED],
        pk__in=project.decisions.exclude(candidate=None).values("candidate"),
        operation=Candidate.Operation.ADD,
    ).exclude(kind=Kind.HANDOFF)
    cards = list(decided.order_by("-pk")[:REMEMBERED])
    if not cards:
        return Acceptance()
    surprises = np.array([(card.status in _WANTED) - card.score for card in cards])
    # Subtract the mean: being strict or lenient with every card should not reorder the queue.
    # Dividing by one more than the count keeps a lone decision from cancelling itself out.
    surprises -= surprises.sum() / (len(cards) + 1)
    features = _features(cards).astype(np.float64)
    kernel = features @ features.T + CAUTION * np.eye(len(cards))
    return Acceptance((features.T @ np.linalg.solve(kernel, surprises)).astype(np.float32))


def _features(cards: Sequence[Candidate]) -> Vector:
    vectors = stored_vectors(card.statement for card in cards)
    rows = np.zeros((len(cards), MEANING + WORDS + TRAITS), dtype=np.float32)
    for row, card in zip(rows, cards, strict=True):
        if card.statement in vectors and model_can_read(card.statement):
            row[:MEANING] = vectors[card.statement]
        else:
            row[MEANING:-TRAITS] = _hashed(terms(card.statement), WORDS)
        row[-TRAITS:] = TRAIT_WEIGHT * _hashed(_traits(card), TRAITS)
    scores = np.array([[SCORE_WEIGHT * (card.score - 0.5)] for card in cards], dtype=np.float32)
    return np.hstack([rows, scores])


def _traits(card: Candidate) -> list[str]:
    return [
        f"kind {card.kind}",
        f"area {card.area}",
        f"source {card.source} {card.distiller}",
        f"needs wording {card.needs_wording}",
        f"explicit {card.explicit}",
        f"scoped {bool(card.paths)}",
        f"length {len(card.statement).bit_length()}",
    ]


def _hashed(names: Sequence[str], width: int) -> Vector:
    counts = np.zeros(width, dtype=np.float32)
    counts[[zlib.crc32(name.encode()) % width for name in names]] = 1
    return counts / max(float(np.linalg.norm(counts)), 1)
