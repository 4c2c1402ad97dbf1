"""Real threads, connections and commits. Tests that use them need `transactional_db`."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier

from django.db import connection, transaction


def at_once(*jobs, refusals=()):
    """Each job's result, or the one of these refusals that it raised."""
    start = Barrier(len(jobs))

    def run(job):
        start.wait()
        try:
            return _closing(job)
        except refusals as refusal:
            return refusal

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


@contextmanager
def open_transaction():
    """On PostgreSQL. Gives a function that starts a job and returns once that waits for a lock.

    The jobs go on when the transaction commits, and what they raise is raised here.
    """
    started = []

    def meanwhile(job):
        started.append(pool.submit(_closing, job))
        while _waiting_for_locks() < sum(not each.done() for each in started):
            time.sleep(0.01)
        return started[-1]

    with ThreadPoolExecutor(4) as pool, transaction.atomic():
        yield meanwhile
    for each in started:
        each.result()


def _waiting_for_locks():
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_clear_snapshot()")
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND wait_event_type = 'Lock'"
        )
        return cursor.fetchone()[0]


def _closing(job):
    try:
        return job()
    finally:
        connection.close()
