"""Fills a scratch database with one project's past year, in bulk, as retention would have left it.

Sessions are spread evenly over 365 days and 15 developers, and all are distilled. Their events keep
their text for 30 days, and only their ids after that. For 90 days each session has three receipts.
One session in 50 has left a note, one in 150 a pending card, and one in 250 a rejected card.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, models, transaction
from django.utils import timezone

from benchmarks import invented
from benchmarks.speed import deciding_data
from memory_app.capture.models import Event, Session
from memory_app.recall.maintenance import RECEIPTS_KEPT
from memory_app.recall.models import Receipt
from memory_app.teams.models import Project, Role

YEAR_SECONDS = 365 * 24 * 3600
DEVELOPERS = 15
SERVED = 30  # notes, at the start of a session


def add_notes(slug: str, sessions: int) -> None:
    deciding_data.fill(slug, notes=sessions // 50, pending=sessions // 150)


def add_sessions(slug: str, sessions: int, events: int) -> None:
    project = Project.objects.get(slug=slug)
    with transaction.atomic(), _in_bulk():
        _sessions(project, sessions)
        _events(project, events)
        _receipts(project)
    if connection.vendor == "postgresql":  # as autovacuum soon would
        _run("VACUUM ANALYZE")


def _run(statement: str) -> None:
    connection.cursor().execute(statement)


def _insert(
    model: type[models.Model], source: str, counting_to: int = 1, /, **columns: object
) -> None:
    """A row for each of `source`, which may use `counted`. Columns are SQL, or else defaults."""
    defaults = {
        field.column: field.get_db_prep_save(field.get_default(), connection)
        for field in model._meta.concrete_fields
        if not (field.primary_key or field.null or field.column in columns)
    }
    numbers = f"SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < {counting_to}"
    selected = [str(sql).replace("%", "%%") for sql in columns.values()] + ["%s"] * len(defaults)
    connection.cursor().execute(
        f"WITH RECURSIVE counted(n) AS ({numbers})"
        f" INSERT INTO {model._meta.db_table} ({', '.join([*columns, *defaults])})"
        f" SELECT {', '.join(selected)} FROM {source.replace('%', '%%')}",
        list(defaults.values()),
    )


def _ago(seconds: object) -> str:
    if connection.vendor == "sqlite":
        return f"datetime('now', -({seconds}) || ' seconds')"
    return f"now() - ({seconds}) * interval '1 second'"


@contextmanager
def _in_bulk() -> Iterator[None]:
    """PostgreSQL is far quicker to index rows afterwards, and not to check each one's keys."""
    if connection.vendor == "sqlite":
        _run("PRAGMA cache_size = -1000000")
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'capture_event'"
            " AND indexname NOT IN (SELECT conname FROM pg_constraint)"
        )
        indexes = cursor.fetchall()
    _run("SET LOCAL session_replication_role = replica")
    for name, _ in indexes:
        _run(f"DROP INDEX {name}")
    yield
    for _, definition in indexes:
        _run(definition)


def _sessions(project: Project, count: int) -> None:
    developers = project.memberships.filter(role=Role.DEVELOPER).order_by("user")
    first = developers.values_list("user", flat=True)[0]
    at = _ago(f"({count} - n) * {YEAR_SECONDS // count}")
    _insert(
        Session,
        "counted",
        count,
        public_id="'s-' || (10000000 + n)",
        project_id=project.pk,
        user_id=f"{first} + n % {DEVELOPERS}",
        agent="'claude-code'",
        external_id="'past-' || n",
        branch="'main'",
        ended=True,
        created_at=at,
        arrived_at=at,
        distilled_at=at,
    )


def _events(project: Project, count: int) -> None:
    """A thousand sessions' worth of invented text, over and over."""
    _run("CREATE TEMPORARY TABLE steps (n integer PRIMARY KEY, role text, text text, command text)")
    steps = [step for number in range(1000) for step in invented.session(0, number).events]
    connection.cursor().executemany(
        "INSERT INTO steps VALUES (%s, %s, %s, %s)",
        [(n, step["role"], step["text"], step.get("command", "")) for n, step in enumerate(steps)],
    )
    cutoff = timezone.now() - timedelta(days=project.retention_days, hours=-1)
    last_erased = project.sessions.filter(arrived_at__lt=cutoff).latest("pk").pk
    step = f"JOIN steps ON steps.n = (s.id * {count} + counted.n - 1) % {len(steps)}"
    for erased, words, joined in (
        (True, {"role": "'tool'"}, f"WHERE s.id <= {last_erased}"),
        (False, {n: n for n in ("role", "text", "command")}, f"{step} WHERE s.id > {last_erased}"),
    ):
        _insert(
            Event,
            f"capture_session s CROSS JOIN counted {joined} ORDER BY s.id",
            count,
            session_id="s.id",
            project_id="project_id",
            position="counted.n",
            external_id="'event-with-an-id-' || (1000000 + counted.n)",
            # Origins are hashes, so they must land all over their index.
            origin=f"((s.id * {count} + counted.n) * 2654435761 % 4294967311) || '-from-a-hash'",
            at="arrived_at",
            arrived_at="arrived_at",
            erased=erased,
            **words,
        )
    project.sessions.update(event_count=count, distilled_count=count)


def _receipts(project: Project) -> None:
    names = [f"{id}.1" for id in project.notes.values_list("public_id", flat=True)[:SERVED]]
    cutoff = _ago(int(RECEIPTS_KEPT.total_seconds()) - 3600)
    for moment, served in (("start", names), ("prompt", names[-3:]), ("touch", names[-1:])):
        _insert(
            Receipt,
            f"capture_session WHERE arrived_at > {cutoff}",
            **{name: name for name in ("project_id", "user_id", "agent", "branch")},
            session="external_id",
            moment=f"'{moment}'",
            at="arrived_at",
            version=project.version,
            served=f"'{' '.join(served)}'",
        )
