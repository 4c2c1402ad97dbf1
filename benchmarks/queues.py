"""Scratch projects for `benchmarks.throughput`, each with a queue of invented cards."""

from itertools import islice, product

import numpy as np

from memory_app.notes.models import Candidate
from memory_app.recall.models import StoredVector
from memory_app.recall.vectors import digest
from memory_app.teams.models import Project, Role, User
from memory_app.text.embedding_models import DEFAULT
from memory_app.text.strings import fingerprint

VERBS = ["test", "build", "deploy", "lint", "cache", "log", "retry", "validate", "migrate"]
THINGS = ["users", "commits", "branches", "hooks", "sessions", "files", "images", "tokens"]


def seed(projects: int, pending: int) -> None:
    """The cards' vectors are random: searching them costs the same, and making them far less."""
    user = User.objects.create_user("ann")
    words = islice(product(range(pending), VERBS, THINGS), pending)
    lines = [f"Always {verb} the {things} of service {n} first." for n, verb, things in words]
    vectors = np.random.default_rng(0).standard_normal((pending, 384), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    StoredVector.objects.bulk_create(
        StoredVector(model=DEFAULT.name, digest=digest(line), data=vector.tobytes())
        for line, vector in zip(lines, vectors, strict=True)
    )
    for number in range(projects):
        project = Project.objects.create(slug=f"copy-{number}")
        project.memberships.create(user=user, role=Role.LEAD)
        Candidate.objects.bulk_create(
            Candidate(
                project=project,
                author=user,
                source=Candidate.Source.PROPOSED,
                kind="fact",
                topic="general/invented",
                statement=line,
                fingerprint=fingerprint(line),
                rank=0.5,
            )
            for line in lines
        )
