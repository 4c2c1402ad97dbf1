"""Prometheus metrics. They are read from the database, so every web process gives the same."""

from collections.abc import Iterator

from django.db.models import Count, Max
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from memory_app.notes.models import Note
from memory_app.teams.models import Project
from review.operations.health import backlog, is_stalled
from review.operations.models import Heartbeat


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "memory_distilling_stalled",
            "1 if sessions are overdue and none is being distilled.",
            is_stalled(Project.objects.all()),
        )
        yield _heartbeats()
        yield from _projects()


def _heartbeats() -> Metric:
    family = GaugeMetricFamily(
        "memory_heartbeat_timestamp_seconds",
        "The latest sign of life, or 0.",
        labels=["process"],
    )
    latest = dict(Heartbeat.objects.values_list("process").annotate(Max("at")))
    for process in Heartbeat.Process.values:
        family.add_metric([process], latest[process].timestamp() if process in latest else 0)
    return family


def _projects() -> Iterator[Metric]:
    families = [
        GaugeMetricFamily(f"memory_{name}", description, labels=["project"])
        for name, description in [
            ("sessions_waiting", "Sessions that are due to be distilled."),
            ("oldest_waiting_session_seconds", "Time since the oldest of those arrived."),
            ("sessions_failing", "Sessions whose last attempt failed."),
            ("candidates_pending", "Candidates that await review."),
            ("notes_active", "Active notes."),
            ("publication_version", "Rises with each decision that changes what is served."),
        ]
    ]
    active = Note.objects.filter(status=Note.Status.ACTIVE).order_by()
    notes = dict(active.values_list("project").annotate(Count("pk")))
    for project in Project.objects.all():
        work, now = backlog(project), timezone.now()
        age = (now - (work.waiting_since or now)).total_seconds()
        values = [work.waiting, age, work.failing, work.pending]
        values += [notes.get(project.pk, 0), project.version]
        for family, value in zip(families, values, strict=True):
            family.add_metric([project.slug], value)
    yield from families
