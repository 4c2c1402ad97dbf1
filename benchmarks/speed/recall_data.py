"""Fills a scratch database with an invented project.

Rows go in in bulk, as an import would put them: 100,000 decisions would take hours.
"""

from datetime import timedelta
from random import Random

import numpy as np
from django.db import connection, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone
from platformdirs import user_cache_path

from benchmarks.speed import recall_text as text
from memory_app.batches import batches
from memory_app.notes.models import Decision, Delivery, Kind, Note, Publication, Revision
from memory_app.recall.catalogue import reset_caches
from memory_app.recall.models import StoredVector
from memory_app.recall.vectors import digest, embedder
from memory_app.teams.models import Membership, Project, Role, User
from memory_app.text.strings import fingerprint

RULES = 10


def fill(slug: str, count: int, *, embedded: bool = False) -> None:
    random, statements = Random(count), []
    lead, _ = User.objects.get_or_create(username="lead")
    project = Project.objects.create(slug=slug)
    Membership.objects.create(project=project, user=lead, role=Role.LEAD)
    with transaction.atomic():
        for numbers in batches(range(count)):
            project.version += 1
            decision = project.decisions.create(
                actor=lead, action=Decision.Action.WRITE, version=project.version
            )
            revisions = [_revision(random, decision, number, count) for number in numbers]
            _publish(random, project, revisions)
            statements += [revision.statement for revision in revisions]
        project.save()
        if embedded:
            _store_vectors(statements)
        reset_caches()
    if connection.vendor == "postgresql":  # as autovacuum soon would
        connection.cursor().execute("ANALYZE")


def _revision(random: Random, decision: Decision, number: int, count: int) -> Revision:
    """Half have a path, and one in twenty each a branch or an expiry."""
    statement = text.statement(random, number)
    return Revision(
        decision=decision,
        number=1,
        statement=statement,
        fingerprint=fingerprint(statement),
        reason=random.choice(text.REASONS),
        kind=Kind.FACT,
        topic=f"{random.choice(text.AREAS)}/subject-{number}",
        confidence=random.randint(1, 2),
        delivery=Delivery.RULE if number < RULES else Delivery.NOTE,
        paths=[f"{text.folder(random, count)}/**"] if number % 2 else [],
        branch=f"feature-{random.randrange(30)}" if number % 20 == 11 else "",
        expires_at=timezone.now() + timedelta(days=1) if number % 20 == 12 else None,
    )


def _publish(random: Random, project: Project, revisions: list[Revision]) -> None:
    notes = Note.objects.bulk_create(
        Note(
            project=project,
            revision=revision,
            topic=revision.topic,
            scope_key=revision.scope_key,
            people=random.randint(1, 2),
            confirmed_at=timezone.now() - timedelta(hours=random.randrange(1, 2000)),
        )
        for revision in Revision.objects.bulk_create(revisions)
    )
    own_note = Subquery(Note.objects.filter(revision=OuterRef("pk")).values("pk"))
    Revision.objects.filter(pk__in=[revision.pk for revision in revisions]).update(note=own_note)
    Publication.objects.bulk_create(
        Publication(project=project, note=n, revision=n.revision, from_version=project.version)
        for n in notes
    )


def _store_vectors(statements: list[str]) -> None:
    """The real model's vectors, which are cached between runs."""
    model = embedder()
    assert model is not None
    cache = user_cache_path("memory-app", ensure_exists=True)
    cache /= f"benchmark-{digest(model.name + ''.join(statements))}.npy"
    if not cache.exists():
        np.save(cache, np.stack([model.embed(statement) for statement in statements]))
    StoredVector.objects.bulk_create(
        (
            StoredVector(model=model.name, digest=digest(statement), data=vector.tobytes())
            for statement, vector in zip(statements, np.load(cache), strict=True)
        ),
        batch_size=500,
    )
