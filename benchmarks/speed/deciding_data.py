"""Fills a scratch database with an invented project, its queue, and a history of rejections."""

from datetime import timedelta
from random import Random

from django.db import connection
from django.utils import timezone

from benchmarks.speed import recall_data
from benchmarks.speed import recall_text as text
from memory_app.notes.models import Candidate, Decision, Evidence, Kind
from memory_app.recall.vectors import vector_for
from memory_app.teams.models import Project, User
from memory_app.text.strings import fingerprint
from review.desk.card_list import DAY_SIZE


def fill(slug: str, notes: int, pending: int) -> None:
    recall_data.fill(slug, notes, embedded=True)
    project, lead = Project.objects.get(slug=slug), User.objects.get(username="lead")
    Project.objects.filter(pk=project.pk).update(created_at=timezone.now() - timedelta(days=365))
    random, yesterday = Random(pending), timezone.now() - timedelta(days=1)
    cards = Candidate.objects.bulk_create(
        (_card(random, project, lead, notes + number) for number in range(pending + notes // 5)),
        batch_size=500,
    )
    Evidence.objects.bulk_create(
        (
            Evidence(candidate=card, key="k", quote=card.statement, speaker=lead, at=yesterday)
            for card in cards
        ),
        batch_size=500,
    )
    rejected = cards[pending:]
    project.candidates.filter(pk__gte=rejected[0].pk).update(status=Candidate.Status.REJECTED)
    Decision.objects.bulk_create(
        (
            Decision(
                project=project,
                actor=lead,
                action=Decision.Action.REJECT,
                candidate=card,
                version=project.version - 1,
                at=yesterday,
            )
            for card in rejected
        ),
        batch_size=500,
    )
    # A worker embeds each card as it proposes it. Only the day's list is ever opened here.
    waiting = project.candidates.filter(status=Candidate.Status.PENDING)
    for card in waiting.order_by("-rank")[:DAY_SIZE]:
        vector_for(card.statement)
    if connection.vendor == "postgresql":  # as autovacuum soon would
        connection.cursor().execute("ANALYZE")


def _card(random: Random, project: Project, author: User, number: int) -> Candidate:
    statement = text.statement(random, number)
    return Candidate(
        project=project,
        author=author,
        source=Candidate.Source.DISTILLED,
        statement=statement,
        fingerprint=fingerprint(statement),
        kind=Kind.FACT,
        topic=f"{random.choice(text.AREAS)}/subject-{number}",
        rank=random.random(),
    )
