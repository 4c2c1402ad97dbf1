import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from review.actions import notes
from review.grooming import sessions
from review.grooming.models import GroomingSession
from tests.actions.helpers import fresh
from tests.grooming.conftest import days_on

START = "/p/shop/grooming/start/"


@pytest.fixture
def session(write, gathered, signed_in, lead):
    write("Write clean code.", topic="style/clean")
    write("Tests need Redis running.", topic="testing/redis")
    write("tests need redis running", topic="testing/redis-2")
    write("Handle errors properly.", topic="testing/errors")
    gathered()
    signed_in(lead).post(START)
    return GroomingSession.objects.get()


def test_a_session_walks_topic_by_topic_and_ends_with_a_report(session, post, signed_in, lead):
    merge, errors, clean = session.steps.all()
    assert [step.area for step in (merge, errors, clean)] == ["testing", "testing", "style"]
    assert post(merge, "merge").url == errors.get_absolute_url()
    assert "1 of 3" in signed_in(lead).get(errors.get_absolute_url()).text
    assert post(errors, "dismiss").url == clean.get_absolute_url()
    assert post(clean, "skip").url == session.get_absolute_url()

    report = signed_in(lead).post(f"{session.get_absolute_url()}finish/", follow=True).text
    session.refresh_from_db()
    assert session.tokens_after < session.tokens_before
    assert f"{session.tokens_before} → {session.tokens_after}" in report
    assert all(words in report for words in ("merged", "Dismissed", "Left for later"))
    assert fresh(clean.finding).is_open


def report_of(browser, session):
    page = browser.get(session.get_absolute_url()).text
    return page.partition('id="report"')[2].partition("</main>")[0]


def test_a_finished_report_does_not_change(session, post, signed_in, lead, project):
    first, second, third = session.steps.all()
    post(first, "merge")
    post(second, "dismiss", reason="It is clear to us.")
    sessions.finish(session)
    before = report_of(signed_in(lead), session)

    for settled in (first, second):
        post(fresh(settled.finding), "undo")
    notes.edit(third.finding.note, lead, {"statement": "Name things for what they do."})
    project.budget = 500
    project.save(update_fields=["budget"])

    assert "It is clear to us." in before
    assert report_of(signed_in(lead), session) == before


def test_the_report_lists_changes_made_on_other_pages(session, signed_in, lead, write):
    archived = session.steps.last().finding.note
    notes.archive(archived, lead)
    write("Money is held in cents.")
    sessions.finish(session)

    report = report_of(signed_in(lead), session).partition("What changed")[2]

    changed, _, left = report.partition("</article>")[0].partition("Left as it was")
    assert all(words in changed for words in ("Money is held in cents.", str(archived)))
    assert archived.revision.statement not in left


def test_a_paused_session_is_resumed_by_another_lead_where_it_stopped(
    session, post, signed_in, lead, join, viewer
):
    first, second, _ = session.steps.all()
    post(first, "merge")
    signed_in(lead).post(f"{session.get_absolute_url()}pause/")
    assert "Paused" in signed_in(viewer).get(session.get_absolute_url()).text
    assert signed_in(viewer).post(f"{session.get_absolute_url()}resume/").status_code == 403
    response = signed_in(join("second", "lead")).post(START, follow=True)
    assert response.redirect_chain[-1][0] == second.get_absolute_url()
    assert GroomingSession.objects.count() == 1


def test_a_finding_settled_elsewhere_is_passed_over(session, signed_in, lead):
    first, second, _ = session.steps.all()
    notes.archive(first.finding.note, lead)
    assert signed_in(lead).get(session.get_absolute_url()).url == second.get_absolute_url()


def test_undo_returns_to_the_step(session, post):
    step = session.steps.first()
    post(step, "merge")
    assert post(step, "undo").url == step.get_absolute_url()
    assert fresh(step).waits


def test_no_session_starts_without_findings(project, signed_in, lead):
    assert "nothing to groom" in signed_in(lead).post(START, follow=True).text
    assert not GroomingSession.objects.exists()


def test_pages_cost_the_same_however_many_findings_wait(write, gathered, signed_in, lead):
    def cost(names):
        for name in names:
            write(f"`{name}` is generated.", paths=[f"{name}/**"])
        with days_on(101):
            gathered()
            client = signed_in(lead)
            step = client.post(START, follow=True).redirect_chain[-1][0]
            with CaptureQueriesContext(connection) as queries:
                for url in ("/p/shop/grooming/", "/p/shop/grooming/due/", step):
                    assert client.get(url).status_code == 200
            sessions.finish(GroomingSession.objects.latest("pk"))
        return len(queries)

    assert cost(["one", "two"]) == cost(f"part{number}" for number in range(15))
