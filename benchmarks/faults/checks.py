"""What must hold after the faults. Each check names the things that break it."""

from collections import Counter
from collections.abc import Hashable, Iterable

from benchmarks.faults.traffic import PROJECT, Acknowledged
from benchmarks.setups import UNDISTILLED, Setup


def violations(setup: Setup, record: Acknowledged) -> dict[str, list[str]]:
    return {name: check(setup, record) for name, check in CHECKS.items()}


def _differences(expected: Iterable[Hashable], found: Iterable[Hashable]) -> list[str]:
    wanted, there = Counter(expected), Counter(found)
    return _missing(wanted.elements(), there.elements()) + [
        f"doubled or unexpected: {item}" for item in (there - wanted).elements()
    ]


def _missing(expected: Iterable[Hashable], found: Iterable[Hashable]) -> list[str]:
    return [f"missing: {item}" for item in (Counter(expected) - Counter(found)).elements()]


def _events(setup: Setup, record: Acknowledged) -> list[str]:
    sent = [
        (session.id, position, event["id"], event["text"])
        for session in record.sessions
        for position, event in enumerate(session.events, 1)
    ]
    stored = setup.product.sql(
        "SELECT s.external_id, e.position, e.external_id, e.text"
        " FROM capture_event e JOIN capture_session s ON s.id = e.session_id"
        f" WHERE s.project_id = {PROJECT}"
    )
    return _differences(sent, stored)


def _sessions(setup: Setup, record: Acknowledged) -> list[str]:
    cursors = setup.product.sql(
        f"SELECT external_id, distilled_count FROM capture_session WHERE project_id = {PROJECT}"
    )
    errors = setup.product.sql(f"SELECT external_id, error FROM {UNDISTILLED}")
    whole = [(session.id, len(session.events)) for session in record.sessions]
    return _differences(whole, cursors) + [f"{name}: {error}" for name, error in errors if error]


def _candidates(setup: Setup, record: Acknowledged) -> list[str]:
    """One card for each rule, however many sessions stated it."""
    cards = setup.product.sql(
        "SELECT (SELECT MIN(quote) FROM notes_evidence WHERE candidate_id = c.id)"
        f" FROM notes_candidate c WHERE c.project_id = {PROJECT}"
    )
    return _differences({(session.rule,) for session in record.sessions if session.rule}, cards)


def _evidence(setup: Setup, record: Acknowledged) -> list[str]:
    quotes = setup.product.sql(
        "SELECT s.external_id, e.quote"
        " FROM notes_evidence e LEFT JOIN capture_session s ON s.id = e.session_id"
        f" WHERE COALESCE(s.project_id, {PROJECT}) = {PROJECT}"
    )
    return _differences([(each.id, each.rule) for each in record.sessions if each.rule], quotes)


def _log(setup: Setup, record: Acknowledged) -> list[str]:
    """It may also hold decisions whose answer was lost, but one at most each time a card waited.

    A rejected card waits again when another person says the same.
    """
    logged = setup.product.sql(
        "SELECT c.public_id, d.action, u.username FROM notes_decision d"
        " JOIN notes_candidate c ON c.id = d.candidate_id JOIN teams_user u ON u.id = d.actor_id"
    )
    decided = setup.product.sql(
        "SELECT public_id, CASE status WHEN 'approved' THEN 'approve' ELSE 'reject' END"
        " FROM notes_candidate WHERE status IN ('approved', 'rejected')"
    )
    acknowledged = [(each.card, each.verb, lead) for lead, each in record.decisions]
    speakers = setup.product.sql(
        "SELECT DISTINCT c.public_id, e.speaker_id"
        " FROM notes_evidence e JOIN notes_candidate c ON c.id = e.candidate_id"
    )
    returns = Counter(card for card, _ in speakers) - Counter({card for card, _ in speakers})
    possible = Counter(decided) + Counter((card, "reject") for card in returns.elements())
    made = Counter(row[:2] for row in logged)
    extra = [f"doubled or unexpected: {item}" for item in (made - possible).elements()]
    return _missing(acknowledged, logged) + _missing(decided, made.elements()) + extra


def _publication(setup: Setup, record: Acknowledged) -> list[str]:
    """The notes of the approved cards and no others, in the table and in every web process."""
    approved = setup.product.sql(
        "SELECT c.public_id, n.public_id, c.statement FROM notes_candidate c"
        " JOIN notes_note n ON n.id = c.note_id WHERE c.status = 'approved'"
    )
    acknowledged = [each.card for _, each in record.decisions if each.verb == "approve"]
    live = setup.product.sql(
        "SELECT n.public_id FROM notes_publication p JOIN notes_note n ON n.id = p.note_id"
        " WHERE p.to_version IS NULL"
    )
    found = _missing(acknowledged, (card for card, _, _ in approved))
    found += _differences(((note,) for _, note, _ in approved), live)
    # By search, because a memory file holds only the best 20 notes.
    for agent in map(setup.agent, range(len(setup.urls))):
        unserved = (note for _, note, words in approved if note not in agent.search(words))
        found += [f"not served at {agent.url}: {note}" for note in unserved]
    return found


CHECKS = {
    "Every acknowledged event is stored once, in order": _events,
    "Every session is distilled": _sessions,
    "Every rule has one candidate": _candidates,
    "Every statement of a rule is evidence once": _evidence,
    "Every acknowledged decision is in the log once": _log,
    "Every approval is published and served": _publication,
}
