import pytest

from benchmarks.faults.checks import CHECKS, violations
from benchmarks.faults.rounds import SETTINGS, play
from benchmarks.faults.traffic import Acknowledged
from benchmarks.setups import SETUPS

pytestmark = pytest.mark.services

EVENTS, SESSIONS, CANDIDATES, EVIDENCE, LOG, PUBLICATION = CHECKS


def first(table, where="TRUE"):
    return f"id = (SELECT MIN(id) FROM {table} WHERE {where})"


# Each must add to what its check finds.
DAMAGE = [
    (EVENTS, f"DELETE FROM capture_event WHERE {first('capture_event')}"),
    (
        EVENTS,
        "INSERT INTO capture_event (session_id, project_id, position, external_id, origin, role,"
        " text, tool, command, paths, signal, arrived_at, erased)"
        " SELECT session_id, project_id, 99, 'again', '', role, text, tool, command, paths, signal,"
        f" arrived_at, erased FROM capture_event WHERE {first('capture_event')}",
    ),
    (
        SESSIONS,
        "UPDATE capture_session SET distilled_count = 1, attempts = 5"
        f" WHERE {first('capture_session')}",
    ),
    (EVIDENCE, f"DELETE FROM notes_evidence WHERE {first('notes_evidence')}"),
    (CANDIDATES, "UPDATE notes_evidence SET quote = (SELECT MIN(quote) FROM notes_evidence)"),
    (LOG, f"UPDATE notes_decision SET candidate_id = NULL WHERE {first('notes_decision')}"),
    (PUBLICATION, f"DELETE FROM notes_publication WHERE {first('notes_publication')}"),
]


@pytest.fixture(params=SETUPS)
def run(request):
    with SETUPS[request.param](**SETTINGS) as setup:
        record = Acknowledged()
        outcomes = list(play(setup, record, sessions=168, seed=1))
        yield setup, record, outcomes
        print(setup.product.output())  # pytest shows it if the test failed


def test_faults_lose_and_double_nothing_and_the_checks_would_notice(run):
    setup, record, outcomes = run

    assert len(record.sessions) == 168
    assert {each.fault.name: each.violations for each in outcomes if each.violations} == {}
    assert all(each.decisions for each in outcomes[1:] if each.fault.unnoticed)
    assert violations(setup, record) == {check: [] for check in CHECKS}

    for check, statement in DAMAGE:
        before = CHECKS[check](setup, record)
        setup.product.sql(statement)
        assert len(CHECKS[check](setup, record)) > len(before), statement
