import pytest

from memory_app.notes.models import Candidate
from memory_app.pipeline.queue import drafts
from memory_app.pipeline.sessions import limits
from memory_app.pipeline.sessions.distilling import distill_due


@pytest.fixture
def flood(upload, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CARDS", 5)

    def flood(numbers):
        lines = [f"Remember that service {n} must use port {8000 + n}." for n in numbers]
        session = upload("\n".join(lines), id="flood")
        distill_due()
        session.refresh_from_db()
        return session

    return flood


def test_a_flood_is_cut_short_before_any_work_is_spent_on_it(flood, monkeypatch):
    prepared, prepare = [], drafts.prepare
    monkeypatch.setattr(drafts, "prepare", lambda *args: prepared.append(1) or prepare(*args))
    assert flood(range(200)).held_back == 195
    assert len(prepared) == Candidate.objects.count() == 5


def test_the_limit_spans_uploads_and_what_was_held_back_is_said(flood, signed_in, developer):
    flood(range(3))
    session = flood(range(3, 10))
    assert Candidate.objects.count() == 5
    assert (
        "5 more lessons were held back" in signed_in(developer).get(session.get_absolute_url()).text
    )
    [warning] = [warning for card in Candidate.objects.all() for warning in card.warnings]
    assert "5 more" in warning
