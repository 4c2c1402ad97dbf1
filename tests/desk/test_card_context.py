"""What the desk knows beyond the card: paths, near notes, and a new project's first steps."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory_app.capture.models import Event, Session
from review.actions import candidates
from review.desk import checklist
from review.pages.touched_paths import suggestions, whereabouts
from tests.actions.helpers import fresh

QUEUE = "/p/shop/queue/"


@pytest.fixture
def touched(project, developer):
    session = Session.objects.create(project=project, user=developer, agent="a", external_id="s")
    steps = [
        (["src/billing/prices.py"], "def to_cents(amount):"),
        (["src/billing/tax.py", "docs/tax.md"], "to_cents"),
        (["/etc/hosts"], ""),
    ]
    for number, (paths, text) in enumerate(steps):
        ids = {"position": number, "external_id": number}
        Event.objects.create(project=project, session=session, paths=paths, text=text, **ids)
    return session


def test_paths_complete_from_what_sessions_touched(project, signed_in, lead, touched, propose):
    assert suggestions(project)[:2] == ["src/**", "src/billing/**"]
    assert not suggestions(project, "hosts")
    client = signed_in(lead)
    assert '<option value="docs/**">' in client.get(propose("Be exact.").get_absolute_url()).text
    options = client.get("/p/shop/paths/", {"paths": "docs/**, pric"}).text.strip()
    assert options == '<option value="docs/**, src/billing/prices.py"></option>'


def test_a_card_says_where_its_files_and_symbols_live(project, signed_in, lead, touched, propose):
    card = propose("Call `to_cents` before tax.py sees a price, as in unknown.py.")
    assert whereabouts(project, card.statement, []) == {
        "to_cents": ["src/billing/prices.py"],
        "tax.py": ["src/billing/tax.py"],
    }
    assert "seen in</dt><dd>src/billing/tax.py" in signed_in(lead).get(QUEUE).text


def test_only_a_note_that_is_really_near_is_shown(signed_in, lead, propose, write):
    write("Use Jest for unit tests.")
    write("Use pnpm to install packages.")
    propose("Use pnpm to install all packages.")
    page = signed_in(lead).get(QUEUE).text
    assert "Use pnpm to install packages." in page.partition('id="changes"')[2]
    assert "Jest" not in page


def test_the_checklist_ticks_itself_off_and_goes(
    project, signed_in, lead, touched, propose, monkeypatch
):
    client = signed_in(lead)
    assert "0 of 4" in client.get(QUEUE).text
    project.memberships.update(last_pull_at=timezone.now())
    project.sessions.update(backfill=True)
    candidates.approve(propose("Logs are JSON lines."), lead)
    assert "3 of 4" in client.get("/inbox/").text

    monkeypatch.setattr(checklist, "has_model", lambda user: True)

    assert "Set up shop" not in client.get(QUEUE).text


def test_a_team_that_reviews_is_left_alone_in_time(project, lead, propose, time_machine):
    candidates.approve(propose("Logs are JSON lines."), lead)
    time_machine.move_to(timezone.now() + timedelta(days=15))
    assert checklist.checklist(fresh(project).memberships.get(user=lead)) == []
